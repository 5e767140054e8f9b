from itertools import permutations

import pytest

from tests.index.stories import BANKING, SAILING, list_entities, list_rows, story

YACHTS, AUDITS = "Royal Yacht Association", "Regional Yield Auditors"


def mention_in_turn(*marked):
    return [story(id, f"It was {each}") for id, each in zip("abcdefgh", marked, strict=False)]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("<U.S.>", "<United States>", "United States"),
        ("{Hollin Ltd.}", "{Hollin Limited}", "Hollin Limited"),
        ("{The New York Times}", "{New York Times}", "New York Times"),
        ("{Kenya}", "<Kenya>", "Kenya"),
    ],
)
def test_spellings_of_one_name_join(first, second, name):
    assert list_rows(mention_in_turn(first, second)) == [(name, "ab")]


def test_a_town_is_not_named_as_its_datelines_spell_it():
    assert list_rows(mention_in_turn("<LIMA>", "<LIMA>", "<Lima>")) == [("Lima", "abc")]


@pytest.mark.parametrize(
    "names", [("The Who", "WHO"), ("C++", "C#"), ("York University", "University of York")]
)
def test_other_names_stay_apart(names):
    assert len(list_rows(mention_in_turn(*(f"{{{name}}}" for name in names)))) == 2


def test_a_stray_label_joins_the_usual_one_but_a_club_is_not_its_city():
    [varnia] = list_entities(*mention_in_turn("<Varnia>", "{Varnia}", "<Varnia>"))
    assert (varnia.label, varnia.documents) == ("place", 3)
    club, city = list_entities(*mention_in_turn("<Hull>", "{Hull}", "<Hull>", "{Hull}"))
    assert (club.maybe_same, city.maybe_same) == ([city.id], [club.id])


def test_each_country_has_its_own_ministry():
    docs = mention_in_turn(
        "<Kenya>'s {Health Ministry}",
        "the Kenyan {Ministry of Health}",
        "the {French Health Ministry}",
        "raining in <France>. The {Health Ministry} warned <France>.",
        "the {Health Ministry} of <Varnia>",
        "the {Health Ministry}",
    )
    assert list_rows(docs, "organization") == [
        ("French Health Ministry", "cd"),
        ("Health Ministry", "f"),
        ("Health Ministry (Varnia)", "e"),
        ("Ministry of Health (Kenya)", "ab"),
    ]


@pytest.mark.parametrize(
    ("filler", "name"), [(1, "Health Ministry (Kenya)"), (3, "Health Ministry")]
)
def test_a_country_that_comes_late_in_a_document_owns_no_earlier_ministry(filler, name):
    text = "The {Health Ministry} met. " + "It rained. " * filler + "<Kenya> voted. <Kenya> won."
    assert list_rows([story("a", text)], "organization") == [(name, "a")]


def define(id, long, topic):
    return story(id, f"The {{{long}}} ({{RYA={long}}}) met. {topic}")


def test_a_short_form_takes_the_long_form_of_the_documents_that_are_like_its_own():
    docs = [
        define("a", YACHTS, SAILING),
        define("b", AUDITS, BANKING),
        story("c", f"The {{RYA}} met. {SAILING}"),
        story("d", "The {RYA} baked a cake."),
    ]
    for order in list(permutations(docs))[::5]:
        assert list_rows(order) == [("RYA", "d"), (AUDITS, "b"), (YACHTS, "ac")]
    by_name = {each.name: each for each in list_entities(*docs)}
    assert by_name[YACHTS].aliases == ["RYA"]
    assert by_name[YACHTS].maybe_same == [by_name["RYA"].id]
    assert set(by_name["RYA"].maybe_same) == {by_name[YACHTS].id, by_name[AUDITS].id}


def test_a_name_that_holds_an_acronym_is_not_its_long_form():
    branch = story("a", f"{{RYA Youth Squad}} met. The {{RYA=RYA Youth Squad}} won. {SAILING}")
    whole = story("b", f"The {{RYA}} met. {SAILING}")
    assert list_rows([branch, whole]) == [("RYA", "b"), ("RYA Youth Squad", "a")]


def test_one_odd_definition_does_not_rename_a_country():
    odd = story("a", f"{{Ural Kennels}} ({{UK}}) met. {SAILING}")
    assert ("UK", "ab") in list_rows([odd, story("b", f"The <UK> voted. {SAILING}")])


def test_the_capital_is_one_place_and_not_the_state():
    docs = mention_in_turn("<Washington>, <D.C.>", "<Washington DC>", "<Washington> state")
    assert list_rows(docs) == [("Washington", "c"), ("Washington, D.C.", "ab")]
