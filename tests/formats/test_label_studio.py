import pytest

from spacy_nested.errors import InputError
from tests.formats.helpers import labelled, read_counted, read_one


def annotation(start, end, text, *labels, **others):
    value = {"start": start, "end": end, "text": text, "labels": labels}
    return {"result": [{"type": "labels", "to_name": "text", "value": value}], **others}


def export(save, text, *annotations, **others):
    return save("a.json", [{"data": {"body": text}, "annotations": annotations, **others}])


@pytest.mark.parametrize("bounds", [(1, 5), (2, 8)], ids=["code points", "utf-16"])
def test_the_quote_shows_how_emoji_were_counted(save, bounds):
    path = export(save, "🏅🏅 a🏅b", annotation(*bounds, "🏅 a🏅", "A", "B"))
    assert labelled(read_one(path)) == [("🏅 a🏅", "A"), ("🏅 a🏅", "B")]


def test_a_line_break_may_be_quoted_as_an_escape(save):
    assert labelled(read_one(export(save, "a\nb", annotation(0, 3, "a\\nb", "A")))) == [
        ("a\nb", "A")
    ]


@pytest.mark.parametrize(("ground_truth", "expected"), [(False, "b"), (True, "a")])
def test_of_several_annotations_the_ground_truth_or_the_last_is_read(save, ground_truth, expected):
    first = annotation(0, 1, "a", "A", ground_truth=ground_truth)
    (doc,), counts = read_counted(export(save, "a b", first, annotation(2, 3, "b", "A")))
    assert labelled(doc) == [(expected, "A")]
    assert counts == {"annotations: the task has a later one, or a ground truth": 1}


def test_predictions_in_an_export_are_not_gold_even_if_they_are_ours(save):
    prediction = annotation(0, 1, "a", "A", model_version="spacy-nested")
    assert "sc" not in read_one(export(save, "a", predictions=[prediction])).spans


def test_a_quote_that_fits_neither_way_of_counting_is_refused(save):
    with pytest.raises(InputError, match=r"a\.json:1: span 0-1 covers 'a' but is quoted as 'z'"):
        read_one(export(save, "a🏅", annotation(0, 1, "z", "A")))
