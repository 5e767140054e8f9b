"""doccano's JSON Lines: `label` triples, or `entities` and `relations`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_nested.errors import InputError
from spacy_nested.formats.files import located
from spacy_nested.formats.json_objects import read_json_objects
from spacy_nested.formats.standoff import Standoff
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools.regions import Region, Relation, add_regions
from spacy_nested.formats.values import bounds, each, identifier, optional, other_fields, required

SPAN_KEYS = ("entities", "label", "labels")


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Standoff]:
    for line, item in read_json_objects(path, encoding, tally):
        with located(path, line):
            text_key = "data" if "data" in item and "text" not in item else "text"
            key = next((key for key in SPAN_KEYS if item.get(key) is not None), None)
            fields = other_fields(item, text_key, key or "", "relations")
            standoff = Standoff(required(item, text_key, str), identifier(item), fields=fields)
            standoff.path, standoff.line = path, line
            if key:
                regions = [_region(span) for span in required(item, key, list)]
                relations = [_relation(link) for link in each(item, "relations", dict)]
                add_regions(standoff, regions, relations, tally)
        yield standoff


def _region(span: Any) -> Region:
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start_offset", "end_offset", "label"), span, strict=True))
    if not isinstance(span, dict):
        raise InputError(f"a span should be [start, end, label], not {quote(span)}")
    found = bounds(span, "start_offset", "end_offset")
    return Region(identifier(span) or "", found, required(span, "label", str))


def _relation(link: dict[str, Any]) -> Relation:
    label = optional(link, "type", str) or ""
    return Relation(label, str(link.get("from_id")), str(link.get("to_id")))
