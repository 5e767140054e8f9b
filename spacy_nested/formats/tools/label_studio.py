"""Label Studio's JSON export, and pre-annotations to import into it."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy_nested.errors import InputError
from spacy_nested.formats.files import located
from spacy_nested.formats.json_objects import read_json_objects
from spacy_nested.formats.standoff import Standoff, place
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools.regions import (
    OffsetScheme,
    Region,
    Relation,
    add_regions,
    choose_scheme,
    to_regions,
    unchanged,
)
from spacy_nested.formats.values import (
    bounds,
    each,
    identifier,
    optional,
    other_fields,
    present,
    required,
)

_MODEL_VERSION = "spacy-nested"
_HAS_APPOSITIONS = "has_appositions"


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Standoff]:
    for line, task in read_json_objects(path, encoding, tally):
        with located(path, line):
            standoff = _standoff(task, path, line, tally)
        yield standoff


def _standoff(task: dict[str, Any], path: Path, line: int, tally: Tally) -> Standoff:
    if "data" not in task:
        raise InputError('a task has no "data"; export from Label Studio as JSON, not JSON-MIN')
    data = required(task, "data", dict)
    results = _results(task, tally, place(path, line))
    key = _text_key(data, results or [])
    name = identifier(data) or identifier(task)
    standoff = Standoff(required(data, key, str), name, fields=other_fields(data, key))
    standoff.path, standoff.line = path, line
    if (optional(task, "meta", dict) or {}).get(_HAS_APPOSITIONS) and results is not None:
        standoff.appositions = []
    if results is not None:
        regions, relations = _parse(results, standoff, tally)
        _, convert = choose_scheme([(standoff.text, unchanged), _utf16(standoff.text)], regions)
        add_regions(standoff, [region.moved(convert) for region in regions], relations, tally)
    return standoff


def _results(task: dict[str, Any], tally: Tally, where: str) -> list[dict[str, Any]] | None:
    annotations = each(task, "annotations", dict) or each(task, "completions", dict)
    done = [one for one in annotations if not one.get("was_cancelled")]
    predictions = optional(task, "predictions", list) or []
    if "annotations" not in task:
        # Only a file that `write` made, and Label Studio has not seen, is read for its predictions.
        ours = [
            p
            for p in predictions
            if isinstance(p, dict) and p.get("model_version") == _MODEL_VERSION
        ]
        if ours:
            return each(ours[-1], "result", dict)
    for what, reason, count in (
        ("annotations", "cancelled", len(annotations) - len(done)),
        ("annotations", "the task has a later one, or a ground truth", len(done[1:])),
        ("predictions", "not submitted by an annotator", len(predictions)),
    ):
        if count:
            tally.skip(what, reason, where, count)
    chosen = [one for one in done if one.get("ground_truth")] or done
    return each(chosen[-1], "result", dict) if chosen else None


def _text_key(data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    strings = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    targets = {optional(r, "to_name", str) for r in results if r.get("type") == "labels"}
    if len(targets) > 1:
        raise InputError(f"a task has labels on several texts: {quote(sorted(map(str, targets)))}")
    for key in (*targets, "text"):
        if key in strings:
            return str(key)
    if len(strings) != 1:
        raise InputError(f'cannot tell which of {quote(list(data))} is the text; name it "text"')
    return strings[0]


def _parse(
    results: list[dict[str, Any]], standoff: Standoff, tally: Tally
) -> tuple[list[Region], list[Relation]]:
    regions, relations = [], []
    for result in results:
        kind = optional(result, "type", str) or "labels"
        notes = each(optional(result, "meta", dict) or {}, "text", str)
        note = notes[0] if notes else ""
        if kind == "relation":
            ends = [str(result.get(key)) for key in ("from_id", "to_id")]
            source, target = reversed(ends) if result.get("direction") == "left" else ends
            labels = each(result, "labels", str) or [""]
            relations += [Relation(label, source, target, note) for label in labels]
        elif kind == "labels":
            value = required(result, "value", dict)
            found, quoted = bounds(value), optional(value, "text", str)
            if quoted and "\\n" in quoted and "\\n" not in standoff.text:
                # The editor quotes a line break as a backslash and an "n".
                quoted = quoted.replace("\\n", "\n")
            labels = each(value, "labels", str)
            if not labels:
                tally.skip("mentions", "no label", standoff.example(*found))
            regions += [Region(str(result.get("id")), found, one, quoted, note) for one in labels]
        else:
            example = f"{quote(kind)} in {place(standoff.path, standoff.line)}"
            tally.skip("results", "not labels on text", example)
    return regions, relations


def _utf16(text: str) -> OffsetScheme:
    """Offsets as JavaScript counts them, where an emoji is two units."""
    wide = (index for index, character in enumerate(text) if character > "\uffff")
    first_units = [index + earlier for earlier, index in enumerate(wide)]
    return text, lambda offset: offset - bisect_left(first_units, offset - 1)


def write(standoffs: Iterable[Standoff], path: Path, tally: Tally) -> None:
    tasks = ",\n".join(
        json.dumps(_task(standoff, tally), ensure_ascii=False) for standoff in standoffs
    )
    path.write_bytes(f"[\n{tasks}\n]\n".encode())


def _task(standoff: Standoff, tally: Tally) -> dict[str, Any]:
    task: dict[str, Any] = {
        "data": present(id=standoff.id) | standoff.fields | {"text": standoff.text}
    }
    if standoff.appositions is not None:
        task["meta"] = {_HAS_APPOSITIONS: True}
        if standoff.mentions is None:
            tally.adjust(
                "documents", "only appositions, read back as no mentions", quote(standoff.id)
            )
    if standoff.mentions is not None or standoff.appositions is not None:
        regions, relations = to_regions(standoff)
        results = [*map(_region_json, regions), *map(_relation_json, relations)]
        task["predictions"] = [{"model_version": _MODEL_VERSION, "result": results}]
    return task


def _region_json(region: Region) -> dict[str, Any]:
    start, end = region.bounds
    return {
        "id": region.id,
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": start, "end": end, "text": region.quoted, "labels": [region.label]},
    } | _meta(region.note)


def _relation_json(relation: Relation) -> dict[str, Any]:
    return {
        "type": "relation",
        "from_id": relation.source,
        "to_id": relation.target,
        "direction": "right",
        "labels": [relation.label],
    } | _meta(relation.note)


def _meta(note: str) -> dict[str, Any]:
    return {"meta": {"text": [note]}} if note else {}
