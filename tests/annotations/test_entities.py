import gc
import weakref

import pytest
from spacy.tokens import Doc, Span

from spacy_nested import Apposition, Entity
from spacy_nested.annotations import (
    Mention,
    get_annotated_labels,
    get_entity,
    get_mentions,
    has_entities,
    join_docs,
    set_annotated_labels,
    set_mentions,
    slice_doc,
    slice_many,
)
from spacy_nested.annotations.entities import identify_entities


@pytest.fixture
def varga(blank):
    doc = blank("Ms Varga left. Elena\nVarga, head of Acme, said she had arm pain and swelling. ")
    mentions = [
        Mention(0, 2, "place", (1, 2), "name", 0.5, (1, 2)),
        Mention(4, 7, "person", (4, 7), "name", 0.9, (4, 7)),
        Mention(10, 11, "organization", (10, 11), "name", 0.9, (10, 11)),
        Mention(13, 14, "person", (13, 14), "pronoun", 0.8),
        Mention(15, 19, "sign", (18, 19), "nominal", 0.7, parts=((15, 16), (18, 19))),
        Mention(15, 19, "sign", (16, 17), "nominal", 0.6),
    ]
    set_mentions(doc, "sc", mentions)
    assert get_mentions(doc, "sc") == mentions
    ms, elena, acme, she, swelling, _ = doc.spans["sc"]
    head = Span(doc, 8, 11, "description")
    doc._.appositions = [Apposition(elena, [head], roles=[doc[8:9]], organizations=[acme])]
    doc._.entities = [
        Entity([swelling]),
        Entity([she, elena, ms], [head], 0.75, [0.6, None, 0.9]),
        Entity([acme]),
    ]
    set_annotated_labels(doc, ["person", "sign"])
    return doc


def contents(doc):
    entities = [
        (
            each.name,
            each.aliases,
            each.confidence,
            [span.text for span in each.mentions],
            *[(span.text, span.label_) for span in each.descriptions],
        )
        for each in doc._.entities
    ]
    roles = [str((each.roles, each.organizations)) for each in doc._.appositions]
    links = [link for each in doc._.entities for link in each.link_confidences]
    return (
        entities,
        roles,
        links,
        [[part.text for part in span._.parts] for span in doc.spans["sc"]],
    )


def test_an_entity_has_its_fullest_name_and_the_others_as_aliases(varga):
    assert contents(varga)[0] == [
        (
            "Elena Varga",
            ("Varga",),
            0.75,
            ["Ms Varga", "Elena\nVarga", "she"],
            ("head of Acme", "description"),
        ),
        ("Acme", (), None, ["Acme"]),
        ("", (), None, ["arm pain and swelling"]),
    ]
    assert [entity.label_ for entity in varga._.entities] == ["person", "organization", "sign"]


def test_a_mention_finds_its_entity(varga, blank):
    ms, elena, acme, she, swelling, _ = varga.spans["sc"]
    assert ms._.entity == she._.entity == varga[13:14]._.entity != acme._.entity
    assert len({span._.entity for span in (ms, elena, she, acme, swelling)}) == 3
    assert {acme._.entity} == {Entity([acme])}
    assert varga[2:3]._.entity is None
    plain = blank("Ann")
    assert (plain[:]._.entity, plain._.entities, has_entities(plain)) == (None, [], False)


def test_two_spans_have_one_key_only_if_they_find_one_entity(varga):
    spans = [*varga.spans["sc"], *(varga[at : at + 1] for at in range(len(varga)))]
    keys, entities = identify_entities(varga, spans), list(map(get_entity, spans))
    assert list(map(keys.index, keys)) == list(map(entities.index, entities))
    assert keys.index(None) == entities.index(None)


def test_each_mention_keeps_the_confidence_of_its_link(varga):
    assert varga._.entities[0].link_confidences == (0.9, None, 0.6)
    assert [span._.link_confidence for span in varga.spans["sc"]][:4] == [0.9, None, None, 0.6]
    assert slice_doc(varga, 13, 14)[:]._.link_confidence == 0.6
    assert varga[2:3]._.link_confidence is None
    varga._.entities = [Entity([varga.spans["sc"][0]])]
    assert varga.spans["sc"][0]._.link_confidence is None
    with pytest.raises(ValueError, match="one link confidence per mention"):
        Entity([varga[0:2]], link_confidences=[0.5, 0.5])


@pytest.mark.parametrize(
    ("bounds", "label", "name"),
    [
        ((2, 4), "PERSON", "Eva Moe"),
        ((1, 4), "PERSON", "Eva Moe"),
        ((7, 10), "ORG", "Bank of Varnia"),
        ((6, 11), "ORG", "Bank of Varnia"),
        ((9, 10), "GPE", "Varnia"),
        ((11, 12), "ORG", None),
    ],
)
def test_a_named_entity_of_spacy_finds_its_entity(blank, bounds, label, name):
    doc = blank("Then President Eva Moe, of the Bank of Varnia's board, left")
    mentions = [
        Mention(1, 12, "person", (2, 4), "name", 0.9, (2, 4)),
        Mention(6, 10, "organization", (7, 8), "name", 0.9, (7, 10)),
        Mention(9, 10, "place", (9, 10), "name", 0.9, (9, 10)),
    ]
    set_mentions(doc, "sc", mentions)
    doc._.entities = [Entity([span]) for span in doc.spans["sc"]]
    doc.ents = [Span(doc, *bounds, label)]
    entity = doc.ents[0]._.entity
    assert (entity and entity.name) == name


