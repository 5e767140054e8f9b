"""Storing entities, in two companion groups.

Under `ENTITIES_KEY`, each is a marker row with the confidence as its `kb_id`, then its mentions as
they were given, and, if it has descriptions, a second marker and those. So filtering the mentions'
group changes nothing.

`LINKS_KEY` holds a copy of each mention whose link has a confidence, with that as its `kb_id`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from spacy_nested.annotations.entity import Entity, Naming
from spacy_nested.annotations.extensions import add_extension
from spacy_nested.annotations.groups import (
    PREFIX,
    Bounds,
    CharBounds,
    Identity,
    Row,
    TokenFinder,
    char_bounds,
    decode_confidence,
    encode_confidence,
    holds,
    identify,
    is_aligned,
    move_row,
    place_row,
    rows_under,
    to_span,
)
from spacy_nested.annotations.indexes import GroupIndex, index_group
from spacy_nested.annotations.layers import Layer, add_layer
from spacy_nested.annotations.mentions import get_head, get_name
from spacy_nested.annotations.writing import set_group
from spacy_nested.english.names import find_name

ENTITIES_KEY = f"{PREFIX}entities.v1"
LINKS_KEY = f"{PREFIX}links.v1"
_ENTITY_MARKER, _DESCRIPTIONS_MARKER = f"{PREFIX}entity", f"{PREFIX}descriptions"


@dataclass(eq=False, slots=True)
class EntityRows:
    confidence: float | None
    # The confidences of all the Doc's links.
    links: dict[Identity, float | None]
    mentions: list[Row] = field(default_factory=list)
    descriptions: list[Row] = field(default_factory=list)
    naming: Naming | None = None


class StoredEntity(Entity):
    """Makes Spans only when asked, so `mention._.entity.name` is quick however many it has."""

    def __init__(self, doc: Doc, rows: EntityRows):
        self._doc, self._rows, self.confidence = doc, rows, rows.confidence

    @cached_property
    def mentions(self) -> tuple[Span, ...]:  # type: ignore[override]
        return self._spans(self._rows.mentions)

    @cached_property
    def descriptions(self) -> tuple[Span, ...]:  # type: ignore[override]
        return self._spans(self._rows.descriptions)

    @cached_property
    def link_confidences(self) -> tuple[float | None, ...]:  # type: ignore[override]
        return tuple(self._rows.links.get(identify(span)) for span in self.mentions)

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


def _read_entities(doc: Doc, rows: Iterable[Row]) -> list[EntityRows]:
    strings = doc.vocab.strings
    entity_marker, descriptions_marker = strings[_ENTITY_MARKER], strings[_DESCRIPTIONS_MARKER]
    links = {
        identify(row): decode_confidence(strings[row.kb_id]) for row in rows_under(doc, LINKS_KEY)
    }
    entities: list[EntityRows] = []
    members: list[Row] = []
    for row in rows:
        if row.label == entity_marker:
            entities.append(EntityRows(decode_confidence(strings[row.kb_id]), links))
            members = entities[-1].mentions
        elif row.label == descriptions_marker:
            members = entities[-1].descriptions
        else:
            members.append(row)
    return entities


class Link(NamedTuple):
    entity: EntityRows
    mention: Row


class EntityIndex(GroupIndex):
    holds_names = True

    def __init__(self, group: SpanGroup):
        super().__init__(group)
        self.entities = _read_entities(group.doc, self.rows)

    def find(self, span: Span) -> Link | None:
        identity = identify(span)
        if link := self.by_mention.get(identity) or self.by_mention.get(identity[:3]):
            return link
        characters = char_bounds(span)
        if _is_ent(span):
            return self.by_mention.get(characters) or self._find_ent(span)
        link = None if span.label else self.by_mention.get(characters)
        return link or self.by_name.get(characters)

    def _find_ent(self, ent: Span) -> Link | None:
        """An entity of spaCy's may hold an article or a title beside the name, or be a date."""
        link = self.by_name.get(char_bounds(ent))
        if link is None and (name := find_name(ent)):
            link = self.by_name.get(char_bounds(name))
        headed = filter(None, (self.by_head.get(token.idx) for token in ent))
        return link or next((each for each in headed if holds(each.mention, ent)), None)

    @cached_property
    def by_mention(self) -> dict[tuple, Link]:
        """Keyed by a mention's whole identity, and also without its id, and without its label."""
        links: dict[tuple, Link] = {}
        for link in self._links():
            identity = identify(link.mention)
            links[identity] = links[identity[:3]] = links[identity[:2]] = link
        return links

    @cached_property
    def by_name(self) -> dict[CharBounds, Link]:
        """Keyed by the characters of a mention's bare name."""
        return {char_bounds(name): link for name, link in self._inside(get_name)}

    @cached_property
    def by_head(self) -> dict[int, Link]:
        """Keyed by the first character of a mention's head."""
        return {head.start_char: link for head, link in self._inside(get_head)}

    def _inside(self, get_part: Callable[[Span], Span | None]) -> Iterator[tuple[Span, Link]]:
        for link in self._links():
            mention = to_span(self.group.doc, link.mention)
            if mention and (part := get_part(mention)):
                yield part, link

    def _links(self) -> Iterator[Link]:
        """Last entity first, so that in a dict the first entity wins."""
        return (Link(entity, row) for entity in reversed(self.entities) for row in entity.mentions)


