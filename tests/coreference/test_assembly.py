"""What becomes of the network's probabilities, which these tests give by hand."""

import pytest

from spacy_nested.annotations import (
    get_entities,
    get_mentions,
    set_mentions,
)
from spacy_nested.coreference.decisions import SURE
from tests.coreference.stories import chains, link, link_doc, story


def test_probability_is_summed_over_an_entitys_mentions():
    links = {(1, 0): 0.9, (3, 0): 0.25, (3, 1): 0.25, (3, 2): 0.45}
    doc = link("[- <Ida> ] said [- she ] and [- <Eva> ] knew [- her ]", links)
    assert chains(doc) == [["Ida", "she", "her"], ["Eva"]]
    ida, eva = get_entities(doc)
    # "Her" reaches "Ida" half directly, and half over the link of "she".
    assert ida.link_confidences == pytest.approx([1, 0.9, 0.5 * (1 + 0.9) / 2], abs=0.02)
    assert (ida.confidence, eva.confidence) == pytest.approx(((1 + 0.9 + 0.475) / 3, 1), abs=0.02)


@pytest.mark.parametrize("owner", ["[- her ]", "[- <Ida> 's ]", "[- <Ida> ] 's"])
def test_an_owner_joins_its_entity_and_what_it_owns_stays_out(owner):
    doc = link(f"[- <Ida> ] met [- {owner} cousin ]", {(1, 0): 0.9, (2, 0): 0.6})
    assert [len(chain) for chain in chains(doc)] == [2, 1]
    assert chains(doc)[1][0].endswith("cousin")


def test_an_owner_stays_out_of_the_entity_of_what_it_owns():
    doc = link("[- [- Her ] aide ] left . [- <Li> ] wept", {(2, 0): 0.5, (2, 1): 0.45})
    assert chains(doc) == [["Her aide", "Li"], ["Her"]]
    line, apposed = "[- [- Her ] aide ] , [- <Li> ] , left", [(3, 4, 0, 2, "description")]
    assert chains(link(line, {(2, 1): 0.9}, apposed)) == [["Her aide", "Li"], ["Her"]]


def test_a_description_that_is_no_mention_does_not_join_its_owner():
    doc = link("[-:org The club 's ] coach [- <Li> ]", {}, [(4, 5, 0, 4, "description")])
    assert chains(doc) == [["The club 's"], ["Li"]]


def test_a_name_is_the_same_without_its_accents():
    assert len(chains(link("[- <José Núñez> ] left . [- <Nunez> ] wept", {}))) == 1


def test_a_doubtful_link_is_left_out():
    doc = link("[- <Ida> ] and [- <Eva> ] knew [- her ]", {(2, 0): 0.35, (2, 1): 0.35})
    assert chains(doc) == [["Ida"], ["Eva"], ["her"]]


@pytest.mark.parametrize(
    "line",
    [
        "[- <Tom Reed> ] and [- <Ann Reed> ]",
        "[- <Tom Reed> ] said [- I ] saw [- <Ann Reed> ]",
        "[- <Tom Reed> ] or [- <Reed> ] saw [- <Ann Reed> ]",
        "[- Mr <Reed> ] and [- Mrs <Reed> ]",
        "[- <Tom Reed> ] said [- he ] saw [- Ms <Reed> ]",
        "[- Mr <Reed> ] saw [- her ]",
        "[- Mrs <Reed> ] and [- Miss <Reed> ]",
        "[- Sir <Tom Reed> ] and [- Mr <Reed> ]",
        "[- <Ida> ] is not [- a judge ]",
        "[-:place <Chad> ] said [-:place it ] backed [-:place the government ]",
        "[-:org The team ] said [-:org it ] loved [-:place <Chad> ]",
        "[- <Ida Holm> ] met [-:org <Nordoil> ]",
        "[- <Ida> ] said [- they ] won",
        "[-:org <Nordoil> ] said [-:org it ] paid [- him ]",
        "[- <Ida> ] said [- she ] saw [- him ]",
        "[- <Ida Holm> ] said [- she ] knew [- <Eva Moe> ]",
    ],
)
def test_the_guards_keep_the_last_mention_out_however_sure_the_network_is(line):
    size = line.count("[")
    found = chains(link(line, {(at, at - 1): 1.0 for at in range(1, size)}))
    assert list(map(len, found)) == [size - 1, 1]


