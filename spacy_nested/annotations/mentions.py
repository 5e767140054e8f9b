"""Reading and writing mentions, a group at a time or a span at a time."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from spacy.attrs import IDX
from spacy.tokens import Doc, Span, SpanGroup

from spacy_nested.annotations.groups import (
    ATTRIBUTES_KEY,
    DEFAULT_KEY,
    NEAR_MISSES_KEY,
    TokenFinder,
    identify,
    read_rows,
)
from spacy_nested.annotations.records import (
    NO_RECORD,
    Bounds,
    Record,
    encode_record,
    read_record,
    read_records,
    recorded_inside,
    take_foreign_records,
    write_record,
)
from spacy_nested.english.names import find_name

KINDS = ("name", "nominal", "pronoun", "other")


class Mention(NamedTuple):
    """A mention as plain values, in token offsets. `name` is derived, and never stored."""

    start: int
    end: int
    label: str
    head: Bounds | None = None
    kind: str | None = None
    confidence: float | None = None
    name: Bounds | None = None
    kb_id: str = ""


def set_mentions(
    doc: Doc, key: str, mentions: Iterable[Mention], near_misses: Iterable[Mention] = ()
) -> None:
    """Replace `doc.spans[key]`, ordered by start and then longer first."""
    foreign = take_foreign_records(doc, key)
    # A Span does not know its group, so its id tells it from an equal span of another group.
    needs_id = key != DEFAULT_KEY or any(not copy.id for copy, _ in foreign)
    span_id = doc.vocab.strings.add(key) if needs_id else 0
    ordered = sorted(mentions, key=lambda mention: (mention.start, -mention.end))
    # A group copies each Span, so appending to one leaves the garbage collector nothing to scan.
    spans, rows = SpanGroup(doc, name=key), SpanGroup(doc, name=ATTRIBUTES_KEY)
    for start, end, label, head, kind, confidence, _, kb_id in ordered:
        span = Span(doc, start, end, label, None, None, kb_id or 0, span_id)
        spans.append(span)
        if head is not None or kind is not None or confidence is not None:
            for row in encode_record(span, head, kind, confidence):
                rows.append(row)
    if foreign:
        written = set(map(identify, spans))
        rows.extend([row for pair in foreign if identify(pair[0]) not in written for row in pair])
    doc.spans[key] = spans
    if rows:
        doc.spans[ATTRIBUTES_KEY] = rows
    set_near_misses(doc, key, near_misses)


def get_mentions(doc: Doc, key: str, *, names: bool = True) -> list[Mention]:
    """The mentions of any span group, in its order. Leaving out `names` saves time."""
    if key not in doc.spans:
        return []
    tokens, strings = TokenFinder(doc), doc.vocab.strings
    records = read_records(doc, tokens.find)
    mentions = []
    for row in read_rows(doc.spans[key]):
        if (bounds := tokens.find(row)) is None:
            continue
        record = records.get(identify(row), NO_RECORD)
        name = None
        if names and record.kind == "name":
            span = _find_name(Span(doc, *bounds, row.label, span_id=row.id), record)
            name = None if span is None else (span.start, span.end)
        label, kb_id = strings[row.label], strings[row.kb_id]
        head, kind, confidence = record
        mentions.append(Mention(*bounds, label, head, kind, confidence, name, kb_id))
    return mentions


def set_near_misses(doc: Doc, key: str, near_misses: Iterable[Mention]) -> None:
    # They outnumber the mentions and few are ever read, so they are plain values in `attrs`.
    stored = dict(doc.spans.pop(NEAR_MISSES_KEY).attrs) if NEAR_MISSES_KEY in doc.spans else {}
    stored.pop(key, None)
    if rows := [near_miss[:6] for near_miss in near_misses]:
        stored[key] = {"tokens": _checksum_tokens(doc), "rows": rows}
    if stored:
        doc.spans[NEAR_MISSES_KEY] = SpanGroup(doc, name=NEAR_MISSES_KEY, attrs=stored)


def get_near_misses(doc: Doc, key: str) -> list[Mention]:
    """Scored spans that are not in `doc.spans[key]`. Retokenizing and `from_docs` lose them."""
    stored = doc.spans[NEAR_MISSES_KEY].attrs.get(key) if NEAR_MISSES_KEY in doc.spans else None
    if stored is None or stored["tokens"] != _checksum_tokens(doc):
        return []
    return [
        Mention(start, end, label, head and tuple(head), kind, confidence)
        for start, end, label, head, kind, confidence in stored["rows"]
    ]


def _checksum_tokens(doc: Doc) -> int:
    return zlib.crc32(doc.to_array(IDX).astype("<u8").tobytes())


def get_head(mention: Span) -> Span | None:
    head = read_record(mention).head
    return None if head is None else mention.doc[head[0] : head[1]]


def get_kind(mention: Span) -> str | None:
    return read_record(mention).kind


def get_confidence(mention: Span) -> float | None:
    return read_record(mention).confidence


def get_name(mention: Span) -> Span | None:
    """The bare proper name, or None unless the mention's kind is "name"."""
    return _find_name(mention, read_record(mention))


def _find_name(mention: Span, record: Record) -> Span | None:
    if record.kind != "name":
        return None
    return find_name(mention, record.head, recorded_inside(mention))


def set_head(mention: Span, head: Span | None) -> None:
    if head is not None and not (
        isinstance(head, Span)
        and head.doc is mention.doc
        and mention.start <= head.start < head.end <= mention.end
    ):
        raise ValueError(
            f"The head of {mention.text!r} must be a Span inside it, such as doc[i : i + 1], "
            f"or None. Got the {type(head).__name__} {str(head)!r}."
        )
    bounds = None if head is None else (head.start, head.end)
    write_record(mention, read_record(mention)._replace(head=bounds))


def set_kind(mention: Span, kind: str | None) -> None:
    if kind is not None and kind not in KINDS:
        raise ValueError(f"A mention's kind is one of {', '.join(KINDS)} or None, not {kind!r}.")
    write_record(mention, read_record(mention)._replace(kind=kind))
