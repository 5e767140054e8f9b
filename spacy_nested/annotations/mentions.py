"""Reading and writing mentions, a group at a time or a span at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

import numpy
from spacy.tokens import Doc, Span

from spacy_nested.annotations.attributes import (
    NO_ATTRIBUTES,
    NO_SUBSPANS,
    PAIRED_KEYS,
    encode_attributes,
    encode_subspans,
    read_all,
    read_attributes,
    read_pairs,
    read_subspans,
    recorded_inside,
    write_attributes,
    write_subspans,
)
from spacy_nested.annotations.extensions import add_extension
from spacy_nested.annotations.groups import (
    DEFAULT_KEY,
    Bounds,
    Row,
    TokenFinder,
    identify,
    is_companion,
    move_row,
    place_row,
    read_rows,
    rows_under,
    to_span,
)
from spacy_nested.annotations.indexes import forget_names
from spacy_nested.annotations.layers import Layer, add_layer_to_each_group, find_referring_keys
from spacy_nested.annotations.near_misses import set_near_misses
from spacy_nested.annotations.values import KINDS, Mention
from spacy_nested.annotations.writing import GroupWriter, RowValues, set_group
from spacy_nested.english.names import find_name

# A group's member, and its entry in the group's `attrs["scores"]`.
ScoredRow = tuple[Row, float | None]


def set_mentions(
    doc: Doc, key: str, mentions: Iterable[Mention], near_misses: Iterable[Mention] = ()
) -> None:
    """Replace `doc.spans[key]`, ordered by start and then longer first."""
    outliving, has_unmarked = _take_outliving_pairs(doc, key)
    # A Span does not know its group, so its id tells it from an equal span of another group.
    group_id = doc.vocab.strings.add(key) if key != DEFAULT_KEY or has_unmarked else 0
    ordered = sorted(mentions, key=lambda mention: (mention.start, -mention.end))
    twin_ids = _twin_ids(doc, key, ordered)
    spans: list[RowValues] = []
    attributes: list[RowValues] = []
    subspans: list[RowValues] = []
    for mention in ordered:
        start, end, label, head, kind, confidence, name, kb_id, parts = mention
        span_id = twin_ids.get((start, end, label, *parts), group_id) if parts else group_id
        spans.append((start, end, label, kb_id, span_id))
        if head is not None or kind is not None or confidence is not None:
            attributes += encode_attributes(mention, span_id)
        if name or parts:
            subspans += chain.from_iterable(encode_subspans(mention, span_id))
    writer = GroupWriter(doc)
    group = writer.write(key, spans)
    written = set(map(identify, group)) if any(outliving) else set()
    for companion, rows, pairs in zip(PAIRED_KEYS, (attributes, subspans), outliving, strict=True):
        kept = [row for pair in pairs if identify(pair[0]) not in written for row in pair]
        if rows or kept:
            writer.write(companion, rows, kept)
    forget_names(doc)
    set_near_misses(doc, key, near_misses)


def _twin_ids(doc: Doc, key: str, mentions: Sequence[Mention]) -> dict[tuple, int]:
    """An id for each discontinuous mention that has the bounds and the label of another."""
    broken = [(*mention[:3], *mention.parts) for mention in mentions if mention.parts]
    if not broken:
        return {}
    counts, seen = Counter[tuple](mention[:3] for mention in mentions), Counter[tuple]()
    ids = {}
    for twin in broken:
        if counts[twin[:3]] > 1:
            seen[twin[:3]] += 1
            ids[twin] = doc.vocab.strings.add(f"{key}#{seen[twin[:3]]}")
    return ids


def _take_outliving_pairs(doc: Doc, key: str) -> tuple[list[list[tuple[Span, Span]]], bool]:
    """Remove all attributes, and return those that should outlive `doc.spans[key]`.

    Also tells whether any of them belongs to another group's span that has no id.
    """
    if doc.spans.data.keys().isdisjoint(PAIRED_KEYS):
        return [[] for _ in PAIRED_KEYS], False
    strings = doc.vocab.strings
    in_other_groups = {
        identify(row)
        for name, group in doc.spans.items()
        if name != key and not is_companion(name)
        for row in read_rows(group)
    }
    in_use = in_other_groups.union(
        identify(row) for name in find_referring_keys(doc) for row in read_rows(doc.spans[name])
    )

    def is_own(row: Row) -> bool:
        if row.id not in strings:  # type: ignore[operator]
            return False
        return key in (strings[row.id] or DEFAULT_KEY, strings[row.id].rpartition("#")[0])

    outliving, has_unmarked = [], False
    for name in PAIRED_KEYS:
        rows = [
            row for row in read_pairs(doc, name) if identify(row[0]) in in_use or not is_own(row[0])
        ]
        has_unmarked |= any(not copy.id and identify(copy) in in_other_groups for copy, _ in rows)
        pairs = ((to_span(doc, copy), to_span(doc, details)) for copy, details in rows)
        outliving.append([(copy, details) for copy, details in pairs if copy and details])
        doc.spans.pop(name, None)
    return outliving, has_unmarked


def get_mentions(doc: Doc, key: str, *, names: bool = True) -> list[Mention]:
    """The mentions of any span group, in its order.

    With `names`, the English rules find a name that is not stored, which takes time.
    """
    if key not in doc.spans:
        return []
    tokens, strings = TokenFinder(doc), doc.vocab.strings
    attributes, subspans = (read_all(doc, companion) for companion in PAIRED_KEYS)
    mentions = []
    for row in read_rows(doc.spans[key]):
        if (bounds := tokens.find(row)) is None:
            continue
        identity = identify(row)
        head, kind, confidence = attributes.get(identity, NO_ATTRIBUTES)
        name, parts = subspans.get(identity, NO_SUBSPANS)
        if names and name is None and kind == "name":
            name = _bounds(_name_by_rule(Span(doc, *bounds, row.label, span_id=row.id), head))
        label, kb_id = strings[row.label], strings[row.kb_id]
        mentions.append(Mention(*bounds, label, head, kind, confidence, name, kb_id, parts))
    return mentions


def get_mention_spans(doc: Doc, key: str, mentions: Sequence[Mention]) -> list[Span]:
    """The group's own Span for each of those that `get_mentions` gave, so that it keeps its id."""
    with suppress(IndexError):
        spans = list(doc.spans.get(key, ()))
        if [(span.start, span.end) for span in spans] == [each[:2] for each in mentions]:
            return spans
    # Retokenizing has moved some, or cut through them.
    return [span for row in rows_under(doc, key) if (span := to_span(doc, row)) is not None]


