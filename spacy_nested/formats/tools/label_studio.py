"""Label Studio's JSON export, and pre-annotations to import into it."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy_nested.errors import InputError
from spacy_nested.formats.files import located, read_json_objects
from spacy_nested.formats.record import Record, place
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools.regions import (
    Reading,
    Region,
    Relation,
    add_regions,
    choose_reading,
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


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Record]:
    for line, task in read_json_objects(path, encoding):
        with located(path, line):
            record = _record(task, path, line, tally)
        yield record


def _record(task: dict[str, Any], path: Path, line: int, tally: Tally) -> Record:
    if "data" not in task:
        raise InputError('a task has no "data"; export from Label Studio as JSON, not JSON-MIN')
    data = required(task, "data", dict)
    results = _results(task, tally, place(path, line))
    key = _text_key(data, results or [])
    name = identifier(data) or identifier(task)
    record = Record(required(data, key, str), name, fields=other_fields(data, key))
    record.path, record.line = path, line
    if (optional(task, "meta", dict) or {}).get(_HAS_APPOSITIONS) and results is not None:
        record.appositions = []
    if results is not None:
        regions, relations = _parse(results, record, tally)
        _, convert = choose_reading([(record.text, unchanged), _utf16(record.text)], regions)
        add_regions(record, [region.moved(convert) for region in regions], relations, tally)
    return record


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
    results: list[dict[str, Any]], record: Record, tally: Tally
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
            if quoted and "\\n" in quoted and "\\n" not in record.text:
                # The editor quotes a line break as a backslash and an "n".
                quoted = quoted.replace("\\n", "\n")
            labels = each(value, "labels", str)
            if not labels:
                tally.skip("mentions", "no label", record.example(*found))
            regions += [Region(str(result.get("id")), found, one, quoted, note) for one in labels]
        else:
            example = f"{quote(kind)} in {place(record.path, record.line)}"
            tally.skip("results", "not labels on text", example)
    return regions, relations


def _utf16(text: str) -> Reading:
    """Offsets as JavaScript counts them, where an emoji is two units."""
    wide = (index for index, character in enumerate(text) if character > "\uffff")
    first_units = [index + earlier for earlier, index in enumerate(wide)]
    return text, lambda offset: offset - bisect_left(first_units, offset - 1)


def write(records: Iterable[Record], path: Path, tally: Tally) -> None:
    tasks = ",\n".join(json.dumps(_task(record, tally), ensure_ascii=False) for record in records)
    path.write_bytes(f"[\n{tasks}\n]\n".encode())


def _task(record: Record, tally: Tally) -> dict[str, Any]:
    task: dict[str, Any] = {"data": present(id=record.id) | record.fields | {"text": record.text}}
    if record.appositions is not None:
        task["meta"] = {_HAS_APPOSITIONS: True}
        if record.mentions is None:
            tally.adjust(
                "documents", "only appositions, read back as no mentions", quote(record.id)
            )
    if record.mentions is not None or record.appositions is not None:
        regions, relations = to_regions(record)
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
