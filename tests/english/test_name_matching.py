import pytest

from spacy_nested.english.name_matching import NameMatch, match_names, parse_name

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
        ("?", "!", False, UNRELATED),
    ],
)
def test_names_match_in_either_order(first, second, are_people, expected):
    names = parse_name(first), parse_name(second)
    assert match_names(*names, are_people=are_people) == expected
    assert match_names(*names[::-1], are_people=are_people) == expected
