"""Reading span groups as rows of plain values, which are found again by their characters.

Our annotations are stored in *companion groups*: span groups whose keys start with `PREFIX`. Span
groups are the one store that a default DocBin, pickling and `Doc.from_docs` all keep.
"""

import struct
import sys
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import srsly
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup

DEFAULT_KEY = "sc"
PREFIX = "spacy_nested."

# A start and an exclusive end, in tokens and in characters.
Bounds = tuple[int, int]
CharBounds = tuple[int, int]
# All that tells one mention from another: start_char, end_char, label and id.
Identity = tuple[int, int, int, int]


class Row(NamedTuple):
    """A member of a span group, with its fields in the order that spaCy saves them."""

    id: int
    kb_id: int
    label: int
    start: int
    end: int
    start_char: int
    end_char: int


row_values = attrgetter(*Row._fields)
# `Row._make` without its Python frame.
make_row: Callable[[tuple], Row] = partial(tuple.__new__, Row)
identify: Callable[[Span | Row], Identity] = attrgetter("start_char", "end_char", "label", "id")
char_bounds: Callable[[Span | Row], CharBounds] = attrgetter("start_char", "end_char")


def holds(outer: Span | Row, inner: Span | Row) -> bool:
    return outer.start_char <= inner.start_char and inner.end_char <= outer.end_char


def is_companion(key: str) -> bool:
    """Whether `doc.spans[key]` is our own storage, as opposed to a group of mentions."""
    return key.startswith(PREFIX)


def read_rows(group: SpanGroup) -> list[Row]:
    try:
        return list(map(make_row, map(row_values, group)))
    except IndexError:
        # Merging tokens leaves spans past the last one. Their saved form is slower, but readable.
        packed = b"".join(srsly.msgpack_loads(group.to_bytes())["spans"])
        return list(map(make_row, struct.iter_unpack(">QQQllll", packed)))


def rows_under(doc: Doc, key: str) -> list[Row]:
    return read_rows(doc.spans[key]) if key in doc.spans else []


def is_aligned(doc: Doc, span: Span | Row) -> bool:
    """Whether the token offsets still cover the characters, which retokenizing can undo."""
    if not span.start < span.end <= len(doc):
        return False
    last = doc[span.end - 1]
    return doc[span.start].idx == span.start_char and last.idx + len(last) == span.end_char


def to_span(doc: Doc, row: Row) -> Span | None:
    """The span on the row's characters, or None if they are not whole tokens any more."""
    if is_aligned(doc, row):
        return Span(doc, row.start, row.end, row.label, kb_id=row.kb_id, span_id=row.id)
    return doc.char_span(row.start_char, row.end_char, row.label, row.kb_id, span_id=row.id)


def place_row(doc: Doc, row: Row) -> Span:
    """The span on the row's tokens, whatever its characters say."""
    return Span(doc, row.start, row.end, row.label, None, None, row.kb_id, row.id)


def place_if_inside(doc: Doc, row: Row | None) -> Span | None:
    return place_row(doc, row) if row and row.start >= 0 and row.end <= len(doc) else None


def move_row(row: Row, by: int) -> Row:
    """Only the token offsets move, since `place_row` reads no others."""
    return make_row((*row[:3], row.start + by, row.end + by, *row[5:]))


def clip_row(doc: Doc, row: Row) -> Row:
    """The part of a moved row that lies inside the Doc."""
    return row._replace(start=max(row.start, 0), end=min(row.end, len(doc)))


class TokenFinder:
    """Token offsets for many rows at once, without making a Span of each."""

    def __init__(self, doc: Doc):
        starts = doc.to_array(IDX)
        # No row has the offsets that close these lists, so any search may end there.
        self.starts = [*starts.tolist(), sys.maxsize]
        self.ends = [*(starts + doc.to_array(LENGTH)).tolist(), sys.maxsize]

    def find(self, row: Row) -> Bounds | None:
        first, last = bisect_left(self.starts, row.start_char), bisect_left(self.ends, row.end_char)
        is_whole = self.starts[first] == row.start_char and self.ends[last] == row.end_char
        return (first, last + 1) if is_whole and first <= last else None

    def align(self, row: Row) -> Row | None:
        """The row with the tokens that now hold its characters."""
        bounds = self.find(row)
        return bounds and make_row((*row[:3], *bounds, *row[5:]))


def encode_confidence(confidence: float | None) -> str:
    # Four decimals let these strings add at most 10,001 entries to the StringStore.
    return "" if confidence is None else f"{confidence:.4f}"


def decode_confidence(text: str) -> float | None:
    return float(text) if text else None