def test_an_entity_follows_a_corrected_name(varga):
    ms = varga.spans["sc"][0]
    assert ms._.entity.aliases == ("Varga",)
    ms._.name = ms[:]
    assert ms._.entity.aliases == ("Ms Varga",)


def test_entities_survive_filters_on_mentions(varga):
    before, pronoun = contents(varga)[0], get_mentions(varga, "sc")[3]
    varga.spans["sc"] = [varga.spans["sc"][3]]
    assert contents(varga)[0] == before
    set_mentions(varga, "sc", [pronoun])
    assert contents(varga)[0] == before
    assert varga.spans["sc"][0]._.entity.name == "Elena Varga"


def test_an_entity_without_spans_is_refused(varga):
    for mentions in ([], [varga[1:1]], varga[0:2]):
        with pytest.raises(ValueError, match="one or more Spans"):
            Entity(mentions)


def test_every_layer_survives_a_copy(varga, copy):
    copied = copy(varga)
    assert contents(copied) == contents(varga)
    assert get_mentions(copied, "sc", names=False) == get_mentions(varga, "sc")
    assert get_annotated_labels(copied) == {"person", "sign"}


@pytest.mark.parametrize("join", [Doc.from_docs, join_docs])
def test_joined_docs_keep_their_entities_apart_and_their_common_labels(varga, blank, join):
    other, empty = varga.copy(), blank("")
    set_annotated_labels(other, ["person", "place"])
    set_annotated_labels(empty, ["person"])
    joined = join([varga, empty, other, blank("Fully annotated.")])
    assert contents(joined) == tuple(2 * layer for layer in contents(varga))
    assert get_annotated_labels(joined) == get_annotated_labels(empty) == {"person"}


def test_a_slice_keeps_the_members_of_an_entity_that_fit(varga):
    first, second = slice_many(varga, [(0, 4), (4, 10)])
    assert contents(first)[0] == [("Varga", (), 0.75, ["Ms Varga"])]
    assert contents(second)[:2] == ([("Elena Varga", (), 0.75, ["Elena\nVarga"])], [])
    assert get_annotated_labels(second) == {"person", "sign"}


def test_reading_entities_does_not_keep_the_doc_alive(varga):
    doc = varga.copy()
    assert doc.spans["sc"][0]._.entity.name == "Elena Varga"
    alive = weakref.ref(doc)
    del doc
    gc.collect()
    assert alive() is None


def test_a_date_in_the_ents_finds_the_entity_of_the_mention_that_it_heads(blank):
    doc = blank("two days after the Monday ruling")
    set_mentions(doc, "sc", [Mention(0, 6, "time", (1, 2)), Mention(3, 6, "event", (5, 6))])
    doc._.entities = [Entity([span]) for span in doc.spans["sc"]]
    doc.ents = [Span(doc, 0, 2, "DATE"), Span(doc, 4, 5, "DATE")]
    assert [ent._.entity for ent in doc.ents] == [doc._.entities[0], None]


@pytest.mark.parametrize(("n_acting", "label"), [(3, "place"), (4, "organization")])
def test_a_country_that_acts_is_still_a_place(blank, n_acting, label):
    labels = ["organization"] * n_acting + ["place"]
    doc = blank("Varnia " * len(labels))
    set_mentions(
        doc, "sc", [Mention(at, at + 1, own, kind="name") for at, own in enumerate(labels)]
    )
    assert Entity(doc.spans["sc"]).label_ == label


def test_a_given_name_is_fuller_than_an_honorific(blank):
    doc = blank("Mrs Reed Mrs Reed Ann Reed")
    set_mentions(doc, "sc", [Mention(at, at + 2, "person", name=(at, at + 2)) for at in (0, 2, 4)])
    entity = Entity(doc.spans["sc"])
    assert (entity.name, entity.aliases) == ("Ann Reed", ("Mrs Reed",))


@pytest.mark.parametrize("honorific", ["Mr", "Mr.", "Monsieur"])
def test_a_surname_after_any_honorific_does_not_replace_an_earlier_given_name(blank, honorific):
    doc = blank(f"Hugo rose . {honorific} Selwyn spoke . {honorific} Selwyn left . ")
    names = [Mention(at, at + 1, "person", kind="name", name=(at, at + 1)) for at in (0, 4, 8)]
    set_mentions(doc, "sc", names)
    assert Entity(list(doc.spans["sc"])).name == "Hugo"
