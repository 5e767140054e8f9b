"""The bundled classifier on everyday text, after each parser that it is meant to follow."""

import textwrap

import pytest
import spacy

import spacy_nested
from spacy_nested.annotations import get_appositions
from tests.appositions.parses import texts

FOUND = {
    "Irène Curie, the daughter of Marie Curie, met her husband in Paris.": [
        ("Irène Curie", "the daughter of Marie Curie")
    ],
    "Anna Berg, 38, the daughter of Marie Curie, shared the prize 🏅 with her husband.\n": [
        ("Anna Berg", "38", "the daughter of Marie Curie")
    ],
    "She shared the prize with her husband Frédéric.": [("Frédéric", "her husband")],
    "Malaysia’s Prime Minister, Najib Razak, said the boats could land.": [
        ("Najib Razak", "Malaysia’s Prime Minister")
    ],
    "The World Health Organization (WHO) issued a warning on Monday.": [
        ("The World Health Organization", "WHO")
    ],
    "They interviewed Maria Lopez — a nurse at the hospital — before the vote.": [
        ("Maria Lopez", "a nurse at the hospital")
    ],
    "The city faces one big problem: the cost of housing.": [
        ("the cost of housing", "one big problem")
    ],
    "“We will appeal,” said Tom Reed, a lawyer for the family.": [
        ("Tom Reed", "a lawyer for the family")
    ],
    "The deal was announced by Nordvik, a shipping company.": [("Nordvik", "a shipping company")],
    "The talks were held in Accra, the capital of Ghana.": [("Accra", "the capital of Ghana")],
}
LEFT_ALONE = [
    "The meeting was attended by France, Germany, Italy and Spain.",
    "She bought apples, pears, and a melon.",
    "After the election, the president resigned.",
    "In Paris, the mayor opened a new park.",
    "Thank you, John.",
    "John, the door is open.",
    "Anna Berg, who teaches history, wrote the book.",
    "He was born in Austin, Texas, in 1970.",
]


@pytest.fixture(scope="module", params=["bundled", "stock", "stock with mentions"])
def nlp(request):
    if request.param == "bundled":
        return spacy_nested.load()
    nlp = pytest.importorskip("en_core_web_sm").load()
    if request.param == "stock with mentions":
        nlp.add_pipe("nested_mentions")
    nlp.add_pipe("appositions")
    return nlp


@pytest.mark.parametrize(("text", "expected"), FOUND.items())
def test_a_plain_apposition_is_found_with_its_roles(nlp, text, expected):
    assert texts(nlp(text)) == expected


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_lists_fronted_phrases_address_and_relative_clauses_are_left_alone(nlp, text):
    assert texts(nlp(text)) == []


def test_hard_wrapped_lines_give_the_same_appositions(nlp):
    text, expected = next(iter(FOUND.items()))
    assert texts(nlp(textwrap.fill(text, 24))) == expected


def test_each_attr_has_a_kind_and_the_apposition_its_heads_label():
    doc = spacy_nested.load()(
        "Friday, May 8, 2009\n\nAnn Lee, 42, a doctor, works for the National Health Service (NHS)."
    )
    assert [(each.label_, each.kinds) for each in get_appositions(doc)] == [
        ("time", ("other",)),
        ("person", ("age", "description")),
        ("organization", ("alias",)),
    ]


def test_another_language_is_told_to_train():
    nlp = spacy.blank("de")
    nlp.add_pipe("appositions")
    with pytest.raises(ValueError, match="is not trained"):
        nlp("Hallo")
