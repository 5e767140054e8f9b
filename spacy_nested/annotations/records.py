"""The attributes of mentions, as pairs of rows in one companion group.

The first row copies the mention, with the confidence as its `kb_id`. The second has the kind as
its label, and covers the head if its `kb_id` is "head".
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from spacy.strings import StringStore
from spacy.tokens import Doc, Span, SpanGroup

from spacy_nested.annotations.groups import (
    ATTRIBUTES_KEY,
    DEFAULT_KEY,
    GroupIndex,
    Identity,
    Row,
    decode_confidence,
    encode_confidence,
    identify,
    index_group,
    is_aligned,
    is_companion,
    make_row,
    read_rows,
    row_values,
    to_span,
)

Bounds = tuple[int, int]


class Record(NamedTuple):
    head: Bounds | None = None
    kind: str | None = None
    confidence: float | None = None


NO_RECORD = Record()
Locate = Callable[[Row], Bounds | None]


def decode_records(rows: list[Row], strings: StringStore, locate: Locate) -> dict[Identity, Record]:
    """Two records of one mention that disagree give an empty one."""
    records: dict[Identity, Record] = {}
    for copy, details in zip(rows[::2], rows[1::2], strict=False):
        record = Record(
            locate(details) if details.kb_id else None,
            strings[details.label] or None,
            decode_confidence(strings[copy.kb_id]),
        )
        if records.setdefault(identify(copy), record) != record:
            records[identify(copy)] = NO_RECORD
    return records


def read_records(doc: Doc, locate: Locate) -> dict[Identity, Record]:
    """Every record at once, with no index left behind."""
    rows = read_rows(doc.spans[ATTRIBUTES_KEY]) if ATTRIBUTES_KEY in doc.spans else []
    return decode_records(rows, doc.vocab.strings, locate)


class RecordIndex(GroupIndex):
    def __init__(self, group: SpanGroup):
        super().__init__(group)
        self.strings = group.doc.vocab.strings
        self.positions: dict[Identity, list[int]] = defaultdict(list)
        self.by_start: dict[int, list[Row]] = defaultdict(list)
        for position in range(0, len(self.rows) - 1, 2):
            self.register(position)

    def register(self, position: int) -> None:
        copy = self.rows[position]
        self.positions[identify(copy)].append(position)
        self.by_start[copy.start_char].append(copy)

    def look_up(self, identity: Identity, locate: Locate) -> Record:
        rows = [row for at in self.positions.get(identity, ()) for row in self.rows[at : at + 2]]
        return decode_records(rows, self.strings, locate).get(identity, NO_RECORD)


def index_records(doc: Doc) -> RecordIndex | None:
    return index_group(doc, ATTRIBUTES_KEY, RecordIndex) if ATTRIBUTES_KEY in doc.spans else None


def encode_record(
    mention: Span, head: Bounds | None, kind: str | None, confidence: float | None
) -> tuple[Span, Span]:
    doc, start, end = mention.doc, mention.start, mention.end
    copy = Span(doc, start, end, mention.label, None, None, encode_confidence(confidence))
    copy.id = mention.id
    if head is None:
        return copy, Span(doc, start, end, kind or 0)
    return copy, Span(doc, head[0], head[1], kind or 0, None, None, "head")


def read_record(mention: Span) -> Record:
    """What is stored for a mention. A span whose tokens have moved has nothing."""
    doc = mention.doc
    index = index_records(doc)
    if index is None or not is_aligned(doc, mention):
        return NO_RECORD

    def locate(row: Row) -> Bounds | None:
        span = to_span(doc, row)
        return None if span is None else (span.start, span.end)

    return index.look_up(identify(mention), locate)


def write_record(mention: Span, record: Record) -> None:
    """Set one mention's record in constant time."""
    doc = mention.doc
    group = doc.spans.setdefault(ATTRIBUTES_KEY)
    index = index_group(doc, ATTRIBUTES_KEY, RecordIndex)
    pair = encode_record(mention, *record)
    rows = [make_row(row_values(span)) for span in pair]
    positions = index.positions.get(identify(mention), ())
    for position in positions:
        group[position], group[position + 1] = pair
        index.rows[position : position + 2] = rows
    if not positions:
        for span in pair:
            # `extend` reserves exactly two more places, so it copies the whole group each time.
            group.append(span)
        index.rows += rows
        index.register(len(group) - 2)


def take_foreign_records(doc: Doc, key: str) -> list[tuple[Span, Span]]:
    """Remove all records, and return those that should outlive `doc.spans[key]`."""
    if ATTRIBUTES_KEY not in doc.spans:
        return []
    own_ids = {doc.vocab.strings[key], *([0] if key == DEFAULT_KEY else [])}
    in_use = {
        identify(row)
        for name, group in doc.spans.items()
        if name != key and not is_companion(name)
        for row in read_rows(group)
    }
    rows = read_rows(doc.spans.pop(ATTRIBUTES_KEY))
    pairs = (
        (to_span(doc, copy), to_span(doc, details))
        for copy, details in zip(rows[::2], rows[1::2], strict=False)
        if copy.id not in own_ids or identify(copy) in in_use
    )
    return [(copy, details) for copy, details in pairs if copy and details]


def recorded_inside(mention: Span) -> list[Span]:
    """The recorded mentions within this one, which include any that were filtered out."""
    doc = mention.doc
    by_start = index_group(doc, ATTRIBUTES_KEY, RecordIndex).by_start
    spans = (
        to_span(doc, row)
        for token in mention
        for row in by_start.get(token.idx, ())
        if row.id == mention.id
        and row.end_char <= mention.end_char
        and (row.start_char, row.end_char) != (mention.start_char, mention.end_char)
    )
    return [span for span in spans if span is not None]
