"""A pipeline whose answers are known exactly, and the Curie sentence with gold annotations."""

import spacy
from spacy.tokens import Doc

from spacy_nested.annotations import Apposition, Mention, set_appositions, set_mentions

PHRASES = {"Ada": "PER", "Leeds": "LOC", "mayor of Leeds": "PER"}


def make_rules():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "sc"})
    ruler.add_patterns([{"pattern": text, "label": label} for text, label in PHRASES.items()])
    return nlp


def make_curie():
    text = "It rained . Irène Curie , 38 , the daughter of Marie Curie , left . So did we ."
    words = text.split()
    spaces = [after not in ",." for after in [*words[1:], "."]]
    starts = [index in (0, 3, 16) for index in range(len(words))]
    doc = Doc(spacy.blank("en").vocab, words, spaces, sent_starts=starts)
    mentions = [
        Mention(3, 5, "person", (3, 5), "name", 0.99),
        Mention(8, 13, "person", (9, 10), "nominal", 0.75),
        Mention(11, 13, "person", (11, 13), "name", 0.5),
    ]
    set_mentions(doc, "sc", mentions)
    head, description, _ = doc.spans["sc"]
    attrs, kinds = [doc[6:7], description], ["age", "description"]
    set_appositions(doc, [Apposition(head, attrs, kinds, "person", 0.9)])
    return doc