def get_head(mention: Span) -> Span | None:
    head = read_attributes(mention).head
    return None if head is None else mention.doc[head[0] : head[1]]


def get_kind(mention: Span) -> str | None:
    return read_attributes(mention).kind


def get_confidence(mention: Span) -> float | None:
    return read_attributes(mention).confidence


def get_name(mention: Span) -> Span | None:
    """The bare proper name: the stored one, or else by rule if the mention's kind is "name"."""
    if name := read_subspans(mention).name:
        return mention.doc[name[0] : name[1]]
    head, kind, _ = read_attributes(mention)
    return _name_by_rule(mention, head) if kind == "name" else None


def _name_by_rule(mention: Span, head: Bounds | None) -> Span | None:
    return find_name(mention, head, recorded_inside(mention))


def get_parts(mention: Span) -> tuple[Span, ...]:
    """The unbroken runs of tokens that make up the mention: one, unless it is discontinuous."""
    parts = read_subspans(mention).parts
    return tuple(mention.doc[start:end] for start, end in parts) if parts else (mention,)


def set_head(mention: Span, head: Span | None) -> None:
    _check_inside(mention, head, "head")
    write_attributes(mention, read_attributes(mention)._replace(head=_bounds(head)))


def set_kind(mention: Span, kind: str | None) -> None:
    """Any kind but "name" also removes a stored name."""
    if kind is not None and kind not in KINDS:
        raise ValueError(f"A mention's kind is one of {', '.join(KINDS)} or None, not {kind!r}.")
    write_attributes(mention, read_attributes(mention)._replace(kind=kind))
    if kind != "name":
        write_subspans(mention, read_subspans(mention)._replace(name=None))


def set_name(mention: Span, name: Span | None) -> None:
    """A name also makes the kind "name". None removes the name, and that kind with it."""
    _check_inside(mention, name, "name")
    write_subspans(mention, read_subspans(mention)._replace(name=_bounds(name)))
    attributes = read_attributes(mention)
    if (name is None) == (attributes.kind == "name"):
        write_attributes(mention, attributes._replace(kind=None if name is None else "name"))


def set_parts(mention: Span, parts: Iterable[Span] | None) -> None:
    given = [mention] if parts is None else list(parts)
    for part in given:
        _check_inside(mention, part, "part")
    bounds = sorted((part.start, part.end) for part in given)
    if (
        not bounds
        or (bounds[0][0], bounds[-1][1]) != (mention.start, mention.end)
        or any(left[1] > right[0] for left, right in pairwise(bounds))
    ):
        raise ValueError(
            f"The parts of {mention.text!r} must hold its first token and its last, and must not "
            f"overlap. Got {[part.text for part in given]}."
        )
    write_subspans(mention, read_subspans(mention)._replace(parts=tuple(bounds)))


def _check_inside(mention: Span, span: Span | None, what: str) -> None:
    if span is not None and not (
        isinstance(span, Span)
        and span.doc is mention.doc
        and mention.start <= span.start < span.end <= mention.end
    ):
        raise ValueError(
            f"The {what} of {mention.text!r} must be a Span inside it, such as doc[i : i + 1]. "
            f"Got the {type(span).__name__} {str(span)!r}."
        )


def _bounds(span: Span | None) -> Bounds | None:
    return None if span is None else (span.start, span.end)


class SpanLayer(Layer[ScoredRow]):
    """Any group of spans, with the scores that we and `spancat` put in its `attrs`."""

    def read(self, doc: Doc, tokens: TokenFinder) -> list[ScoredRow]:
        group = doc.spans[self.key]
        scores: Any = group.attrs.get("scores")
        if numpy.shape(scores) != (len(group),):
            scores = [None] * len(group)
        scored = zip(map(tokens.align, read_rows(group)), scores, strict=True)
        return [(row, score) for row, score in scored if row]

    def write(self, doc: Doc, items: Sequence[ScoredRow]) -> None:
        group = set_group(doc, self.key, (place_row(doc, row) for row, _ in items))
        if None not in (scores := [score for _, score in items]):
            group.attrs["scores"] = numpy.array(scores, dtype="float32")

    def anchor(self, item: ScoredRow) -> Bounds:
        return item[0].start, item[0].end

    def move(self, item: ScoredRow, by: int) -> ScoredRow:
        return move_row(item[0], by), item[1]


add_layer_to_each_group(SpanLayer)
add_extension(Span, "head", get_head, set_head)
add_extension(Span, "kind", get_kind, set_kind)
add_extension(Span, "confidence", get_confidence)
add_extension(Span, "name", get_name, set_name)
add_extension(Span, "parts", get_parts, set_parts)