def _is_ent(span: Span) -> bool:
    """Whether the span is one of `doc.ents`, without reading them all."""
    marks = [token.ent_iob_ for token in span.doc[span.start : span.end + 1]]
    is_whole = marks[: len(span)] == ["B", *"I" * (len(span) - 1)] and marks[len(span) :] != ["I"]
    return is_whole and span[0].ent_type == span.label


def has_entities(doc: Doc) -> bool:
    """Whether the Doc is annotated for coreference, even if it has no entities."""
    return ENTITIES_KEY in doc.spans


def remove_entities(doc: Doc) -> None:
    """Make the Doc one that is not annotated for coreference."""
    doc.spans.pop(ENTITIES_KEY, None)
    doc.spans.pop(LINKS_KEY, None)


def set_entities(doc: Doc, entities: Iterable[Entity]) -> None:
    """They are kept in the order of their first mentions."""
    rows: list[Span] = []
    links: list[Span] = []
    for entity in sorted(
        entities, key=lambda each: (each.mentions[0].start, -each.mentions[0].end)
    ):
        start, end = entity.mentions[0].start, entity.mentions[0].end
        confidence = encode_confidence(entity.confidence)
        rows += [Span(doc, start, end, _ENTITY_MARKER, None, None, confidence), *entity.mentions]
        if entity.descriptions:
            rows += [Span(doc, start, end, _DESCRIPTIONS_MARKER), *entity.descriptions]
        links += (
            Span(
                doc, span.start, span.end, span.label, None, None, encode_confidence(link), span.id
            )
            for span, link in zip(entity.mentions, entity.link_confidences, strict=True)
            if link is not None
        )
    set_group(doc, ENTITIES_KEY, rows)
    if links:
        set_group(doc, LINKS_KEY, links)
    else:
        doc.spans.pop(LINKS_KEY, None)


def get_entities(doc: Doc) -> list[Entity]:
    """The Doc's entities, less any mention that retokenizing has cut through."""
    stored = index_group(doc, ENTITIES_KEY, EntityIndex).entities if has_entities(doc) else []
    entities = (StoredEntity(doc, rows) for rows in stored)
    return [entity for entity in entities if entity._first_mention() is not None]


def get_entity(mention: Span) -> Entity | None:
    """The entity that has this mention, or a mention with this bare name.

    A span with no label, or one of `doc.ents`, matches a mention whatever that one's label.
    """
    link = _find_link(mention)
    return None if link is None else StoredEntity(mention.doc, link.entity)


def identify_entities(doc: Doc, mentions: Sequence[Span]) -> list[object | None]:
    """What `get_entity` finds for each of these aligned spans, as a key that is quick to hash."""
    if not has_entities(doc):
        return [None] * len(mentions)
    links = map(index_group(doc, ENTITIES_KEY, EntityIndex).find, mentions)
    return [link and link.entity for link in links]


def get_link_confidence(mention: Span) -> float | None:
    """The chance that the mention belongs to `get_entity(mention)`, or None if none is stored."""
    link = _find_link(mention)
    return None if link is None else link.entity.links.get(identify(link.mention))


def _find_link(span: Span) -> Link | None:
    if not has_entities(span.doc) or not is_aligned(span.doc, span):
        return None
    return index_group(span.doc, ENTITIES_KEY, EntityIndex).find(span)


class Member(NamedTuple):
    """A mention or a description. Those of one entity share the object `entity`."""

    entity: object
    confidence: float | None
    is_description: bool
    link_confidence: float | None
    row: Row


class EntityLayer(Layer[Member]):
    keeps_mentions = True

    def read(self, doc: Doc, tokens: TokenFinder) -> list[Member]:
        members = []
        for entity in _read_entities(doc, rows_under(doc, self.key)):
            shared = object(), entity.confidence
            for row in filter(None, map(tokens.align, entity.mentions)):
                members.append(Member(*shared, False, entity.links.get(identify(row)), row))
            for row in filter(None, map(tokens.align, entity.descriptions)):
                members.append(Member(*shared, True, None, row))
        return members

    def write(self, doc: Doc, items: Sequence[Member]) -> None:
        entities = []
        for (_, confidence), group in groupby(items, attrgetter("entity", "confidence")):
            members = list(group)
            if mentions := [each for each in members if not each.is_description]:
                spans = [place_row(doc, each.row) for each in mentions]
                descriptions = [place_row(doc, each.row) for each in members if each.is_description]
                links = [each.link_confidence for each in mentions]
                entities.append(Entity(spans, descriptions, confidence, links))
        set_entities(doc, entities)

    def anchor(self, item: Member) -> Bounds:
        return item.row.start, item.row.end

    def move(self, item: Member, by: int) -> Member:
        return Member(*item[:4], move_row(item.row, by))


add_layer(EntityLayer(ENTITIES_KEY))
add_extension(Doc, "entities", get_entities, set_entities)
add_extension(Span, "entity", get_entity)
add_extension(Span, "link_confidence", get_link_confidence)
