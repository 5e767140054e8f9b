"""Cutting a Doc without losing its annotations, which `Span.as_doc` erases."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

import numpy
from spacy.attrs import ENT_IOB, HEAD, ORTH, SPACY
from spacy.tokens import Doc, Span

from spacy_nested.annotations.appositions import (
    Apposition,
    get_appositions,
    has_appositions,
    set_appositions,
)
from spacy_nested.annotations.groups import (
    ATTRIBUTES_KEY,
    Row,
    TokenFinder,
    is_companion,
    read_rows,
)
from spacy_nested.annotations.mentions import Mention, get_near_misses, set_near_misses
from spacy_nested.annotations.records import Bounds

Item = TypeVar("Item")
INSIDE_ENTITY = 1


class Placed(Generic[Item]):
    """Items with token bounds, from which those of one slice are found without a full scan."""

    def __init__(self, items: Iterable[tuple[int, int, Item]]):
        self.items = list(items)
        self.starts = sorted((start, order) for order, (start, _, _) in enumerate(self.items))

    def within(self, start: int, end: int) -> list[Item]:
        """The items that fit, in their first order."""
        near = self.starts[bisect_left(self.starts, (start,)) : bisect_left(self.starts, (end,))]
        items = (self.items[order] for order in sorted(order for _, order in near))
        return [item for _, item_end, item in items if item_end <= end]


def slice_doc(doc: Doc, start: int, end: int) -> Doc:
    """Like `doc[start:end].as_doc()`, with the span groups, attributes and appositions that fit."""
    return next(slice_many(doc, [(start, end)]))


def slice_many(doc: Doc, bounds: Iterable[Bounds]) -> Iterator[Doc]:
    """`slice_doc` for each (start, end), reading the whole Doc only once."""
    groups = {
        key: _place_rows(doc, key, 2 if key == ATTRIBUTES_KEY else 1)
        for key in doc.spans
        if key == ATTRIBUTES_KEY or not is_companion(key)
    }
    near_misses = {
        key: Placed((miss.start, miss.end, miss) for miss in get_near_misses(doc, key))
        for key in groups
    }
    appositions = Placed((each.head.start, each.head.end, each) for each in get_appositions(doc))
    columns = list(Doc._get_array_attrs())
    tokens = doc.to_array(columns)
    for start, end in bounds:
        piece = _slice_tokens(doc[start:end], columns, tokens)
        for key, placed in groups.items():
            fitting = placed.within(start, end)
            piece.spans[key] = [_move(row, piece, start) for rows in fitting for row in rows]
            if misses := near_misses[key].within(start, end):
                set_near_misses(piece, key, [_move_mention(miss, start) for miss in misses])
        if has_appositions(doc):
            set_appositions(piece, _move_appositions(appositions.within(start, end), piece, start))
        yield piece


def _slice_tokens(span: Span, columns: list, tokens: Any) -> Doc:
    rows = tokens[span.start : span.end]
    heads = rows[:, columns.index(HEAD)].astype("int64") + numpy.arange(len(rows))
    edges = tokens[span.start : span.end + 1 : len(span) or 1, columns.index(ENT_IOB)]
    if ((heads < 0) | (heads >= len(rows))).any() or INSIDE_ENTITY in edges:
        # This mends cut arcs and entities, but reads the whole Doc to do so.
        return span.as_doc()
    words, spaces = (rows[:, columns.index(column)].tolist() for column in (ORTH, SPACY))
    return Doc(span.doc.vocab, words=words, spaces=spaces).from_array(columns, rows)


def _place_rows(doc: Doc, key: str, together: int) -> Placed[list[Row]]:
    """A group's rows, in runs of `together` that lie within the first of each run."""
    tokens, rows = TokenFinder(doc), read_rows(doc.spans[key])
    placed = []
    for at in range(0, len(rows), together):
        run = [
            Row(row.id, row.kb_id, row.label, *bounds, row.start_char, row.end_char)
            for row in rows[at : at + together]
            if (bounds := tokens.find(row))
        ]
        if len(run) == together:
            placed.append((run[0].start, run[0].end, run))
    return Placed(placed)


def _move(span: Span | Row, piece: Doc, offset: int) -> Span:
    start, end = span.start - offset, span.end - offset
    return Span(piece, start, end, span.label, kb_id=span.kb_id, span_id=span.id)


def _move_mention(mention: Mention, offset: int) -> Mention:
    head = mention.head and (mention.head[0] - offset, mention.head[1] - offset)
    return mention._replace(start=mention.start - offset, end=mention.end - offset, head=head)


def _move_appositions(
    appositions: Iterable[Apposition], piece: Doc, offset: int
) -> Iterator[Apposition]:
    for each in appositions:
        fitting = [
            (_move(attr, piece, offset), kind)
            for attr, kind in zip(each.attrs, each.kinds, strict=True)
            if offset <= attr.start and attr.end <= offset + len(piece)
        ]
        if fitting:
            attrs, kinds = zip(*fitting, strict=True)
            head = _move(each.head, piece, offset)
            yield Apposition(head, attrs, kinds, each.label_, each.confidence)
