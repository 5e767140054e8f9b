"""Annotated Docs from a line such as "[person the *aide of [place Paris ] ]"."""

import spacy
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import Apposition, Mention, set_appositions, set_mentions

VOCAB = spacy.blank("xx").vocab


def bracketed(line, key="sc", appositions=None):
    """`*` marks a head, and `[label:0.8` gives a confidence.

    Each apposition is a list of token bounds, with the HEAD first.
    """
    words, unclosed, mentions = [], [], []
    for word in line.split(" "):
        if word.startswith("["):
            label, _, confidence = word[1:].partition(":")
            confidence = float(confidence) if confidence else None
            unclosed.append(Mention(len(words), 0, label, confidence=confidence))
        elif word == "]":
            mentions.append(unclosed.pop()._replace(end=len(words)))
        else:
            if word.startswith("*"):
                unclosed[-1] = unclosed[-1]._replace(head=(len(words), len(words) + 1))
            words.append(word.removeprefix("*"))
    doc = Doc(VOCAB, words, [True] * (len(words) - 1) + [False])
    if key:
        set_mentions(doc, key, mentions)
    if appositions is not None:
        members = [[doc[start:end] for start, end in bounds] for bounds in appositions]
        set_appositions(doc, [Apposition(head, attrs) for head, *attrs in members])
    return doc


def compared(gold, predicted):
    return Example(bracketed(predicted), bracketed(gold))


span_sets = st.sets(
    st.sets(st.integers(0, 12), min_size=2, max_size=2).map(sorted).map(tuple), max_size=7
)
