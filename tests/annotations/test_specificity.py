import pytest
import spacy
from spacy.tokens import Doc

from spacy_nested.english.specificity import Specificity, specificity

VOCAB = spacy.blank("xx").vocab


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Marie Curie", "NAME"),
        ("she", "PRONOUN"),
        ("the chemist", "DEFINITE"),
        ("Marie 's daughter", "DEFINITE"),
        ("a chemist", "INDEFINITE"),
        ("chemists", "OTHER"),
    ],
)
def test_spelling_ranks_a_phrase_that_has_no_tags(text, expected):
    assert specificity(Doc(VOCAB, text.split())[:]) == Specificity[expected]


def test_a_mention_kind_outranks_spelling():
    assert specificity(Doc(VOCAB, ["bell", "hooks"])[:], "name") == Specificity.NAME


@pytest.mark.parametrize(
    ("words", "heads", "deps", "expected"),
    [
        (["Prime", "Minister"], [1, 1], ["amod", "ROOT"], "DEFINITE"),
        (["President", "Obama"], [0, 0], ["ROOT", "flat"], "NAME"),
        (["President", "Obama"], [1, 1], ["compound", "ROOT"], "NAME"),
    ],
)
def test_a_job_title_ranks_below_a_name(words, heads, deps, expected):
    doc = Doc(VOCAB, words, tags=["NNP", "NNP"], heads=heads, deps=deps)
    assert specificity(doc[:]) == Specificity[expected]