def test_a_blocked_mention_takes_its_next_best_entity():
    line = "[- Mr <Reed> ] and [- <Ann Reed> ] came . [- Ms <Reed> ] spoke"
    doc = link(line, {(2, 0): 0.55, (2, 1): 0.45})
    assert chains(doc) == [["Mr Reed"], ["Ann Reed", "Ms Reed"]]


@pytest.mark.parametrize(("probability", "n_entities"), [(0.8, 2), (0.9, 1)])
def test_names_with_nothing_in_common_need_a_surer_link(probability, n_entities):
    doc = link("[-:place <Bombay> ] or [-:place <Mumbai> ]", {(1, 0): probability})
    assert len(chains(doc)) == n_entities


def test_one_name_is_one_entity_without_any_link():
    doc = link("[- <Ida Holm> ] met [- <Bo> ] . [- Judge <IDA HOLM> ] left", {})
    assert chains(doc) == [["Ida Holm", "Judge IDA HOLM"], ["Bo"]]


def test_a_surname_that_two_people_use_goes_to_neither():
    line = "[- <Tom Reed> ] , [- <Reed> ] . [- <Ann Reed> ] , [- <Reed> ] . [- <Reed> ]"
    doc = link(line, {(1, 0): 0.9, (3, 2): 0.9})
    assert chains(doc) == [["Tom Reed", "Reed"], ["Ann Reed", "Reed"], ["Reed"]]


def test_a_sister_gets_her_own_surname_although_the_network_prefers_her_brother():
    line = "[- <Tom Reed> ] and [- [- his ] sister <Ann Reed> ] came . [- Ms <Reed> ] spoke"
    doc = link(line, {(2, 0): 0.9, (3, 0): 0.7, (3, 1): 0.2})
    assert chains(doc) == [["Tom Reed", "his"], ["his sister Ann Reed", "Ms Reed"]]


def test_part_of_a_name_joins_its_only_bearer_without_any_link():
    doc = link("[- <Ida Holm> ] met [- <Bo Ek> ] . [- <Holm> ] paid [- <Bo> ]", {})
    assert chains(doc) == [["Ida Holm", "Holm"], ["Bo Ek", "Bo"]]


def test_a_short_name_does_not_join_the_two_bodies_that_it_stands_for():
    line = "[-:org <Oslo Court> ] , [-:org <Court> ] ; [-:org <Bern Court> ] , [-:org <Court> ]"
    doc = link(line, {(1, 0): 0.9, (3, 2): 0.9, (2, 1): 0.6})
    assert chains(doc) == [["Oslo Court", "Court"], ["Bern Court", "Court"]]


def test_one_sure_link_does_not_join_two_characters():
    doc = link("[- <Ida> ] [- <Eva> ] [- <Eva> ] [- <Eva> ]", {(3, 0): 1.0})
    assert chains(doc) == [["Ida"], ["Eva"] * 3]


def test_a_habitual_name_stays_one_entity_beside_two_stray_fuller_ones():
    line = "[- <Poor Ida> ] [- <Dear Ida> ] " + "[- <Ida> ] " * 19 + "[- <Ida> ]"
    assert sorted(map(len, chains(link(line, {(2, 0): 0.9, (9, 1): 0.9})))) == [1, 1, 20]


def test_early_wrong_pronouns_do_not_shut_out_the_right_ones():
    line = "[- <Ida> ] [- he ] [- him ] " + "[- <Ida> ] [- she ] " * 5 + "."
    links = {(1, 0): 0.5, (2, 0): 0.5} | {(at + 1, at): 0.9 for at in range(3, 13, 2)}
    assert chains(link(line, links)) == [["Ida", *["Ida", "she"] * 5], ["he"], ["him"]]


def test_an_alias_joins_a_place_and_a_body():
    doc = link("[-:place <Space Centre> ] ( [-:org <SC> ] )", {}, [(0, 2, 3, 4, "alias")])
    assert chains(doc) == [["Space Centre", "SC"]]


@pytest.mark.parametrize(("second", "n_entities"), [("Lena Berg", 1), ("Ann Reed", 2)])
def test_an_alias_joins_two_full_names_but_not_two_relatives(second, n_entities):
    doc = link(f"[- <Eva Reed> ] ( [- <{second}> ] )", {}, [(0, 2, 3, 5, "alias")])
    assert len(chains(doc)) == n_entities


