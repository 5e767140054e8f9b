"""Entities, in one companion group.

Each is a marker row with the confidence as its `kb_id`, then its mentions as they were given, and,
if it has descriptions, a second marker and those. So filtering the mentions' group changes nothing.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from spacy_nested.annotations.groups import (
    ENTITIES_KEY,
    PREFIX,
    Bounds,
    GroupIndex,
    RealigningGroup,
    Row,
    TokenFinder,
    decode_confidence,
    encode_confidence,
    identify,
    index_group,
    is_aligned,
    to_span,
)
from spacy_nested.annotations.layers import Layer, move_row, place_row
from spacy_nested.annotations.mentions import get_name
from spacy_nested.english.name_matching import spell_name

_ENTITY_MARKER, _DESCRIPTIONS_MARKER = f"{PREFIX}entity", f"{PREFIX}descriptions"


class Naming(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    label: str


class Entity:
    """The mentions of one thing, in the order of the text, and what the text says that it is.

    A description is any Span. Its label is its kind: description, title, age or copula.
    """

    def __init__(
        self,
        mentions: Iterable[Span],
        descriptions: Iterable[Span] = (),
        confidence: float | None = None,
    ):
        mentions, descriptions = list(mentions), tuple(descriptions)
        spans = (*mentions, *descriptions)
        if not mentions or not all(isinstance(span, Span) and len(span) for span in spans):
            raise ValueError(
                "An entity takes a list of one or more Spans, none of them empty, "
                "as in Entity([doc[0:2], doc[7:8]])."
            )
        self.mentions = tuple(sorted(mentions, key=lambda span: (span.start, -span.end)))
        self.descriptions = descriptions
        self.confidence = confidence

    @property
    def name(self) -> str:
        """The fullest name, on one line, or "" if the entity is never named."""
        return self._naming().name

    @property
    def aliases(self) -> tuple[str, ...]:
        """Its other names, in the order of the text."""
        return self._naming().aliases

    @property
    def label_(self) -> str:
        """The commonest label of its named mentions, or else of all of them."""
        return self._naming().label

    def _naming(self) -> Naming:
        named = [
            (spell_name(name.text), span.label_)
            for span in self.mentions
            if (name := get_name(span)) is not None
        ]
        names = Counter(name for name, _ in named)
        fullest = max(names, key=lambda name: (name.count(" "), names[name], len(name)), default="")
        # Of equally common labels the first wins, and the fullest name is the best evidence.
        named.sort(key=lambda pair: pair[0] != fullest)
        labels = Counter([label for _, label in named] or [span.label_ for span in self.mentions])
        label = max(labels, key=labels.__getitem__, default="")
        return Naming(fullest, tuple(name for name in names if name != fullest), label)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and all(
            getattr(self, name) == getattr(other, name)
            for name in ("confidence", "mentions", "descriptions")
        )

    def __hash__(self) -> int:
        return hash(self.mentions[:1])

    def __repr__(self) -> str:
        return f"Entity({list(self.mentions)}, {list(self.descriptions)}, {self.confidence})"


@dataclass(eq=False, slots=True)
class EntityRows:
    confidence: float | None
    mentions: list[Row] = field(default_factory=list)
    descriptions: list[Row] = field(default_factory=list)
    naming: Naming | None = None


class StoredEntity(Entity):
    """Makes Spans only when asked, so `mention._.entity.name` costs the same in a long chain."""

    def __init__(self, doc: Doc, rows: EntityRows):
        self._doc, self._rows, self.confidence = doc, rows, rows.confidence

    @cached_property
    def mentions(self) -> tuple[Span, ...]:  # type: ignore[override]
        return self._spans(self._rows.mentions)

    @cached_property
    def descriptions(self) -> tuple[Span, ...]:  # type: ignore[override]
        return self._spans(self._rows.descriptions)

    def _spans(self, rows: list[Row]) -> tuple[Span, ...]:
        return tuple(span for row in rows if (span := to_span(self._doc, row)) is not None)

    def _naming(self) -> Naming:
        self._rows.naming = self._rows.naming or super()._naming()
        return self._rows.naming

    def _first_mention(self) -> Span | None:
        return next(filter(None, (to_span(self._doc, row) for row in self._rows.mentions)), None)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, StoredEntity) and self._rows is other._rows:
            return True
        return isinstance(other, Entity) and hash(self) == hash(other) and super().__eq__(other)

    def __hash__(self) -> int:
        return hash((self._first_mention(),))


class EntityIndex(GroupIndex):
    def __init__(self, group: SpanGroup):
        super().__init__(group)
        strings = group.doc.vocab.strings
        entity_marker, descriptions_marker = strings[_ENTITY_MARKER], strings[_DESCRIPTIONS_MARKER]
        self.entities: list[EntityRows] = []
        members: list[Row] = []
        for row in self.rows:
            if row.label == entity_marker:
                self.entities.append(EntityRows(decode_confidence(strings[row.kb_id])))
                members = self.entities[-1].mentions
            elif row.label == descriptions_marker:
                members = self.entities[-1].descriptions
            else:
                members.append(row)

    @cached_property
    def by_mention(self) -> dict[tuple, EntityRows]:
        """Keyed by a mention's whole identity, and also without its id, and without its label."""
        return {
            identify(row)[:length]: entity
            for entity in reversed(self.entities)
            for row in entity.mentions
            for length in (4, 3, 2)
        }


