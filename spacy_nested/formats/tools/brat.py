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
from spacy_nested.formats.standoff import CharBounds, Standoff, place
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools.regions import (
    APPOS,
    APPOSITION,
    OffsetScheme,
    Region,
    Relation,
    add_regions,
    choose_scheme,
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
class _AnnFile:
    regions: dict[str, Region] = field(default_factory=dict)
    gaps: dict[str, list[CharBounds]] = field(default_factory=dict)
    relations: list[tuple[str, Relation]] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Standoff]:
    text_path = partner(path, ".ann", ".txt")
    raw = decode(read_bytes(text_path), encoding, text_path)
    ann = _parse(path, encoding, tally)
    whole = [region for region in ann.regions.values() if not ann.gaps[region.id]]
    text, convert = choose_scheme(_offset_schemes(raw), whole or ann.regions.values())
    regions, discontinuous = [], set()
    for name, region in ann.regions.items():
        # brat also cuts a span into fragments at each line break.
        if any(a > b or text[convert(a) : convert(b)].strip() for a, b in ann.gaps[name]):
            example = f"{quote(region.quoted)} in {place(path, region.line)}"
            tally.skip("mentions", "discontinuous", example)
            discontinuous.add(name)
        else:
            regions.append(replace(region.moved(convert), note=ann.notes.get(name, "")))
    relations = []
    for name, relation in ann.relations:
        if discontinuous.isdisjoint({relation.source, relation.target}):
            relations.append(replace(relation, note=ann.notes.get(name, "")))
        else:
            tally.skip("relations", "on a discontinuous span", place(path, relation.line))
    standoff = Standoff(text, unescape(path.stem), path=path)
    configuration = path.with_name(_CONFIGURATION)
    if configuration.is_file() and _DECLARED.search(read_text(configuration, encoding)):
        standoff.appositions = []
    add_regions(standoff, regions, relations, tally)
    yield standoff


def _offset_schemes(raw: str) -> list[OffsetScheme]:
    """Git and editors change line ends and add byte order marks after the offsets are written."""
    text = raw.removeprefix(BOM)
    unix = unix_line_ends(text)
    schemes: list[OffsetScheme] = [(text, unchanged)]
    if text != raw:
        # The mark stays in the text only where a span quotes it.
        schemes += [(text, lambda offset: max(offset - 1, 0)), (raw, unchanged)]
    others = [other for other in (unix, unix.replace("\n", "\r\n")) if other != text]
    return schemes + [(other, unchanged) for other in others]


def _parse(path: Path, encoding: str, tally: Tally) -> _AnnFile:
    ann = _AnnFile()
    for number, padded in read_lines(path, encoding):
        line = padded.strip()
        if match := _SPAN.fullmatch(line):
            name, label, offsets, quoted = match.groups()
            if name in ann.regions:
                raise InputError(f"the id {quote(name)} is used twice", path, number)
            edges = list(map(int, offsets.replace(";", " ").split()))
            whole = (edges[0], edges[-1])
            ann.regions[name] = Region(name, whole, unescape(label), quoted, line=number)
            ann.gaps[name] = list(pairwise(edges))[1::2]
        elif match := _RELATION.fullmatch(line):
            name, label, source, target = match.groups()
            ann.relations.append((name, Relation(label, source, target, line=number)))
        elif (match := _NOTE.fullmatch(line)) and match[1] not in ann.notes:
            ann.notes[match[1]] = match[2]
        elif line[:1] in _OTHERS:
            example = f"{quote(line)} in {place(path, number)}"
            tally.skip(_OTHERS[line[0]], "not mentions or appositions", example)
        elif line:
            cause = f"expected a brat line such as 'T1<tab>PER 0 5<tab>Marie', found {quote(line)}"
            raise InputError(cause, path, number)
    return ann


def write(standoffs: Iterable[Standoff], folder: Path, tally: Tally) -> None:
    folder.mkdir()
    labels: set[str] = set()
    names: set[str] = set()
    has_appositions = False
    for number, standoff in enumerate(standoffs, 1):
        name = _file_name(standoff, number, names, tally)
        if standoff.mentions is None:
            tally.adjust("documents", "unannotated, which brat reads as no mentions", name)
        if standoff.fields.keys() - {"id"}:
            tally.skip("documents' fields", "brat has no place for them", name)
        regions, relations = to_regions(standoff)
        regions = [replace(r, label=_escape(r.label, _UNSAFE_IN_LABEL)) for r in regions]
        labels.update(region.label for region in regions)
        has_appositions |= standoff.appositions is not None
        (folder / f"{name}.txt").write_bytes(standoff.text.encode())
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


def _file_name(standoff: Standoff, number: int, taken: set[str], tally: Tally) -> str:
    name = wanted = _escape(standoff.id or "", _UNSAFE_IN_NAME)
    # Some file systems ignore case.
    if not name or name.lower() in taken or len(name.encode()) > _MAX_NAME_BYTES:
        name = f"document-{number:06}"
    while name.lower() in taken:
        name += "_"
    if wanted and name != wanted:
        tally.adjust("documents", "renamed, as the id is repeated or too long", quote(standoff.id))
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
