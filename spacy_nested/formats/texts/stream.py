"""Streaming the texts to annotate from files, folders and standard input."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, get_args

from spacy_nested.errors import InputError
from spacy_nested.formats import doc_id, read_docs
from spacy_nested.formats.checks import MAX_DOCUMENT_CHARS
from spacy_nested.formats.files import BOM, located, stream_lines
from spacy_nested.formats.json_objects import parse_json_lines
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.texts.delimited import fold, read_table
from spacy_nested.formats.user_data import get_fields

TextFormat = Literal["txt", "jsonl", "csv", "tsv", "spacy"]
SUFFIXES = tuple(f".{name}" for name in get_args(TextFormat))
STANDARD_INPUT = Path("-")
# JSON spells a character in up to twelve, and a record holds more than its text.
MAX_LINE_CHARS = 20 * MAX_DOCUMENT_CHARS


@dataclass(frozen=True, slots=True)
class InputText:
    """One document to annotate. `tokens` has its words and spaces, if it came with them."""

    id: Any
    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    tokens: tuple[list[str], list[bool]] | None = None


@dataclass(frozen=True, slots=True)
class TextReader:
    """How to read texts. With `carry_fields` left as None, every other field is carried."""

    format: TextFormat | None = None
    encoding: str = "utf-8"
    text_field: str = "text"
    id_field: str | None = None
    carry_fields: Sequence[str] | None = None

    def read(self, files: Iterable[Path], tally: Tally) -> Iterator[InputText]:
        for path in files:
            name = "<stdin>" if path == STANDARD_INPUT else _display_name(path)
            with located(name):
                for line, text in self._read_file(path, name):
                    if len(text.text) > MAX_DOCUMENT_CHARS:
                        raise _too_long(line)
                    if text.text.strip():
                        yield text
                    else:
                        tally.skip("documents", "no text", f"{name}:{line}" if line else name)

    def _read_file(self, path: Path, name: str) -> Iterator[tuple[int | None, InputText]]:
        format = self.format or path.suffix.lower()[1:]
        if format == "spacy":
            yield from self._read_docs(path, name)
            return
        try:
            with (
                nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file
            ):
                lines = _read_lines(file, self.encoding)
                if format == "jsonl":
                    yield from self._read_records(
                        parse_json_lines(_number_json_lines(lines), name, self.encoding, Tally()),
                        name,
                    )
                elif format in ("csv", "tsv"):
                    yield from self._read_table(lines, name)
                else:
                    yield None, InputText(name, self._read_plain(lines))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from None

    def _read_plain(self, lines: Iterator[str]) -> str:
        text = io.StringIO(newline="")
        for line in lines:
            text.write(line)
            if text.tell() > MAX_DOCUMENT_CHARS:
                raise _too_long(None)
        if self.format is None and text.getvalue().lstrip().startswith('{"'):
            raise InputError("this looks like JSON; pass --format jsonl, or else --format txt")
        return text.getvalue()

    def _read_docs(self, path: Path, name: str) -> Iterator[tuple[None, InputText]]:
        for number, doc in enumerate(read_docs(path, format="spacy"), 1):
            record = {
                **get_fields(doc),
                "id": doc_id(doc),
                self.text_field: doc.text,
            }
            text = self._make_text(record, f"{name}#{number}")
            tokens = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
            yield None, InputText(text.id, text.text, text.fields, tokens)

    def _read_table(self, lines: Iterator[str], name: str) -> Iterator[tuple[int, InputText]]:
        header, rows = read_table(lines, self.text_field)
        if header:
            self._check_names(header, "column")
        counts = Counter(map(fold, header))
        for wanted in self._wanted():
            if counts[fold(wanted)] > 1 and header.count(wanted) != 1:
                raise InputError(f"several columns are named {quote(wanted)}; rename all but one")
        names = _number_repeats(header)
        records = (
            (line, {name: cell for name, cell in zip(names, cells, strict=True) if name})
            for line, cells in rows
        )
        yield from self._read_records(records, name)

    def _read_records(
        self, records: Iterable[tuple[int, dict[str, Any]]], name: str
    ) -> Iterator[tuple[int, InputText]]:
        seen: dict[str, None] = {}
        for number, (line, record) in enumerate(records, 1):
            # Any one record may lack a field. It is a mistake only if they all do.
            seen.update(dict.fromkeys(record))
            with located(name, line):
                yield line, self._make_text(record, f"{name}#{number}")
        if seen:
            self._check_names(list(seen), "field")

    def _make_text(self, record: dict[str, Any], fallback_id: str) -> InputText:
        text_key = _find(record, self.text_field)
        id_key = _find(record, self.id_field or "id")
        text, id = record.get(text_key), record.get(id_key)
        # pandas writes a missing text or id as NaN, the one value that differs from itself.
        if text is None or text != text:
            text = ""
        if not isinstance(text, str):
            raise InputError(f"the field {quote(text_key)} holds {quote(text)}, not a string")
        if self.carry_fields is None:
            fields = {key: value for key, value in record.items() if key not in (text_key, id_key)}
        else:
            fields = {key: record.get(_find(record, key)) for key in self.carry_fields}
        return InputText(fallback_id if id in (None, "") or id != id else id, text, fields)

    def _wanted(self) -> list[str]:
        return [
            name for name in (self.text_field, self.id_field, *(self.carry_fields or ())) if name
        ]

    def _check_names(self, names: list[str], noun: str) -> None:
        present = set(map(fold, names))
        for wanted in self._wanted():
            if fold(wanted) not in present:
                listed = ", ".join(map(quote, names[:100]))
                hint = ". Name the one to read with --text-field" * (wanted == self.text_field)
                raise InputError(f"has no {noun} {quote(wanted)}; its {noun}s are {listed}{hint}")


def list_files(paths: Iterable[Path], format: TextFormat | None, tally: Tally) -> list[Path]:
    """The given files, and the readable ones in the given folders at any depth, by name."""
    kinds = ", ".join(SUFFIXES)
    files = []
    for path in paths:
        if path == STANDARD_INPUT:
            files.append(path)
        elif path.is_dir():
            suffixes = (f".{format}",) if format else SUFFIXES
            if not (found := list(_list_folder(path, suffixes, tally))):
                raise InputError(f"holds no file that ends in {', '.join(suffixes)}", path)
            files += found
        elif not path.exists():
            raise InputError("no such file or folder; to annotate a string, use --text", path)
        elif format or path.suffix.lower() in ("", *SUFFIXES):
            files.append(path)
        else:
            raise InputError(f"is none of {kinds}; say how to read it with --format", path)
    return files


def _list_folder(folder: Path, suffixes: tuple[str, ...], tally: Tally) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _list_folder(path, suffixes, tally)
        elif path.is_file() and path.suffix.lower() in suffixes:
            yield path
        else:
            tally.skip("files", f"not {', '.join(suffixes)}", _display_name(path))


def _read_lines(file: BinaryIO, encoding: str) -> Iterator[str]:
    for index, line in enumerate(stream_lines(file, encoding)):
        yield line if index else line.removeprefix(BOM)


def _number_json_lines(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.startswith("["):
            raise InputError("expected one JSON object on each line, not an array", line=number)
        # Files that were joined with `cat` keep a byte order mark at the start of each part.
        yield number, line.removeprefix(BOM).rstrip("\r\n")


def _find(record: Mapping[str, Any], name: str) -> str:
    """The record's own spelling of `name`."""
    if name in record:
        return name
    return next((key for key in record if fold(key) == fold(name)), name)


def _number_repeats(names: list[str]) -> list[str]:
    """Tell equal names apart as pandas does: "a", "a.1"."""
    counts: Counter[str] = Counter()
    numbered = []
    for name in names:
        numbered.append(f"{name}.{counts[name]}" if name and counts[name] else name)
        counts[name] += 1
    return numbered


def _display_name(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _too_long(line: int | None) -> InputError:
    cause = f"the document has over {MAX_DOCUMENT_CHARS:,} characters, the limit; split it"
    return InputError(cause, line=line)
