"""Which phrases describe an entity, given the network's probabilities by hand."""

import pytest

from tests.coreference.stories import chains, descriptions, link


@pytest.mark.parametrize(
    ("line", "is_description"),
    [
        ("Police said [- <Ida> ] was [- a thief ] .", False),
        ("According to them , [- <Ida> ] is [- a thief ] .", False),
        ("[- <Ida> ] is [- a thief ] , police say .", False),
        ("“ [- <Ida> ] is [- a thief ] . ”", False),
        ("Bo sneered that [- <Ida> ] was [- a thief ] .", False),
        ("Bo joked [- <Ida> ] was [- a thief ] .", False),
        ("[- <Ida> ] was [- a thief ] , the court heard .", False),
        ("Police : [- <Ida> ] is [- a thief ]", False),
        ("[- <Ida> ] is [- a thief ] who reads a lot .", True),
        ("[- <Ida> ] said [- she ] was [- a thief ] .", True),
        ("Police said so . [- <Ida> ] is [- a thief ] .", True),
    ],
)
def test_what_others_say_of_someone_is_no_description(line, is_description):
    assert descriptions(link(line)) == [("a thief", "copula")] * is_description


@pytest.mark.parametrize(("subject", "is_description"), [("You ] are", False), ("I ] am", True)])
def test_a_turn_describes_only_its_speaker(subject, is_description):
    line = f"[- <Ida Ek> ] : Why ? ¶ [- <Bo Li> ] : Well . [- {subject} [- a thief ] ."
    doc = link(line, {(3, 2): 0.95})
    assert descriptions(doc) == [("a thief", "copula")] * is_description


def test_a_description_is_listed_once_and_without_the_name():
    pairs = [(2, 3, 0, 3, "description"), (2, 3, 0, 2, "title"), (2, 3, 1, 2, "title")]
    assert descriptions(link("[- Chief Judge <Ida> ]", {}, pairs)) == [("Chief Judge", "title")]


def test_appositions_join_and_describe():
    line = (
        "[- Judge <Ida Holm> ] , 52 , [- a widow ] , joined [-:org <Oil Co> ] ( [-:org <Nord> ] )"
    )
    pairs = [(1, 3, 0, 1, "title"), (1, 3, 4, 5, "age"), (1, 3, 6, 8, "description")]
    doc = link(line, {}, [*pairs, (10, 12, 13, 14, "alias")])
    assert chains(doc) == [["Judge Ida Holm", "a widow"], ["Oil Co", "Nord"]]
    assert descriptions(doc) == [("Judge", "title"), ("52", "age"), ("a widow", "description")]


@pytest.mark.parametrize(
    "line",
    [
        "[- <Ida> ] is [- a judge ] .",
        "[- She ] 's [- a judge ]",
        "[- <Ida> ] , who is old , later became [- a judge ] .",
        "No . [- <Ida> ] has been [- a judge ] . Why ?",
        "If so ¶ [- <Ida> ] was [- a judge ] ¶ Why ?",
        "[- a judge ] is [- <Ida> ] .",
        "When [- <Ida> ] was [- a judge ] , all went well .",
        "[- <Ida> ] had long been [- a judge ] .",
    ],
)
def test_a_plain_copula_describes(line):
    assert descriptions(link(line)) == [("a judge", "copula")]


@pytest.mark.parametrize(
    "line",
    [
        "[- <Ida> ] is not [- a judge ] .",
        "[- <Ida> ] is n't [- a judge ] .",
        "[- <Ida> ] is no longer [- a judge ] .",
        "[- <Ida> ] is [- no judge ] .",
        "[- <Ida> ] never was [- a judge ] .",
        "[- <Ida> ] could be [- a judge ] .",
        "[- <Ida> ] might have been [- a judge ] .",
        "If [- <Ida> ] is [- a judge ] , go .",
        "[- <Ida> ] is [- a judge ] unless fired .",
        "Had [- <Ida> ] been [- a judge ] , fine .",
        "Once [- <Ida> ] is [- a judge ] , go .",
        "Should old Aunt [- <Ida> ] at last become [- a judge ] , go .",
        "Let [- <Ida> ] become [- a judge ] .",
        "[- <Ida> ] is [- a judge ] or not .",
        "[- <Ida> ] is [- a spy ] , the suit alleges .",
        "Police believe that [- <Ida> ] is [- a spy ] .",
        "[- <Ida> ] said there has been [- a judge ] .",
        "So [- <Ida> ] is [- a judge ] ?",
        "[- <Ida> ] denied that [- she ] was [- a judge ] .",
        "[- <Ida> ] said there was [- a judge ] .",
        "[- <Ida> ] 's [- judge ] left .",
        "[- <Ida> ] left . That was [- a judge ] .",
    ],
)
def test_what_is_denied_asked_or_conditional_does_not_describe(line):
    assert descriptions(link(line)) == []


@pytest.mark.parametrize(("probability", "n_descriptions"), [(0.6, 0), (0.95, 1)])
def test_a_description_reaches_an_entity_only_over_a_sure_link(probability, n_descriptions):
    doc = link("[- <Ida> ] left . [- She ] is [- a thief ] .", {(1, 0): probability, (2, 1): 0.9})
    assert chains(doc) == [["Ida", "She", "a thief"]]
    assert len(descriptions(doc)) == n_descriptions


@pytest.mark.parametrize(("article", "n_entities"), [("a", 3), ("the", 2)])
def test_a_copula_describes_nobody_but_its_subject(article, n_entities):
    doc = link(f"[- <Ida> ] left ; [- <Bo> ] is [- {article} thief ] .", {(2, 0): 1.0})
    assert (descriptions(doc), len(chains(doc))) == ([], n_entities)
