import pytest

from spacy_nested.english.name_matching import (
    NameMatch,
    match_honorifics,
    match_names,
    parse_name,
    spell_name,
)

CONFLICT, UNRELATED, RELATED = NameMatch


@pytest.mark.parametrize(
    ("first", "second", "are_people", "expected"),
    [
        ("Tom Reed", "Reed's", True, RELATED),
        ("Tom Reed", "Thomas J. Reed Jr.", True, RELATED),
        ("T. Reed", "Tom Reed", True, RELATED),
        ("Chris", "Christopher Reed", True, RELATED),
        ("Mr. Reed", "TOM REED", True, RELATED),
        ("Tom", "Reed", True, UNRELATED),
        ("Tom Reed", "Ann Reed", True, CONFLICT),
        ("Tom Reed", "Tom Lee", True, CONFLICT),
        ("Paul Reed", "Paula Reed", True, CONFLICT),
        ("Tom Reed Jr", "Tom Reed III", True, CONFLICT),
        ("Tom A. Reed", "Tom B. Reed", True, CONFLICT),
        ("U.N.", "the United Nations", False, RELATED),
        ("Nordoil Inc.", "Nordoil", False, RELATED),
        ("University of Oslo", "University of Bergen", False, UNRELATED),
        ("US Treasury", "United States Treasury", False, RELATED),
        ("?", "!", False, UNRELATED),
    ],
)
def test_names_match_in_either_order(first, second, are_people, expected):
    names = parse_name(first), parse_name(second)
    assert match_names(*names, are_people=are_people) == expected
    assert match_names(*names[::-1], are_people=are_people) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("mrs", "ms", True),
        ("mme", "mrs", True),
        ("", "ms", True),
        ("", "sir", True),
        ("mrs", "miss", False),
        ("mr", "ms", False),
    ],
)
def test_honorifics_match_in_either_order(first, second, expected):
    assert match_honorifics(first, second) == match_honorifics(second, first) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ida\r\n Holm", "Ida Holm"),
        ("silent.--Ida", "Ida"),
        ("Ida Holm!--I", "Ida Holm"),
        ('Holm--"then', "Holm"),
        ("Oslo—Bergen Line", "Oslo—Bergen Line"),
        ("eBay", "eBay"),
    ],
)
def test_a_name_is_spelt_without_what_is_glued_to_it(text, name):
    assert spell_name(text) == name
