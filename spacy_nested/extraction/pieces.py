"""Running a pipeline on any text in linear time and bounded memory."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_nested.annotations.slicing import slice_many
from spacy_nested.errors import InputError
from spacy_nested.formats.files import unix_line_ends
from spacy_nested.formats.texts.stream import InputText
from spacy_nested.tokenizing import tokenize

PIECE_CHARS = 100_000
# Where to end a piece, best first: a paragraph, a sentence that ends a line, any sentence.
_BREAKS = (
    re.compile(r"\n[^\S\n]*\n"),
    re.compile(r"[.!?。！？][\"'”’)]*[^\S\n]*\n"),
    re.compile(r"[.!?][\"'”’)]*\s|[。！？]"),
)
_TOKEN_ATTRS = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID"]


def annotate_texts(nlp: Language, texts: Sequence[InputText]) -> Iterator[Doc]:
    """Like `nlp.pipe`, except that the pipeline sees a long text in pieces, and CRLF as LF.

    Each Doc has its whole text exactly as given, so offsets point into the original.
    """
    plain = [_make_plain_doc(nlp, text) for text in texts]
    short = nlp.pipe(doc for doc, content in plain if len(content) <= PIECE_CHARS)
    for text, (doc, content) in zip(texts, plain, strict=True):
        if len(content) > PIECE_CHARS:
            pieces = slice_many(doc, pairwise(_find_cuts(doc, content)))
            yield _join(nlp, map(nlp, pieces), text.text, content)
        elif content != text.text:
            yield _join(nlp, [next(short)], text.text, content)
        else:
            yield next(short)


def _make_plain_doc(nlp: Language, text: InputText) -> tuple[Doc, str]:
    if text.tokens is not None:
        return Doc(nlp.vocab, *text.tokens), text.text
    content = unix_line_ends(text.text)
    doc = tokenize(nlp, content)
    if len(doc) and doc[-1].idx + len(doc[-1].text_with_ws) != len(content):
        cause = f"spaCy's {nlp.lang} tokenizer changes this text, so no offset would be right"
        raise InputError(cause, str(text.id))
    return doc, content


def _find_cuts(doc: Doc, content: str) -> Iterator[int]:
    """The token that starts each piece, and lastly the number of tokens."""
    starts = doc.to_array("IDX").astype("int64")
    token = 0
    while token < len(doc):
        yield token
        limit = int(starts[token]) + PIECE_CHARS
        if limit >= len(content):
            break
        matches = (
            list(each.finditer(content, limit - PIECE_CHARS // 2, limit)) for each in _BREAKS
        )
        cut = next((found[-1].end() for found in matches if found), limit)
        token = int(starts.searchsorted(cut))
    yield len(doc)


def _join(nlp: Language, pieces: Iterable[Doc], text: str, content: str) -> Doc:
    """One Doc of `text`, from annotated pieces of `content`, which may lack its CRs.

    `Doc.from_docs` cannot change the words, and would hold every piece and its tensor at once.
    """
    crlfs = re.finditer("\r\n", text) if len(text) != len(content) else ()
    shortened = [match.start() - count for count, match in enumerate(crlfs)]
    words: list[str] = []
    spaces: list[bool] = []
    groups: dict[str, list[tuple[int, int, int, int, int]]] = {}
    arrays, attrs, offset = [], _TOKEN_ATTRS, 0
    for piece in pieces:
        for key, group in piece.spans.items():
            first = len(words)
            groups.setdefault(key, []).extend(
                (first + span.start, first + span.end, span.label, span.kb_id, span.id)
                for span in group
            )
        for token in piece:
            end = offset + len(token)
            low, high = (at + bisect_left(shortened, at) for at in (offset, end))
            words.append(text[low:high])
            spaces.append(bool(token.whitespace_))
            offset = end + spaces[-1]
        syntax = ["HEAD", "DEP"] if piece.has_annotation("DEP") else ["SENT_START"]
        attrs = _TOKEN_ATTRS + syntax
        arrays.append(piece.to_array(attrs))  # type: ignore[arg-type]
    doc = Doc(nlp.vocab, words, spaces).from_array(attrs, numpy.concatenate(arrays))  # type: ignore[arg-type]
    for key, rows in groups.items():
        doc.spans[key] = []
        for start, end, label, kb_id, span_id in rows:
            doc.spans[key].append(Span(doc, start, end, label, kb_id=kb_id, span_id=span_id))
    return doc