def test_one_name_with_two_labels_is_one_entity():
    line = "[-:org <South Orvia> ] voted . [-:org <South Orvia> ] won . To [-:place <South Orvia> ]"
    assert len(chains(link(line, {}))) == 1


@pytest.mark.parametrize(
    "names", [("William Ek", "Bill Ek"), ("Margit Ek", "M. Ek"), ("Ida Holm", "Ida Ho\u00adlm")]
)
def test_forms_of_one_name_are_one_entity_without_any_link(names):
    assert len(chains(link("[- <{}> ] left . [- <{}> ] wept".format(*names), {}))) == 1


@pytest.mark.parametrize(("age", "n_entities"), [("31", 1), ("64", 2)])
def test_two_ages_make_two_people_of_one_name(age, n_entities):
    line = f"[- <Bo Ek> ] , 30 , fled . [- <Bo Ek> ] , {age} , wept"
    doc = link(line, {(1, 0): 1.0}, [(0, 2, 3, 4, "age"), (7, 9, 10, 11, "age")])
    assert len(chains(doc)) == n_entities


@pytest.mark.parametrize(
    ("later", "n_entities"),
    [
        ("[- Another <Bo Ek> ] fled", 2),
        ("A different [- <Bo Ek> ] fled", 2),
        ("[- <Bo Ek> ] ( no relation ) fled", 2),
        ("[- Mr <Ek> ] , no relation , fled", 2),
        ("They told one another [- <Bo Ek> ] fled", 1),
        ("[- <Bo Ek> ] , no fool , fled", 1),
    ],
)
def test_a_text_can_say_that_a_name_is_somebody_elses(later, n_entities):
    assert len(chains(link(f"[- <Bo Ek> ] won . {later}", {(1, 0): 1.0}))) == n_entities


def test_an_age_sends_a_surname_to_its_other_bearer():
    line = "[- <Bo Ek> ] , 60 , won . [- <Al Ek> ] fled . [- Mr <Ek> ] , 20 , wept"
    doc = link(line, {(2, 0): 0.9, (2, 1): 0.1}, [(0, 2, 3, 4, "age"), (12, 13, 14, 15, "age")])
    assert chains(doc) == [["Bo Ek"], ["Al Ek", "Mr Ek"]]


def test_a_surname_goes_to_nobody_after_a_sentence_with_two_bearers():
    doc = link("[- <Ida Ek> ] was robbed by [- <Bo Ek> ] . [- <Ek> ] fled", {(2, 0): 0.95})
    assert chains(doc) == [["Ida Ek"], ["Bo Ek"], ["Ek"]]


