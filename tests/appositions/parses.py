"""Parsed Docs from a line of "word/TAG/governor/dep[/ENTITY]", and what is found in them."""

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import Apposition, get_appositions, set_appositions

LOG_LINEAR = {"@architectures": "spacy_nested.LogLinear.v1"}
CURIE_UD = (
    "Irène/NNP/9/nsubj/PERSON Curie/NNP/0/flat/PERSON ,/,/4/punct the/DT/4/det "
    "daughter/NN/0/appos of/IN/6/case Marie/NNP/4/nmod/PERSON Curie/NNP/6/flat/PERSON "
    ",/,/0/punct won/VBD/9/ROOT ././9/punct"
)
CURIE_CLEARNLP = (
    "Irène/NNP/1/compound/PERSON Curie/NNP/9/nsubj/PERSON ,/,/1/punct the/DT/4/det "
    "daughter/NN/1/appos of/IN/4/prep Marie/NNP/7/compound/PERSON Curie/NNP/5/pobj/PERSON "
    ",/,/1/punct won/VBD/9/ROOT ././9/punct"
)
CURIE = [("Irène Curie", "the daughter of Marie Curie")]
LIST = (
    "Ann/NNP/6/nsubj/PERSON ,/,/2/punct Bob/NNP/0/conj/PERSON ,/,/5/punct and/CC/5/cc "
    "Eve/NNP/0/conj/PERSON left/VBD/6/ROOT ././6/punct"
)
HUSBAND = (
    "She/PRP/1/nsubj met/VBD/1/ROOT her/PRP$/3/nmod:poss husband/NN/1/obj "
    "Frédéric/NNP/3/appos/PERSON ././1/punct"
)


def parsed(vocab, line):
    """Without a governor and a dep, a word hangs on the first one. "¶" is a line break."""
    rows = [
        [*fields, *["", "", "0", "dep", ""][len(fields) :]]
        for fields in (item.split("/") for item in line.split(" "))
    ]
    words, tags, heads, deps, types = map(list, zip(*rows, strict=True))
    ents = [
        f"{'I' if previous == label else 'B'}-{label}" if label else "O"
        for previous, label in zip(["", *types], types, strict=False)
    ]
    words = [word.replace("¶", "\n") for word in words]
    return Doc(vocab, words, tags=tags, heads=list(map(int, heads)), deps=deps, ents=ents)


def tagged(vocab, line):
    """A Doc from "word/TAG[/ENTITY]", whose parse says nothing."""
    items = (item.split("/") for item in line.split(" "))
    return parsed(vocab, " ".join("/".join([w, tag, "0", "dep", *ent]) for w, tag, *ent in items))


def annotated(vocab, line, *appositions):
    """Each apposition is a list of token bounds, with the HEAD first."""
    gold = parsed(vocab, line)
    members = [[gold[start:end] for start, end in bounds] for bounds in appositions]
    set_appositions(gold, [Apposition(head, attrs) for head, *attrs in members])
    return Example(parsed(vocab, line), gold)


def lessons(vocab):
    return [
        annotated(vocab, CURIE_UD, [(0, 2), (3, 8)]),
        annotated(vocab, HUSBAND, [(4, 5), (2, 4)]),
        annotated(vocab, LIST),
    ]


def pipeline(steps=0, drop=0.0, **config):
    """`appositions` alone, initialized, and trained on `lessons` for some steps."""
    nlp = spacy.blank("en")
    component = nlp.add_pipe("appositions", config={"model": LOG_LINEAR, **config})
    optimizer = nlp.initialize(lambda: lessons(nlp.vocab))
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        component.update(lessons(nlp.vocab), sgd=optimizer, drop=drop)
    return nlp


def texts(doc):
    """Each apposition as its HEAD's text, then its ATTRs'."""
    return [
        tuple(" ".join(span.text.split()) for span in (each.head, *each.attrs))
        for each in get_appositions(doc)
    ]
