"""Examples from marked-up text, and a small neural pipeline that learns them."""

import re

import spacy
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_nested.annotations import (
    Apposition,
    Mention,
    get_appositions,
    set_appositions,
    set_mentions,
)

TINY_SCORER = {
    "@architectures": "spacy_nested.PairScorer.v1",
    "hidden_width": 32,
    "dropout": 0.0,
    "tok2vec": {
        "@architectures": "spacy_nested.WindowLSTM.v1",
        "width": 32,
        "depth": 1,
        "embed_width": 16,
        "rows": 500,
        "dropout": 0.0,
        "word_dropout": 0.0,
        "spelling_dropout": 0.0,
        "neighbour_loss": 0.0,
    },
}
# A text with its mentions in braces and their names in angle brackets, then each of its pairs as
# HEAD, ATTR, kind, role and organization.
NEWS = [
    (
        "{Former harbour pilot Sir <Owen Pryce>} retired.",
        ("Owen Pryce", "Former harbour pilot", "title", "harbour pilot", None),
    ),
    (
        "{Ms <Ida Holm>}, 47, {the treasurer of {the <Rowing Union>}}, objected.",
        ("Ida Holm", "47", "age", None, None),
        (
            "Ida Holm",
            "the treasurer of the Rowing Union",
            "description",
            "treasurer",
            "Rowing Union",
        ),
    ),
    (
        "They measured it in revolutions per minute (rpm) again.",
        ("revolutions per minute", "rpm", "alias", None, None),
    ),
    (
        "{{<Nordoil>} spokesman <Per Lund>}, {a keen skier}, agreed.",
        ("Per Lund", "Nordoil spokesman", "title", "spokesman", "Nordoil"),
        ("Per Lund", "a keen skier", "description", None, None),
    ),
    (
        "{The winner}, {<Tove Aas>}, wept.",
        ("Tove Aas", "The winner", "description", None, None),
    ),
    ("{<Rui>}, {<Mei>} and {<Omar>} met {<Tove Aas>} in {<Porto>}, {<Portugal>}.",),
]


def with_mentions(nlp, marked):
    """The Union and Nordoil are organizations, and every other mention is a person."""
    doc = nlp.make_doc(re.sub("[{}<>]", "", marked))
    mentions, opened = [], []
    for count, mark in enumerate(re.finditer("[{}<>]", marked)):
        offset = mark.start() - count
        if mark[0] in "{<":
            opened.append([offset, None])
            continue
        start, name = opened.pop()
        span = doc.char_span(start, offset)
        if mark[0] == ">":
            opened[-1][1] = span
            continue
        label = "organization" if name and re.search("Union|Nordoil", name.text) else "person"
        kind, name = ("name", (name.start, name.end)) if name else ("nominal", None)
        mentions.append(Mention(span.start, span.end, label, kind=kind, name=name))
    set_mentions(doc, "sc", mentions)
    return doc


def example(nlp, marked, *pairs, confidence=None):
    gold = with_mentions(nlp, marked)

    def find(text):
        return text and gold.char_span(start := gold.text.index(text), start + len(text))

    set_appositions(
        gold,
        [
            Apposition(find(head), [find(attr)], [kind], "", confidence, [find(role)], [find(body)])
            for head, attr, kind, role, body in ((*pair, None, None)[:5] for pair in pairs)
        ],
    )
    return Example(with_mentions(nlp, marked), gold)


def neural_pipeline(lessons=NEWS, steps=70, **config):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("appositions", config={"model": TINY_SCORER, "titles": True, **config})
    examples = [example(nlp, *lesson) for lesson in lessons]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(steps):
        nlp.get_pipe("appositions").update(examples, sgd=optimizer)
    return nlp


def pairs_of(doc):
    return [
        (each.head.text, attr.text, kind, role and role.text, body and body.text)
        for each in get_appositions(doc)
        for attr, kind, role, body in zip(
            each.attrs, each.kinds, each.roles, each.organizations, strict=True
        )
    ]
