"""Companion span groups: their names, and reading any group by character offsets.

Span groups are the one store that a default DocBin, pickling and `Doc.from_docs` all keep.
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import srsly
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup

DEFAULT_KEY = "sc"
PREFIX = "spacy_nested."
ATTRIBUTES_KEY = f"{PREFIX}attributes.v1"
SUBSPANS_KEY = f"{PREFIX}subspans.v1"
NEAR_MISSES_KEY = f"{PREFIX}near_misses.v1"
APPOSITIONS_KEY = f"{PREFIX}appositions.v1"
ROLES_KEY = f"{PREFIX}roles.v1"
ENTITIES_KEY = f"{PREFIX}entities.v1"
ANNOTATED_LABELS_KEY = f"{PREFIX}annotated_labels.v1"

# A start and an exclusive end.
Bounds = tuple[int, int]
# All that tells one mention from another: start_char, end_char, label and id.
Identity = tuple[int, int, int, int]
# A span to be written: its start, end, label, kb_id and id.
RowValues = tuple[int, int, str, str, int]
IndexT = TypeVar("IndexT", bound="GroupIndex")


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


class RealigningGroup(SpanGroup):
    """A group that notices when tokens were merged or split, and then realigns its Doc.

    spaCy leaves span groups pointing at the old tokens, so that even reading one can raise E035.
    """

    def __init__(self, doc: Doc, **settings: Any):
        self.n_tokens = len(doc)
        super().__init__(doc, **settings)

    def _follow_tokens(self) -> None:
        doc = self._doc_ref()  # type: ignore[attr-defined]
        if doc is not None and len(doc) != self.n_tokens:
            # Realigning needs every layer, and they all need this module.
            from spacy_nested.annotations.slicing import realign

            self.n_tokens = len(doc)
            realign(doc)

    def __len__(self) -> int:
        self._follow_tokens()
        return super().__len__()

    def __iter__(self) -> Iterator[Span]:
        return map(super().__getitem__, range(len(self)))

    def __getitem__(self, position: int) -> Span:
        self._follow_tokens()
        return super().__getitem__(position)

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        self._follow_tokens()
        copy = super().copy(doc)
        return RealigningGroup(copy.doc, name=copy.name, attrs=copy.attrs, spans=copy)


def set_group(doc: Doc, key: str, spans: Iterable[Span]) -> SpanGroup:
    group = doc.spans[key] = RealigningGroup(doc, name=key, spans=list(spans))
    return group


class GroupWriter:
    """Sets a Doc's groups from plain values, several times as fast as making a Span of each."""

    def __init__(self, doc: Doc):
        self.doc = doc
        self.starts, self.lengths = doc.to_array([IDX, LENGTH]).T.tolist()

    def write(self, key: str, rows: Iterable[RowValues], more: Iterable[Span] = ()) -> SpanGroup:
        doc, starts, lengths = self.doc, self.starts, self.lengths
        group, add_string = RealigningGroup(doc, name=key), doc.vocab.strings.add
        # A group copies what it is given, so one Span can be moved to each place in turn.
        span: Any = Span(doc, 0, 0)
        for start, end, label, kb_id, span_id in rows:
            if not (0 <= start < end <= len(starts) and isinstance(label, str)):
                # spaCy places an empty span, refuses one outside the Doc, and takes a label's hash.
                group.append(Span(doc, start, end, label, kb_id=kb_id or 0, span_id=span_id))
                continue
            span.start, span.end, span.id = start, end, span_id
            span.start_char, span.end_char = starts[start], starts[end - 1] + lengths[end - 1]
            span.label, span.kb_id = add_string(label), add_string(kb_id) if kb_id else 0
            group.append(span)
        for span in more:
            group.append(span)
        doc.spans[key] = group
        return group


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


class TokenFinder:
    """Token offsets for many rows at once, without making a Span of each."""

    def __init__(self, doc: Doc):
        starts = doc.to_array(IDX)
        self.starts = dict(zip(starts.tolist(), count()))
        self.ends = dict(zip((starts + doc.to_array(LENGTH)).tolist(), count(1)))

    def find(self, row: Row) -> Bounds | None:
        start, end = self.starts.get(row.start_char), self.ends.get(row.end_char)
        return None if start is None or end is None or start >= end else (start, end)

    def align(self, row: Row) -> Row | None:
        """The row with the tokens that now hold its characters."""
        bounds = self.find(row)
        return bounds and make_row((*row[:3], *bounds, *row[5:]))


def encode_confidence(confidence: float | None) -> str:
    # Four decimals let these strings add at most 10,001 entries to the StringStore.
    return "" if confidence is None else f"{confidence:.4f}"


def decode_confidence(text: str) -> float | None:
    return float(text) if text else None


class GroupIndex:
    """A look-up table over one span group. It holds no Span, which would keep the Doc alive."""

    def __init__(self, group: SpanGroup):
        self.group = group
        self.rows = read_rows(group)


_indexes: WeakKeyDictionary[Doc, dict[str, Any]] = WeakKeyDictionary()


def index_group(
    doc: Doc, key: str, build: Callable[[SpanGroup], IndexT], *, refresh: bool = False
) -> IndexT:
    """The index of `doc.spans[key]`, built again once the group is replaced or resized."""
    group = doc.spans[key]
    indexes = _indexes.setdefault(doc, {})
    index = indexes.get(key)
    if refresh or index is None or index.group is not group or len(index.rows) != len(group):
        index = indexes[key] = build(group)
    return index


def forget_index(doc: Doc, key: str) -> None:
    _indexes.get(doc, {}).pop(key, None)
