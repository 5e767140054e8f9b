import pytest
import spacy

from spacy_nested.annotations import Claim, Quotation, set_quotations
from spacy_nested.claims.guard import Guard, without_outside_body
from spacy_nested.english.modality import is_qualified, shows_an_end, shows_only_a_start
from spacy_nested.english.relation_words import fits_relation
from tests.claims.marked import claim_of, find, lines, marked


def guarded(doc, claim):
    given = claim_of(doc, claim)
    before, after = (lines([each])[0] for each in (given, Guard(doc, "sc")(given)))
    return after.removeprefix(before).strip("| ")


@pytest.mark.parametrize(
    ("line", "claim", "expected"),
    [
        ("Suspected spy Bo", "Bo | description | | Suspected spy", "reported"),
        ("Alleged Vexa agent Bo", "Bo | position | Vexa | agent", "reported"),
        ("Bo , a fake nurse", "Bo | position | | nurse", "denied"),
        ("Bo , a non - member", "Bo | description | | a non - member", "denied"),
        ("Bo , a non - executive director", "Bo | position | | non - executive director", ""),
        ("Bo , a would - be king", "Bo | position | | king", "possible"),
        ("Bo ran for the Senate", "Bo | position | Senate", "possible"),
        ("Bo , a candidate for mayor", "Bo | position | | mayor", "possible"),
        ("Bo was invited to join the Senate", "Bo | position | Senate", "possible"),
        ("Bo tried to become mayor", "Bo | position | | mayor", "possible"),
        ("Bo went on to become mayor", "Bo | position | | mayor", ""),
        ("Bo works for the Senate", "Bo | position | Senate", ""),
        ("former Vexa boss Bo", "Bo | position | Vexa | boss", "stated | past"),
        ("Bo , the accused man 's lawyer", "Bo | position | | lawyer", ""),
        (
            "Bo , a friend of the alleged spy",
            "Bo | description | | a friend of the alleged spy",
            "",
        ),
        ("Police accused [ Mayor <Bo> ] of it", "Mayor Bo | position | | Mayor", ""),
        ("They called Bo , a nurse , a spy", "Bo | description | | a spy", "reported"),
        ("They branded the nurse , Bo , a spy", "Bo | position | | spy", "reported"),
        ("They called Bo , a nurse , a spy", "Bo | description | | a nurse", ""),
        ("They called Al , a nurse , and Bo , a spy", "Bo | description | | a spy", ""),
        ("They called . Bo , a nurse , a spy , left", "Bo | description | | a spy", ""),
        ("The club sacked coach Bo", "Bo | description | | coach", ""),
        ('Bo is " a spy "', "Bo | description | | a spy", "reported"),
        ('Bo , the author of " Dust "', 'Bo | description | | the author of " Dust "', ""),
    ],
)
def test_quoted_and_qualified_words_are_never_stated(line, claim, expected):
    assert guarded(marked(line), claim) == expected


@pytest.mark.parametrize(
    ("rest", "is_reported"),
    [
        ("according to [ police ] , fled .", True),
        (", according to [ police ] , fled .", True),
        (", [ police ] said , fled .", True),
        (", [ police ] believe , fled .", True),
        (", according to [ police ] .", False),
        (", [ police ] said .", False),
        (", later said , with [ police ] there , that he fled .", False),
        (", [ who ] said , with [ police ] there , that he fled .", False),
    ],
)
@pytest.mark.parametrize("claim", ["description | | a spy for Vexa", "position | Vexa | spy"])
def test_a_phrase_with_an_attribution_of_its_own_is_reported(claim, rest, is_reported):
    doc = marked(f"[ <Bo> ] , [ a spy for [o <Vexa> ] ] {rest}")
    assert guarded(doc, f"Bo | {claim}") == "reported | present | police" * is_reported


def test_a_quotations_speaker_is_the_source_unless_it_names_a_nearer_one():
    doc = marked("Ann : Kai says that Bo is a spy")
    set_quotations(doc, [Quotation(doc[2:], find(doc, "Ann"))])
    assert guarded(doc, "Bo | description | | a spy") == "reported | present | Ann"
    assert guarded(doc, "Bo | description | | a spy | denied | past | Kai") == ""


def test_a_phrase_is_qualified_only_by_its_own_modifiers():
    assert is_qualified(["an", "alleged", "thief"])
    assert not is_qualified(["a", "former", "thief"])
    assert not is_qualified(["a", "victim", "of", "the", "alleged", "thief"])


@pytest.mark.parametrize(
    ("sentence", "has_ended"),
    [
        ("she married him in 2019", False),
        ("he was arrested with his wife", False),
        ("she married him in 1819", True),
        ("she was married to him", True),
        ("she was bo 's second wife", True),
        ("his late wife", True),
    ],
)
def test_a_marriage_shows_its_end_by_a_word_or_a_distant_year(sentence, has_ended):
    assert shows_an_end(sentence.split()) == has_ended


def test_a_recent_appointment_is_a_start_unless_an_end_follows():
    assert shows_only_a_start(["she", "was", "appointed", "in", "2021"])
    for other in ("she was appointed in 1921", "she joined and later left", "she was mayor"):
        assert not shows_only_a_start(other.split())


@pytest.mark.parametrize(
    ("value", "relation", "fits"),
    [
        ("sister", "relative_of", True),
        ("sister", "child_of", False),
        ("sister", "description", True),
        ("serial killer", "position", False),
        ("husband", "position", False),
        ("first lady", "position", True),
    ],
)
def test_a_value_can_rule_out_a_relation(value, relation, fits):
    assert fits_relation(value.split(), relation) == fits


@pytest.mark.parametrize(
    ("words", "is_member"),
    [
        ("Vexa", True),
        ("ex-Vexa", True),
        ("anti-Vexa", False),
        ("Pro-Vexa", False),
        ("Vexa-backed", False),
    ],
)
def test_a_position_is_not_in_a_body_that_is_opposed_or_only_backs_it(words, is_member):
    doc = spacy.blank("en")(f"The {words} commander Bo Ek left.")
    (body,) = (doc[token.i : token.i + 1] for token in doc if token.text == "Vexa")
    with_role = without_outside_body(
        Claim(doc[-4:-2], "position", body, doc[-5:-4], confidence=0.9)
    )
    assert (with_role.object, with_role.confidence) == (body if is_member else None, 0.9)
    bare = Claim(doc[-4:-2], "position", body, confidence=0.9)
    assert without_outside_body(bare) == (bare if is_member else None)