def test_the_first_of_a_couple_has_the_surname_too():
    line = "[- [- <Bo> ] and [- <Ida Ek> ] ] came . [- Mr <Ek> ] sang . [- They ] left"
    pronouns = [[0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
    doc = link(line, {(3, 1): 0.5, (3, 2): 0.4, (4, 3): 0.6, (4, 0): 0.4}, pronouns=pronouns)
    assert chains(doc) == [["Bo and Ida Ek", "They"], ["Bo", "Mr Ek"], ["Ida Ek"]]


@pytest.mark.parametrize(
    ("report", "is_sure"),
    [
        ("[- A doctor ] said", False),
        ("[- A doctor ] also said that", False),
        ("[- Mr <Li> ] , said", False),
        ("[- Mrs <Li> ] said", True),
        ("[- Doctors ] said", True),
        ("[- Police ] said that", True),
        ("[-:org <Vexa> ] said", True),
        ("[- A doctor ] knew", True),
    ],
)
def test_a_pronoun_that_could_be_its_sayer_is_surely_nobody_else(report, is_sure):
    doc = link(f"[- <Bo Ek> ] left . {report} [- he ] stole it", {(2, 0): 0.95})
    bo = get_entities(doc)[0]
    assert bo.mentions[-1].text == "he"
    assert (bo.link_confidences[-1] >= SURE) == is_sure


def test_a_pronoun_is_no_surer_than_its_sayer():
    doc = link("[- <Bo Ek> ] left . [- A doctor ] said [- he ] stole", {(1, 0): 0.55, (2, 0): 0.95})
    assert get_entities(doc)[0].link_confidences == pytest.approx((1, 0.55, 0.55), abs=0.02)


def test_a_name_that_comes_late_makes_the_earlier_links_no_surer_than_its_own():
    doc = link("[- She ] lost [- her ] way . [- <Ida> ] wept", {(1, 0): 1.0, (2, 1): 0.6})
    assert get_entities(doc)[0].link_confidences == pytest.approx((0.6, 0.6, 1), abs=0.02)


@pytest.mark.parametrize("links", [{(3, 1): 0.9}, {}])
def test_they_is_the_list_and_never_one_of_its_people(links):
    doc = link("[- [- <Bo> ] and [- <Ida> ] ] came . [- They ] left", links)
    assert chains(doc) == [["Bo and Ida", "They"], ["Bo"], ["Ida"]]


def test_two_mentions_around_one_name_go_together():
    doc = story("[- <Bo Ek> ] met [- <Al Ek> ] . [- [- <Ek> ] , 20 ]", entities=False)
    named = [each._replace(name=each.name or (6, 7)) for each in get_mentions(doc, "sc")]
    set_mentions(doc, "sc", named)
    assert ["Ek , 20", "Ek"] in chains(link_doc(doc, {(2, 0): 0.9}))


@pytest.mark.parametrize(
    ("first", "second", "n_entities"),
    [
        ("Nord Air", "Nord", 1),
        ("Nord", "Nord Air", 2),
        ("Nord", "Nord Motor Company", 1),
        ("Arts Council Wales", "ACW", 1),
    ],
)
def test_a_body_loses_a_telling_word_only_after_its_full_name(first, second, n_entities):
    assert len(chains(link(f"[-:org <{first}> ] won . [-:org <{second}> ] lost", {}))) == n_entities


def test_a_name_with_its_age_goes_where_the_name_goes():
    doc = link("[- <Bo> ] met [- <Al> ] . [- [- <Al> ] , 20 ]", {(2, 0): 0.9})
    assert chains(doc) == [["Bo"], ["Al", "Al , 20", "Al"]]


def test_a_name_with_its_age_and_description_goes_where_the_name_goes():
    line = "[- <Bo Ek> ] won . [- <Al Ek> ] fled . [- [- Mr <Ek> ] , 20 , [- a thief ] ]"
    doc = link(line, {(2, 0): 0.9, (3, 1): 0.9})
    assert chains(doc) == [["Bo Ek"], ["Al Ek", "Mr Ek , 20 , a thief", "Mr Ek"], ["a thief"]]


def test_a_name_with_its_title_goes_where_the_name_goes():
    doc = link("[- head of [-:org <Nord> ] [- <Li> ] ]", {}, [(3, 4, 0, 3, "title")])
    assert chains(doc) == [["head of Nord Li", "Li"], ["Nord"]]


def test_the_given_name_of_the_first_of_a_couple_shows_whose_title_it_is():
    line = "[- [- <Anna> ] and [- <Noor Ek> ] ] came . [- Mrs <Ek> ] sang"
    assert ["Anna", "Mrs Ek"] in chains(link(line, {(3, 1): 0.4, (3, 2): 0.6}))


def test_a_given_name_is_not_replaced_by_a_later_surname():
    [entity] = get_entities(link("[- <Bo> ] came . [- Mr <Lindahl> ] sang", {(1, 0): 1.0}))
    assert (entity.name, entity.aliases) == ("Bo", ("Lindahl",))


@pytest.mark.parametrize(
    ("names", "n_entities"),
    [
        (("William Ek", "W. Ek", "Bill Ek"), 1),
        (("A. Ek", "Alma Ek", "Agnes Ek"), 2),
        (("Bo Lindahl", "Lindahl", "Lnidahl"), 1),
        (("Bo Lindahl", "Lindahl", "Lundahl"), 2),
    ],
)
def test_short_and_misspelt_names_join_only_the_name_that_they_fit(names, n_entities):
    line = " . ".join(f"[- <{name}> ]" for name in names)
    assert len(chains(link(line, {}))) == n_entities


def test_a_pronoun_with_nobody_else_to_mean_shows_a_gender():
    line = "[- <Noor Ek> ] met [- <Anna Holm> ] . [- She ] paid [- him ]"
    doc = link(line, {(2, 0): 0.55, (2, 1): 0.45, (3, 0): 0.4, (3, 1): 0.55})
    assert chains(doc) == [["Noor Ek", "him"], ["Anna Holm", "She"]]


@pytest.mark.parametrize("line", ["Dear [- <Ida> ] , ¶ [- I ] left", "[- You ] know [- me ]"])
def test_a_writer_is_not_the_one_written_to(line):
    assert len(chains(link(line, {(1, 0): 1.0}))) == 2
