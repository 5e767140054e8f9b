import pytest
from hypothesis import given
from spacy.training import Example

from spacy_nested.annotations import Mention, get_mentions, set_mentions
from spacy_nested.scoring import score_mentions
from spacy_nested.scoring.evaluation import evaluate_mentions
from spacy_nested.scoring.mistakes import apposition_mistakes, mention_mistakes
from spacy_nested.scoring.prediction import relabel
from tests.bracketed import bracketed, compared, span_sets


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("[a x y ]", "[a x y ]", []),
        ("[a x y ]", "[b x y ]", ["label"]),
        ("[a x y ]", "x [a y ]", ["bounds"]),
        ("[a x y ]", "x [b y ]", ["missed", "spurious"]),
        ("[a x ] y", "x [a y ]", ["missed", "spurious"]),
        ("[a x y ]", "[a x ] [a y ]", ["bounds", "spurious"]),
        ("[a x y ]", "[b [a x ] y ]", ["label", "spurious"]),
        ("[a [a x ] y ]", "[a x ] y", ["missed"]),
        ("[a *x y ]", "[a x *y ]", ["head"]),
        ("[a *x y ]", "[a x y ]", []),
        ("[a x y ]", "[a x *y ]", []),
    ],
)
def test_each_wrong_mention_falls_in_one_class(gold, predicted, kinds):
    assert [each.kind for each in mention_mistakes(compared(gold, predicted), "sc")] == kinds


def test_wrong_bounds_are_paired_with_the_closest_prediction():
    bounds, spurious = mention_mistakes(compared("[a w x y z ]", "[a w ] [a x y z ]"), "sc")
    assert (bounds.predicted.bounds, spurious.predicted.bounds) == ((2, 7), (0, 1))


@pytest.mark.parametrize(
    ("predicted", "kinds"),
    [
        ([(0, 1), (2, 4)], []),
        ([(2, 4), (0, 1)], ["roles"]),
        ([(0, 1), (2, 3)], ["bounds"]),
        ([(2, 3), (3, 4)], ["missed", "spurious"]),
    ],
)
def test_each_wrong_apposition_falls_in_one_class(predicted, kinds):
    gold = bracketed("a b c d", appositions=[[(0, 1), (2, 4)]])
    example = Example(bracketed("a b c d", appositions=[predicted]), gold)
    assert [each.kind for each in apposition_mistakes(example)] == kinds


@given(span_sets, span_sets)
def test_the_classes_and_groups_add_up_to_the_training_scores(gold, predicted):
    docs = [bracketed(" ".join("x" * 12)) for _ in range(2)]
    for doc, spans, modulus in zip(docs, (predicted, gold), (2, 3), strict=True):
        set_mentions(doc, "sc", [Mention(*span, str(sum(span) % modulus)) for span in spans])
    metrics = evaluate_mentions([Example(*docs)], "sc")
    assert metrics["spans_sc_f"] == score_mentions([Example(*docs)], "sc")["spans_sc_f"]
    errors = metrics["spans_sc_errors"]
    paired = round(metrics["spans_sc_r"] * len(gold)) + errors["bounds"] + errors["label"]
    assert (paired + errors["missed"], paired + errors["spurious"]) == (len(gold), len(predicted))
    for way in ("type", "depth", "length"):
        rows = metrics[f"spans_sc_per_{way}"].values()
        assert sum(row["gold"] for row in rows) == len(gold)
        assert {kind: sum(row["errors"][kind] for row in rows) for kind in errors} == errors


def test_missing_an_outer_mention_does_not_change_the_depth_of_the_inner():
    metrics = evaluate_mentions([compared("[a x y [b z ] ]", "x y [b z ]")], "sc")
    for way, expected in (("depth", {"0": 0, "1": 1}), ("length", {"1": 1, "3-4": 0})):
        assert {name: row["f"] for name, row in metrics[f"spans_sc_per_{way}"].items()} == expected


def test_calibration_error_weights_each_bin_by_its_size():
    example = compared("[a w ] [a x ] y [a z ]", "[a:1 w ] [a:0.9 x ] [a:0.95 y ] [a:0.5 z ]")
    metrics = evaluate_mentions([example], "sc")
    assert list(metrics["spans_sc_calibration"]) == ["0.5-0.6", "0.9-1.0"]
    assert metrics["spans_sc_ece"] == pytest.approx((3 * (0.95 - 2 / 3) + 0.5) / 4)


def test_what_the_model_does_not_predict_has_no_score():
    metrics = evaluate_mentions([compared("[a *x ]", "[a x ]")], "sc")
    assert (metrics["spans_sc_head_f"], metrics["spans_sc_ece"]) == (None, None)


def test_labels_that_are_mapped_together_keep_the_most_confident_mention():
    doc = bracketed("[a:0.5 [b:0.75 *x ] ] [c y ]")
    assert relabel(doc, "sc", "other", {"a": "z", "b": "z", "c": ""}) == 1
    assert get_mentions(doc, "other") == [Mention(0, 1, "z", (0, 1), confidence=0.75)]


def test_discontinuous_mentions_are_also_scored_apart():
    example = compared("[a x y z ]", "[a x y z ]")
    assert "spans_sc_discontinuous" not in evaluate_mentions([example], "sc")
    whole, broken = Mention(0, 3, "a"), Mention(0, 3, "a", parts=((0, 1), (2, 3)))
    set_mentions(example.reference, "sc", [whole, broken, broken._replace(label="b")])
    set_mentions(example.predicted, "sc", [whole, broken])
    scores = evaluate_mentions([example], "sc")["spans_sc_discontinuous"]
    assert (scores["p"], scores["r"], scores["gold"]) == (1, 0.5, 2)
