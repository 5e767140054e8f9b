"""What annotation tools hold: labelled regions, relations between them, and a note on each.

A mention is a region. An apposition is an `apposition` relation from its HEAD to each ATTR. What
the tools have no place for, such as a head or a confidence, travels as JSON in the note.
"""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from spacy_nested.errors import InputError
from spacy_nested.formats.checks import check_quote, matches_quote
from spacy_nested.formats.files import located
from spacy_nested.formats.json_objects import parse_json
from spacy_nested.formats.standoff import (
    DEFAULT_ATTR_KIND,
    CharBounds,
    Standoff,
    StandoffApposition,
    StandoffAttr,
    StandoffMention,
    place,
)
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.values import bounds, optional, present

PHRASE = "_phrase"
APPOSITION = "apposition"
# LitBank's relation, which does not say which phrase is the HEAD.
APPOS = "appos"
_NOTE_PREFIX = "spacy-nested "

# One way to understand a file's offsets: the text, and what each offset means in it.
OffsetScheme = tuple[str, Callable[[int], int]]


@dataclass(frozen=True, slots=True)
class Region:
    id: str
    bounds: CharBounds
    label: str
    quoted: str | None = None
    note: str = ""
    line: int | None = None

    def moved(self, convert: Callable[[int], int]) -> "Region":
        return replace(self, bounds=(convert(self.bounds[0]), convert(self.bounds[1])))


@dataclass(frozen=True, slots=True)
class Relation:
    label: str
    source: str
    target: str
    note: str = ""
    line: int | None = None


def unchanged(offset: int) -> int:
    return offset


def choose_scheme(schemes: list[OffsetScheme], regions: Collection[Region]) -> OffsetScheme:
    """The first reading under which the fewest regions differ from their quotes."""

    def mismatches(scheme: OffsetScheme) -> int:
        text, convert = scheme
        moved = (region.moved(convert) for region in regions)
        return sum(
            region.bounds[1] > len(text) or not matches_quote(text, region.bounds, region.quoted)
            for region in moved
        )

    return min(schemes, key=mismatches)


def add_regions(
    standoff: Standoff, regions: list[Region], relations: list[Relation], tally: Tally
) -> None:
    standoff.mentions = []
    for region in regions:
        with located(standoff.path, region.line or standoff.line):
            check_quote(standoff.text, region.bounds, region.quoted)
            if region.label != PHRASE:
                standoff.mentions.append(_mention(standoff, region, tally))
    by_id = {region.id: region.bounds for region in regions}
    groups: dict[tuple[CharBounds, int | None], list[tuple[CharBounds, dict[str, Any]]]] = {}
    for relation in relations:
        line = relation.line or standoff.line
        if relation.label.lower() not in (APPOS, APPOSITION):
            example = f"{quote(relation.label)} in {place(standoff.path, line)}"
            tally.skip("relations", "not appositions", example)
            continue
        with located(standoff.path, line):
            if missing := {relation.source, relation.target}.difference(by_id):
                raise InputError(f"no span has the id {quote(min(missing))}")
            source, target = by_id[relation.source], by_id[relation.target]
            standoff.appositions = []
            if relation.label.lower() == APPOS:
                standoff.apposed.append((source, target))
            else:
                note = _read_note(relation.note, standoff, line, tally)
                groups.setdefault((source, optional(note, "group", int)), []).append((target, note))
    if groups:
        with located(standoff.path, standoff.line):
            standoff.appositions = [_apposition(head, attrs) for (head, _), attrs in groups.items()]


def _mention(standoff: Standoff, region: Region, tally: Tally) -> StandoffMention:
    note = _read_note(region.note, standoff, region.line or standoff.line, tally)
    start, end = region.bounds
    head = bounds(stated) if (stated := optional(note, "head", dict)) else None
    if head and not start <= head[0] < head[1] <= end:
        # Whoever moved the mention in the tool could not move its head.
        tally.skip("heads", "outside the corrected mention", standoff.example(start, end))
        head = None
    return StandoffMention(
        start,
        end,
        region.label,
        head,
        optional(note, "kind", str),
        optional(note, "confidence", float),
        kb_id=optional(note, "kb_id", str) or "",
    )


def _apposition(
    head: CharBounds, attrs: list[tuple[CharBounds, dict[str, Any]]]
) -> StandoffApposition:
    first_note = attrs[0][1]
    return StandoffApposition(
        head,
        tuple(
            StandoffAttr(attr, optional(note, "kind", str) or DEFAULT_ATTR_KIND)
            for attr, note in attrs
        ),
        optional(first_note, "label", str) or "",
        optional(first_note, "confidence", float),
    )


def _read_note(note: str, standoff: Standoff, line: int | None, tally: Tally) -> dict[str, Any]:
    if note.startswith(_NOTE_PREFIX + "{"):
        return parse_json(note.removeprefix(_NOTE_PREFIX), str(standoff.path), line or 1)
    if note:
        tally.skip("notes", "not annotations", f"{quote(note)} in {place(standoff.path, line)}")
    return {}


def to_regions(standoff: Standoff) -> tuple[list[Region], list[Relation]]:
    regions: list[Region] = []
    ids: dict[CharBounds, str] = {}

    def add(found: CharBounds, label: str, note: str = "") -> str:
        name = f"T{len(regions) + 1}"
        regions.append(Region(name, found, label, standoff.text[slice(*found)], note))
        return ids.setdefault(found, name)

    for mention in standoff.mentions or ():
        if mention.label in (PHRASE, ""):
            raise InputError(f"the label {mention.label!r} cannot be written; use --label-map")
        head = mention.head and {"start": mention.head[0], "end": mention.head[1]}
        note = _note(
            head=head, kind=mention.kind, confidence=mention.confidence, kb_id=mention.kb_id
        )
        add((mention.start, mention.end), mention.label, note)
    relations = []
    heads: set[CharBounds] = set()
    for index, found in enumerate(standoff.appositions or ()):
        source = ids.get(found.head) or add(found.head, PHRASE)
        for attr, kind, *_ in found.attrs:
            note = _note(
                kind=None if kind == DEFAULT_ATTR_KIND else kind,
                label=found.label,
                confidence=found.confidence,
                group=index if found.head in heads else None,
            )
            relations.append(Relation(APPOSITION, source, ids.get(attr) or add(attr, PHRASE), note))
        heads.add(found.head)
    return regions, relations


def _note(**values: Any) -> str:
    stated = present(**values)
    return _NOTE_PREFIX + json.dumps(stated) if stated else ""
