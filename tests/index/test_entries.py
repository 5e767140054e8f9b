import tracemalloc
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.index.entries import MAX_DOC_IDS, MAX_PHRASES, build_index
from spacy_nested.index.summaries import DocumentSummary, EntitySummary

SPACE, GAMES = "European Space Agency", "Entertainment Software Association"
SAME = [("ESA", SPACE), ("Acme", "ACME")]


def entity(name, label="organization", **values):
    return EntitySummary(name, label, [], [], [], [], [], 1, None)._replace(**values)


def document(*entities, **abbreviations):
    return DocumentSummary(list(entities), list(map(list, abbreviations.items())))


def index(*documents, **options):
    return build_index(zip("abcdefgh", documents, strict=False), **options)


def rows(*documents, **options):
    return sorted((each.name, "".join(each.doc_ids)) for each in index(*documents, **options))


def test_an_entry_gathers_its_documents_with_the_commonest_values_first():
    first = {"descriptions": ["a pilot", "The Minister"], "ages": ["52"], "confidence": 1.0}
    second = {"descriptions": ["minister"], "aliases": ["Varga"], "mentions": 3, "confidence": 0.6}
    varga, oslo = index(
        document(entity("Oslo", "place"), entity("ELENA VARGA", "person", **first)),
        document(entity("Elena Varga", "person", **second)),
    )
    assert (oslo.name, varga.documents, varga.doc_ids) == ("Oslo", 2, ["a", "b"])
    assert varga.summarize() == (
        *("Elena Varga", "person", ["Varga"], ["The Minister", "a pilot"], [], [], ["52"], 4, 0.7),
    )


@pytest.mark.parametrize(
    ("first", "second", "label"),
    [
        ("U.S.", "US", "place"),
        ("Nasa", "NASA", "organization"),
        ("The New York Times", "New York Times", "organization"),
        ("François Hollande", "Francois Hollande", "person"),
        ("Ban Ki-moon", "Ban Ki Moon", "person"),
        ("Stephen King", "Stephen King", "person"),
        ("Dean Martin", "Dean Martin", "person"),
        ("Al Gore", "Al Gore", "person"),
        ("Elizabeth II", "Elizabeth II", "PER"),
    ],
)
def test_spellings_of_one_full_name_join(first, second, label):
    assert len(index(document(entity(first, label)), document(entity(second, label)))) == 1


@pytest.mark.parametrize(("first", "second"), [("The Who", "WHO"), ("C++", "C#"), ("काम", "कम")])
def test_other_names_stay_apart(first, second):
    assert len(index(document(entity(first)), document(entity(second)))) == 2


def test_a_place_is_not_its_team():
    assert len(index(document(entity("Wales", "place")), document(entity("Wales")))) == 2


@pytest.mark.parametrize("surname", ["Reed", "van Reed", "Mr Reed", "Reed Jr.", "Reed-Smith"])
def test_a_surname_alone_joins_nobody(surname):
    full = document(entity(f"Tom {surname}", "person", aliases=[surname]))
    alone = document(entity(surname, "person"))
    assert len(index(full, alone, alone)) == 3


def test_a_renamed_label_can_mean_a_person():
    alone = document(entity("Reed", "HUMAN"))
    assert rows(alone, alone, person_labels=["HUMAN"]) == [("Reed", "a"), ("Reed", "b")]


def test_an_abbreviation_joins_its_long_form_wherever_it_is_defined():
    documents = [
        document(entity("ESA")),
        document(entity(SPACE), ESA=SPACE),
        document(entity(SPACE)),
    ]
    for order in permutations(documents):
        assert rows(*order) == [(SPACE, "abc")]
    assert index(*documents)[0].summarize().aliases == ["ESA"]


def test_an_abbreviation_with_two_meanings_joins_only_where_it_is_defined():
    assert rows(
        document(entity("ESA"), ESA=SPACE),
        document(entity(GAMES), entity("ESA"), ESA=GAMES),
        document(entity("ESA")),
    ) == [("ESA", "c"), (GAMES, "b"), (SPACE, "a")]


def test_a_name_joins_the_one_longer_name_that_a_text_shortens_to_it():
    def person(name, *aliases):
        return document(entity(name, "person", aliases=list(aliases)))

    mary, may = person("Ann Mary Reed", "Ann Reed"), person("Ann May Reed", "Ann Reed")
    assert rows(person("Ann Reed"), mary) == [("Ann Mary Reed", "ab")]
    assert len(rows(person("Ann Reed"), mary, may)) == 3
    assert len(rows(person("Tom Reed"), person("Ann Mary Reed", "Tom Reed"))) == 2


@given(st.lists(st.lists(st.sampled_from(["ESA", SPACE, "Acme", "ACME"])), max_size=7))
def test_counts_are_those_of_a_plain_scan(texts):
    found = index(*(document(*map(entity, names), ESA=SPACE) for names in texts))
    groups = [[sum(name in group for name in names) for names in texts] for group in SAME]
    expected = [(sum(counts), sum(map(bool, counts))) for counts in groups if any(counts)]
    assert sorted((each.mentions, each.documents) for each in found) == sorted(expected)


def test_memory_does_not_grow_with_documents():
    def measure(count):
        documents = (
            (str(n), document(entity("Acme", descriptions=[f"rare {n}", "a firm"])))
            for n in range(count)
        )
        tracemalloc.start()
        (entry,) = build_index(documents)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return entry, peak

    (_, small), (entry, large) = measure(400), measure(2400)
    assert large < 1.5 * small
    descriptions = entry.summarize().descriptions
    assert (entry.documents, len(entry.doc_ids)) == (2400, MAX_DOC_IDS)
    assert (descriptions[0], len(descriptions)) == ("a firm", MAX_PHRASES)


def test_namesakes_whose_ages_are_far_apart_get_a_row_each():
    ages = (["50"], ["19"], [], ["52"], ["20"])
    found = rows(*(document(entity("Jon Aas", "person", ages=each)) for each in ages))
    assert found == [("Jon Aas", "acd"), ("Jon Aas", "be")]


def test_a_legal_form_makes_no_other_company():
    assert len(index(document(entity("Hollin Dairy Ltd.")), document(entity("Hollin Dairy")))) == 1


def test_a_cell_has_each_name_once():
    first = {"aliases": ["O’NEIL", "Ida O'Neil", "Ida"], "organizations": [SPACE]}
    ida = index(
        document(entity("Ida O’Neil", "person", **first), ESA=SPACE),
        document(entity("Ida O’Neil", "person", organizations=["ESA"])),
    )[0].summarize()
    assert (ida.aliases, ida.organizations) == (["Ida"], [SPACE])