def has_entities(doc: Doc) -> bool:
    """Whether the Doc is annotated for coreference, even if it has no entities."""
    return ENTITIES_KEY in doc.spans


def set_entities(doc: Doc, entities: Iterable[Entity]) -> None:
    """They are kept in the order of their first mentions."""
    group = RealigningGroup(doc, name=ENTITIES_KEY)
    for entity in sorted(
        entities, key=lambda each: (each.mentions[0].start, -each.mentions[0].end)
    ):
        start, end = entity.mentions[0].start, entity.mentions[0].end
        confidence = encode_confidence(entity.confidence)
        rows = [Span(doc, start, end, _ENTITY_MARKER, None, None, confidence), *entity.mentions]
        if entity.descriptions:
            rows += [Span(doc, start, end, _DESCRIPTIONS_MARKER), *entity.descriptions]
        for row in rows:
            group.append(row)
    doc.spans[ENTITIES_KEY] = group


def get_entities(doc: Doc) -> list[Entity]:
    """The Doc's entities, less any mention that retokenizing has cut through."""
    stored = index_group(doc, ENTITIES_KEY, EntityIndex).entities if has_entities(doc) else []
    entities = (StoredEntity(doc, rows) for rows in stored)
    return [entity for entity in entities if entity._first_mention() is not None]


def get_entity(mention: Span) -> Entity | None:
    """The entity that has this mention. A span with no label is matched by its bounds alone."""
    doc = mention.doc
    if not has_entities(doc) or not is_aligned(doc, mention):
        return None
    by_mention, identity = index_group(doc, ENTITIES_KEY, EntityIndex).by_mention, identify(mention)
    rows = by_mention.get(identity) or by_mention.get(identity[: 3 if mention.label else 2])
    return None if rows is None else StoredEntity(doc, rows)


class Member(NamedTuple):
    """A mention or a description of an entity."""

    entity: EntityRows
    is_description: bool
    row: Row


class EntityLayer(Layer[Member]):
    def read(self, doc: Doc, tokens: TokenFinder) -> list[Member]:
        # Not the shared index, so that a Doc joined to itself has two sets of entities.
        return [
            Member(entity, is_description, row)
            for entity in EntityIndex(doc.spans[self.key]).entities
            for is_description, rows in ((False, entity.mentions), (True, entity.descriptions))
            for row in filter(None, map(tokens.align, rows))
        ]

    def write(self, doc: Doc, items: Sequence[Member]) -> None:
        members: dict[EntityRows, tuple[list[Span], list[Span]]] = {}
        for entity, is_description, row in items:
            members.setdefault(entity, ([], []))[is_description].append(place_row(doc, row))
        set_entities(
            doc, [Entity(*spans, rows.confidence) for rows, spans in members.items() if spans[0]]
        )

    def anchor(self, item: Member) -> Bounds:
        return item.row.start, item.row.end

    def move(self, item: Member, by: int) -> Member:
        return Member(item.entity, item.is_description, move_row(item.row, by))
