"""Fitting a tiny nested_mentions to Docs written by `bracketed`."""

import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_nested.annotations import get_mentions, set_mentions
from spacy_nested.training.readers.corpus import unannotated
from tests.bracketed import VOCAB, bracketed
from tests.citizenship.tiny import mentions_config

NESTED = [
    "[person the *daughter of [person *Marie ] ] met [person [person *her ] *husband ]",
    "we saw [place a *town near [place the *coast of [place *Peru ] ] ] today",
    "nothing is here",
]


def nested_docs():
    return [bracketed(line) for line in NESTED]


def annotated(text, *mentions):
    doc = Doc(VOCAB, text.split())
    set_mentions(doc, "sc", mentions)
    return doc


def examples_of(nlp, docs):
    return [Example(unannotated(doc), doc) for doc in DocBin(docs=docs).get_docs(nlp.vocab)]


def untrained(config=None):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe("nested_mentions", config=config or mentions_config())
    return nlp


def fit(docs, nlp=None, steps=80, learn_rate=0.02):
    nlp = nlp or untrained()
    examples = examples_of(nlp, docs)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = learn_rate
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def listed(doc):
    """Start, end, label, head and kind."""
    return sorted(mention[:5] for mention in get_mentions(doc, "sc"))


def predicted(nlp, docs):
    return [listed(doc) for doc in nlp.pipe(doc.text for doc in docs)]
