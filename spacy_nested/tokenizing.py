"""Tokenizing any text in linear time."""

import re
from itertools import pairwise

import numpy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_LONG_RUN = re.compile(r"(?<!\S)\S{500,}")
_RUN_PART = re.compile(r"\S{1,50}(?<=\W)(?=\w)|\S{1,50}")


def tokenize(nlp: Language, text: str) -> Doc:
    """Like `nlp.make_doc`, but a run of 500 or more characters with no white space is cut up.

    spaCy's tokenizer takes quadratic time over such a run: minutes for 30,000 emoji.
    """
    runs = _LONG_RUN.finditer(text) if isinstance(nlp.tokenizer, Tokenizer) else ()
    cuts = [part.end() for run in runs for part in list(_RUN_PART.finditer(text, *run.span()))[:-1]]
    if not cuts:
        return nlp.tokenizer(text)
    words, spaces, norms = [], [], []
    for start, end in pairwise([0, *cuts, len(text)]):
        for token in nlp.tokenizer(text[start:end]):
            words.append(token.text)
            spaces.append(bool(token.whitespace_))
            norms.append(token.norm)
    column = numpy.array(norms, dtype="uint64")
    return Doc(nlp.vocab, words, spaces).from_array(["NORM"], column)  # type: ignore[arg-type]
