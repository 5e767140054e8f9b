"""Cutting a Doc without losing its annotations, which `Span.as_doc` erases."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from spacy.tokens import Doc, Span

from spacy_nested.annotations.appositions import get_appositions, has_appositions, set_appositions
from spacy_nested.annotations.groups import is_companion, read_rows, to_span
from spacy_nested.annotations.mentions import Mention, get_near_misses, set_near_misses
from spacy_nested.annotations.records import Bounds, Record, read_record, write_record

Item = TypeVar("Item")


class Placed(Generic[Item]):
    """Items with token bounds, from which those of one slice are found without a full scan."""

    def __init__(self, items: Iterable[tuple[int, int, Item]]):
        self.items = sorted(
            ((start, order, end, item) for order, (start, end, item) in enumerate(items)),
            key=lambda placed: placed[0],
        )

    def within(self, start: int, end: int) -> list[Item]:
        """The items that fit, in their first order."""
        low, high = (bisect_left(self.items, at, key=lambda item: item[0]) for at in (start, end))
        near = sorted(self.items[low:high], key=lambda placed: placed[1])
        return [item for _, _, item_end, item in near if item_end <= end]


def slice_doc(doc: Doc, start: int, end: int) -> Doc:
    """Like `doc[start:end].as_doc()`, with the span groups, attributes and appositions that fit."""
    return next(slice_many(doc, [(start, end)]))


def slice_many(doc: Doc, bounds: Iterable[Bounds]) -> Iterator[Doc]:
    """`slice_doc` for each (start, end), reading the whole Doc only once."""
    keys = [key for key in doc.spans if not is_companion(key)]
    groups = {key: _place_group(doc, key) for key in keys}
    near_misses = {
        key: Placed((miss.start, miss.end, miss) for miss in get_near_misses(doc, key))
        for key in keys
    }
    pairs = [
        (min(attr.start, each.head.start), max(attr.end, each.head.end), (number, at))
        for number, each in enumerate(get_appositions(doc))
        for at, attr in enumerate(each.attrs)
    ]
    appositions, placed_pairs = get_appositions(doc), Placed(pairs)
    array_head = doc._get_array_attrs()
    array = doc.to_array(list(array_head))
    for start, end in bounds:
        # `as_doc` rewires the arcs of the array that it is given.
        saved = array[start:end].copy()
        piece = doc[start:end].as_doc(array_head=array_head, array=array)  # type: ignore[call-arg]
        array[start:end] = saved
        for key in keys:
            piece.spans[key] = [
                _move(span, piece, start) for span in groups[key].within(start, end)
            ]
            misses = near_misses[key].within(start, end)
            set_near_misses(piece, key, [_shift_mention(miss, start) for miss in misses])
        if has_appositions(doc):
            fitting: dict[int, list[int]] = {}
            for number, at in placed_pairs.within(start, end):
                fitting.setdefault(number, []).append(at)
            moved = [
                replace(
                    appositions[number],
                    head=_move(appositions[number].head, piece, start),
                    attrs=tuple(_move(appositions[number].attrs[at], piece, start) for at in kept),
                    kinds=tuple(appositions[number].kinds[at] for at in kept),
                )
                for number, kept in fitting.items()
            ]
            set_appositions(piece, moved)
        yield piece


def _place_group(doc: Doc, key: str) -> Placed[Span]:
    spans = (to_span(doc, row) for row in read_rows(doc.spans[key]))
    return Placed((span.start, span.end, span) for span in spans if span is not None)


def _move(span: Span, piece: Doc, offset: int) -> Span:
    """The same span, with its attributes, in a slice that begins at `offset`."""
    start, end = span.start - offset, span.end - offset
    moved = Span(piece, start, end, span.label, kb_id=span.kb_id, span_id=span.id)
    if (record := read_record(span)) != Record():
        write_record(moved, record._replace(head=_shift(record.head, offset)))
    return moved


def _shift(bounds: Bounds | None, offset: int) -> Bounds | None:
    return None if bounds is None else (bounds[0] - offset, bounds[1] - offset)


def _shift_mention(mention: Mention, offset: int) -> Mention:
    start, end = mention.start - offset, mention.end - offset
    return mention._replace(start=start, end=end, head=_shift(mention.head, offset))
