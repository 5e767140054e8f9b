"""Docs with mentions, appositions and entities, annotated by quoting their phrases."""

import spacy
from spacy.tokens import Span

from spacy_nested.annotations import (
    Apposition,
    Entity,
    Mention,
    set_appositions,
    set_entities,
    set_mentions,
)

nlp = spacy.blank("en")


def find(doc, phrase):
    start = doc.text.index(phrase)
    return doc.char_span(start, start + len(phrase))


def make_varga():
    doc = nlp(
        "Transport minister Elena\r\nVarga left the European Space Agency (ESA). "
        "Ms Varga, aged 52, the agency's chief, said she was a pilot. It rained."
    )

    def mention(phrase, label, kind, name=None):
        span, name = find(doc, phrase), name and find(doc, name)
        return Mention(
            span.start, span.end, label, None, kind, 0.9, name and (name.start, name.end)
        )

    ms_varga = mention("Ms Varga", "person", "name")
    set_mentions(
        doc,
        "sc",
        [
            mention("Transport minister Elena\r\nVarga", "person", "name", "Elena\r\nVarga"),
            mention("the European Space Agency", "organization", "name", "European Space Agency"),
            mention("ESA", "organization", "name", "ESA"),
            ms_varga._replace(name=(ms_varga.start + 1, ms_varga.end)),
            mention("the agency's chief", "person", "nominal"),
            mention("the agency's", "organization", "nominal"),
            mention("she", "person", "pronoun"),
            mention("It", "abstract", "pronoun"),
        ],
    )
    varga, agency, esa, ms, chief, its, she, it = doc.spans["sc"]
    title, age = find(doc, "Transport minister"), find(doc, "aged 52")
    roles = [None, find(doc, "chief")]
    set_appositions(
        doc,
        [
            Apposition(find(doc, "Elena\r\nVarga"), [title], ["title"], "person", 0.7, [title]),
            Apposition(agency, [esa], ["alias"], "organization", 0.95),
            Apposition(ms, [age, chief], ["age", "description"], "person", 0.8, roles, [None, its]),
        ],
    )
    said = {"title": title, "age": age, "description": chief, "copula": find(doc, "a pilot")}
    descriptions = [Span(doc, span.start, span.end, kind) for kind, span in said.items()]
    set_entities(
        doc,
        [
            Entity([varga, ms, chief, she], descriptions, 0.75),
            Entity([agency, esa, its], [], 0.5),
            Entity([it]),
        ],
    )
    return doc
