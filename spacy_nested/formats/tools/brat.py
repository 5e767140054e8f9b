"""brat standoff: a `.txt` and an `.ann` for each document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote as escape
from urllib.parse import unquote as unescape

from spacy_nested.errors import InputError
from spacy_nested.formats.files import (
    BOM,
    decode,
    partner,
    read_bytes,
    read_lines,
    read_text,
    unix_line_ends,
)
from spacy_nested.formats.record import Bounds, Record, place
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools.regions import (
    APPOS,
    APPOSITION,
    Reading,
    Region,
    Relation,
    add_regions,
    choose_reading,
    to_regions,
    unchanged,
)

_OFFSETS = r"[0-9]{1,18} +[0-9]{1,18}"
_SPAN = re.compile(rf"(T\S*+)\s++(\S++)\s++({_OFFSETS}(?: *; *{_OFFSETS})*+)(?:\s(.*))?")
_RELATION = re.compile(r"(R\S*+)\s++(\S++)\s++[^\s:]++:(\S++)\s++[^\s:]++:(\S++)")
_NOTE = re.compile(r"#\S*+\s++AnnotatorNotes\s++(\S++)\s++(.*)")
_OTHERS = {
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "E": "events",
    "*": "relations",
    "#": "notes",
}
_DECLARED = re.compile(rf"^({APPOS}|{APPOSITION})\s+Arg1", re.IGNORECASE | re.MULTILINE)
_UNSAFE_IN_LABEL = re.compile(r"[\s%]")
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%]|^\.')
_LINE = re.compile(r"[^\r\n]+")
_CONFIGURATION = "annotation.conf"
_MAX_NAME_BYTES = 200


@dataclass(slots=True)
class _Standoff:
    regions: dict[str, Region] = field(default_factory=dict)
    gaps: dict[str, list[Bounds]] = field(default_factory=dict)
    relations: list[tuple[str, Relation]] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Record]:
    text_path = partner(path, ".ann", ".txt")
    raw = decode(read_bytes(text_path), encoding, text_path)
    standoff = _parse(path, encoding, tally)
    whole = [region for region in standoff.regions.values() if not standoff.gaps[region.id]]
    text, convert = choose_reading(_readings(raw), whole or standoff.regions.values())
    regions, discontinuous = [], set()
    for name, region in standoff.regions.items():
        # brat also cuts a span into fragments at each line break.
        if any(a > b or text[convert(a) : convert(b)].strip() for a, b in standoff.gaps[name]):
            example = f"{quote(region.quoted)} in {place(path, region.line)}"
            tally.skip("mentions", "discontinuous", example)
            discontinuous.add(name)
        else:
            regions.append(replace(region.moved(convert), note=standoff.notes.get(name, "")))
    relations = []
    for name, relation in standoff.relations:
        if discontinuous.isdisjoint({relation.source, relation.target}):
            relations.append(replace(relation, note=standoff.notes.get(name, "")))
        else:
            tally.skip("relations", "on a discontinuous span", place(path, relation.line))
    record = Record(text, unescape(path.stem), path=path)
    configuration = path.with_name(_CONFIGURATION)
    if configuration.is_file() and _DECLARED.search(read_text(configuration, encoding)):
        record.appositions = []
    add_regions(record, regions, relations, tally)
    yield record


def _readings(raw: str) -> list[Reading]:
    """Git and editors change line ends and add byte order marks after the offsets are written."""
    text = raw.removeprefix(BOM)
    unix = unix_line_ends(text)
    readings: list[Reading] = [(text, unchanged)]
    if text != raw:
        # The mark stays in the text only where a span quotes it.
        readings += [(text, lambda offset: max(offset - 1, 0)), (raw, unchanged)]
    others = [other for other in (unix, unix.replace("\n", "\r\n")) if other != text]
    return readings + [(other, unchanged) for other in others]


def _parse(path: Path, encoding: str, tally: Tally) -> _Standoff:
    standoff = _Standoff()
    for number, padded in read_lines(path, encoding):
        line = padded.strip()
        if match := _SPAN.fullmatch(line):
            name, label, offsets, quoted = match.groups()
            if name in standoff.regions:
                raise InputError(f"the id {quote(name)} is used twice", path, number)
            edges = list(map(int, offsets.replace(";", " ").split()))
            whole = (edges[0], edges[-1])
            standoff.regions[name] = Region(name, whole, unescape(label), quoted, line=number)
            standoff.gaps[name] = list(pairwise(edges))[1::2]
        elif match := _RELATION.fullmatch(line):
            name, label, source, target = match.groups()
            standoff.relations.append((name, Relation(label, source, target, line=number)))
        elif (match := _NOTE.fullmatch(line)) and match[1] not in standoff.notes:
            standoff.notes[match[1]] = match[2]
        elif line[:1] in _OTHERS:
            example = f"{quote(line)} in {place(path, number)}"
            tally.skip(_OTHERS[line[0]], "not mentions or appositions", example)
        elif line:
            cause = f"expected a brat line such as 'T1<tab>PER 0 5<tab>Marie', found {quote(line)}"
            raise InputError(cause, path, number)
    return standoff


def write(records: Iterable[Record], folder: Path, tally: Tally) -> None:
    folder.mkdir()
    labels: set[str] = set()
    names: set[str] = set()
    has_appositions = False
    for number, record in enumerate(records, 1):
        name = _file_name(record, number, names, tally)
        if record.mentions is None:
            tally.adjust("documents", "unannotated, which brat reads as no mentions", name)
        if record.fields.keys() - {"id"}:
            tally.skip("documents' fields", "brat has no place for them", name)
        regions, relations = to_regions(record)
        regions = [replace(r, label=_escape(r.label, _UNSAFE_IN_LABEL)) for r in regions]
        labels.update(region.label for region in regions)
        has_appositions |= record.appositions is not None
        (folder / f"{name}.txt").write_bytes(record.text.encode())
        (folder / f"{name}.ann").write_bytes("".join(_lines(regions, relations)).encode())
    sections = [
        "[entities]",
        *sorted(labels),
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        *([f"{APPOSITION}\tArg1:<ENTITY>, Arg2:<ENTITY>"] if has_appositions else []),
        "[events]",
        "[attributes]",
    ]
    (folder / _CONFIGURATION).write_bytes("".join(f"{line}\n" for line in sections).encode())


def _escape(text: str, unsafe: re.Pattern[str]) -> str:
    return unsafe.sub(lambda match: escape(match[0], safe="").replace(".", "%2E"), text)


def _file_name(record: Record, number: int, taken: set[str], tally: Tally) -> str:
    name = wanted = _escape(record.id or "", _UNSAFE_IN_NAME)
    # Some file systems ignore case.
    if not name or name.lower() in taken or len(name.encode()) > _MAX_NAME_BYTES:
        name = f"document-{number:06}"
    while name.lower() in taken:
        name += "_"
    if wanted and name != wanted:
        tally.adjust("documents", "renamed, as the id is repeated or too long", quote(record.id))
    taken.add(name.lower())
    return name


def _lines(regions: list[Region], relations: list[Relation]) -> Iterator[str]:
    notes = {}
    for region in regions:
        start = region.bounds[0]
        parts = list(_LINE.finditer(region.quoted or ""))
        offsets = ";".join(f"{start + part.start()} {start + part.end()}" for part in parts)
        yield f"{region.id}\t{region.label} {offsets}\t{' '.join(part[0] for part in parts)}\n"
        notes[region.id] = region.note
    for number, relation in enumerate(relations, 1):
        yield f"R{number}\t{relation.label} Arg1:{relation.source} Arg2:{relation.target}\t\n"
        notes[f"R{number}"] = relation.note
    for number, (name, note) in enumerate(notes.items(), 1):
        if note:
            yield f"#{number}\tAnnotatorNotes {name}\t{note}\n"
