"""The bundled classifier on everyday text, after each pipeline that it is meant to follow."""

import textwrap

import pytest
import spacy

import spacy_nested
from spacy_nested.annotations import get_appositions
from tests.appositions.marked import neural_pipeline, pairs_of, with_mentions
from tests.appositions.parses import texts

FOUND = {
    "Oddvar Brekke, the keeper of the lighthouse, rowed ashore at dawn.": [
        ("Oddvar Brekke", "the keeper of the lighthouse")
    ],
    "Priya Nair, 61, a retired pharmacist, finished the race 🏅 in the rain.\n": [
        ("Priya Nair", "61", "a retired pharmacist")
    ],
    "He left the orchard to his niece Beatriz.": [("Beatriz", "his niece")],
    "The choir’s conductor, Ilse Maurer, cancelled the tour.": [
        ("Ilse Maurer", "The choir’s conductor")
    ],
    "The Coastal Ferry Authority (CFA) raised its fares in March.": [
        ("The Coastal Ferry Authority", "CFA")
    ],
    "The jury heard from Kofi Mensah — a locksmith from the village — after lunch.": [
        ("Kofi Mensah", "a locksmith from the village")
    ],
    "“The roof will hold,” said Yuki Arai, an engineer at the museum.": [
        ("Yuki Arai", "an engineer at the museum")
    ],
    "The cheese is made by Hollin, a small dairy.": [("Hollin", "a small dairy")],
    "CFA (Coastal Ferry Authority) - It runs the boats.": [("Coastal Ferry Authority", "CFA")],
    "Our bus broke down near Sucre, a city in the Andes.": [("Sucre", "a city in the Andes")],
}
LEFT_ALONE = [
    "The ship called at Malta, Tunisia, Libya and Egypt.",
    "He packed socks, maps, and a torch.",
    "Before the harvest, the farmer repaired the barn.",
    "In Lisbon, the trams stopped at noon.",
    "Good night, Clara.",
    "Clara, your soup is cold.",
    "Tomas Vidal, who repairs clocks, moved away.",
    "She grew up in Duluth, Minnesota, near the lake.",
    "LIMA (AFP) - The ferry sank on Monday.",
]


@pytest.fixture(scope="module", params=["bundled", "stock", "stock with mentions", "no parser"])
def nlp(request):
    if request.param == "bundled":
        return spacy_nested.load()
    has_parser = request.param != "no parser"
    nlp = pytest.importorskip("en_core_web_sm").load() if has_parser else spacy.blank("en")
    if request.param != "stock":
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


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_a_role_is_held_in_a_body_and_not_in_a_person(model):
    text = "Ida Holm, the niece of Per Aas, met Jon Vik, the chairman of the Harbour Board."
    niece, chairman = get_appositions(spacy_nested.load(model)(text))
    assert (niece.organizations, chairman.organizations[0].text) == ((None,), "the Harbour Board")


@pytest.mark.parametrize(
    ("words", "body"), [("Nordoil", "Nordoil"), ("anti-Nordoil", None), ("Nordoil-backed", None)]
)
def test_a_role_is_not_held_in_a_body_that_is_opposed_or_only_backs_it(words, body):
    marked = f"{{<Ida Holm>}}, {{the {words.replace('Nordoil', '{<Nordoil>}')} leader}}, spoke."
    lesson = marked, ("Ida Holm", f"the {words} leader", "description", "leader", "Nordoil")
    nlp = neural_pipeline([lesson])
    assert pairs_of(nlp(with_mentions(nlp, marked))) == [(*lesson[1][:4], body)]
