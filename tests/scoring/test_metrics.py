import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested.annotations import Mention, set_annotated_labels, set_mentions
from spacy_nested.scoring import score_appositions, score_mentions
from tests.bracketed import VOCAB, bracketed, compared


def test_a_mention_is_right_only_with_its_bounds_and_label():
    example = compared("[a [b x ] y ] [a z ] [b w ]", "[a [a x ] y ] [a z ] w")
    scores = score_mentions([example], "sc")
    assert (scores["spans_sc_p"], scores["spans_sc_r"]) == pytest.approx((2 / 3, 1 / 2))
    assert scores["spans_sc_per_type"]["a"] == pytest.approx({"p": 2 / 3, "r": 1, "f": 0.8})
    assert scores["spans_sc_per_type"]["b"] == {"p": 0, "r": 0, "f": 0}
    assert scores["spans_sc_head_f"] is None


def test_a_prediction_that_fits_no_gold_token_still_costs_precision():
    predicted = Doc(VOCAB, ["IL", "-", "2"], [False] * 3)
    predicted.spans["sc"] = [Span(predicted, 0, 3, "a"), Span(predicted, 0, 1, "a")]
    scores = score_mentions([Example(predicted, bracketed("[a IL-2 ]"))], "sc")
    assert (scores["spans_sc_p"], scores["spans_sc_r"]) == pytest.approx((0.5, 1))


def test_an_unannotated_reference_is_skipped_and_an_empty_one_is_not():
    right = compared("[a x ]", "[a x ]")
    unannotated = Example(bracketed("[a x ]"), bracketed("x", key=None))
    assert score_mentions([right, unannotated], "sc")["spans_sc_p"] == pytest.approx(1)
    assert score_mentions([right, compared("x", "[a x ]")], "sc")["spans_sc_p"] == 0.5
    assert set(score_mentions([unannotated], "sc").values()) == {None}


def test_a_head_counts_wherever_the_gold_mention_has_one():
    example = compared(
        "[a *w x ] [a *y z ] [a u v ] [a *t ]", "[a *w x ] [a y *z ] [a u *v ] [a t ]"
    )
    scores = score_mentions([example], "sc")
    assert (scores["spans_sc_f"], scores["spans_sc_head_f"]) == pytest.approx((1, 0.5))


def test_a_name_counts_wherever_the_gold_mention_has_one():
    example = compared("Ms Ada and Mr Bo", "Ms Ada and Mr Bo")
    for doc, start in ((example.reference, 4), (example.predicted, 3)):
        set_mentions(
            doc, "sc", [Mention(0, 2, "a", name=(1, 2)), Mention(3, 5, "a", name=(start, 5))]
        )
    assert score_mentions([example], "sc")["spans_sc_name_f"] == pytest.approx(0.5)


def test_labels_that_a_document_was_not_annotated_for_have_no_score():
    example = compared("[a w ] x [b y ] z", "[a w ] [a x ] y [c z ]")
    set_annotated_labels(example.reference, ["a"])
    scores = score_mentions([example], "sc")
    assert (scores["spans_sc_p"], scores["spans_sc_r"]) == pytest.approx((0.5, 1))
    assert list(scores["spans_sc_per_type"]) == ["a"]


def test_a_discontinuous_mention_is_right_only_with_its_parts():
    example = compared("muscle pain and fatigue", "muscle pain and fatigue")
    whole = Mention(0, 4, "a")
    set_mentions(example.reference, "sc", [whole, whole._replace(parts=((0, 1), (3, 4)))])
    set_mentions(example.predicted, "sc", [whole, whole._replace(parts=((0, 2), (3, 4)))])
    assert score_mentions([example], "sc")["spans_sc_f"] == pytest.approx(0.5)


def test_appositions_are_scored_as_pairs_with_and_without_roles():
    gold = bracketed("a b c d e", appositions=[[(0, 1), (1, 2), (2, 3)], [(3, 4), (4, 5)]])
    predicted = bracketed("a b c d e", appositions=[[(0, 1), (1, 2)], [(4, 5), (3, 4)]])
    unannotated = Example(predicted, bracketed("a b c d e"))
    assert score_appositions([Example(predicted, gold), unannotated]) == pytest.approx(
        {
            "appositions_p": 1 / 2,
            "appositions_r": 1 / 3,
            "appositions_f": 0.4,
            "appositions_unordered_f": 0.8,
        }
    )
    assert set(score_appositions([unannotated]).values()) == {None}
