"""Reading text and JSON from files, within limits, and writing files whole or not at all."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_nested.errors import InputError

MAX_FILE_BYTES = 2**30
MAX_NESTING = 100
BOM = "\ufeff"


@contextmanager
def located(path: Path | str | None, line: int | None = None) -> Iterator[None]:
    """Give this place to any InputError that is raised without one."""
    try:
        yield
    except InputError as error:
        if error.path is not None:
            raise
        raise InputError(error.cause, path, error.line or line) from None


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"holds over {MAX_FILE_BYTES:,} bytes, the limit; split the file", path)


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def decode(data: bytes, encoding: str, path: Path | str) -> str:
    """Decode with line ends and any byte order mark as they are, since offsets may count them."""
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"the text is not {encoding.upper()}; name its encoding with --encoding"
        raise InputError(cause, path, line) from None
    except LookupError:
        raise InputError(f"{encoding!r} is not a known text encoding", path) from None


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """The whole file, without a byte order mark and with its line ends untouched."""
    return decode(read_bytes(path), encoding, path).removeprefix(BOM)


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Lines without their ends, numbered from 1. Only CR and LF end a line."""
    for number, line in enumerate(unix_line_ends(read_text(path, encoding)).split("\n"), 1):
        # Files that were joined with `cat` keep a byte order mark at the start of each part.
        yield number, line.removeprefix(BOM)


def parse_json(text: str, path: Path | str, line: int = 1) -> Any:
    """Parse JSON that starts on the given line of a file."""
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = f"malformed JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, line + error.lineno - 1) from None
    except UnicodeEncodeError:
        raise InputError("a string holds half of a UTF-16 surrogate pair", path, line) from None
    except ValueError:
        raise InputError("a number has too many digits", path, line) from None
    except RecursionError:
        raise InputError(f"JSON is nested over {MAX_NESTING} deep, the limit", path, line) from None
    _check_nesting(value, path, line)
    return value


def _check_nesting(value: Any, path: Path | str, line: int) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise InputError(f"JSON is nested over {MAX_NESTING} deep, the limit", path, line)


def parse_json_lines(
    lines: Iterable[tuple[int, str]], path: Path | str
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The JSON object on each numbered line that is not blank."""
    for number, line in lines:
        if line.strip():
            value = parse_json(line, path, number)
            if not isinstance(value, dict):
                raise InputError("expected one JSON object on each line", path, number)
            yield number, value


def read_json_objects(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file or of one JSON list, each with the line it starts on."""
    text = unix_line_ends(read_text(path, encoding)).replace(f"\n{BOM}", "\n")
    first_line = text.lstrip().partition("\n")[0].strip()
    if first_line[:1] != "[" and first_line != "{":
        yield from parse_json_lines(enumerate(text.split("\n"), 1), path)
        return
    whole = parse_json(text, path)
    decoder, offset, line = json.JSONDecoder(), 0, 1
    for value in whole if isinstance(whole, list) else [whole]:
        if not isinstance(value, dict):
            raise InputError("expected a list of JSON objects", path, line)
        start = text.index("{", offset)
        line += text.count("\n", offset, start)
        yield line, value
        _, offset = decoder.raw_decode(text, start)
        line += text.count("\n", start, offset)


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Give a path to write a file or folder at, which is moved to `path` if all goes well.

    A folder is merged into one that exists, so that other files there are kept.
    """
    try:
        # Staging beside the target keeps the move within one file system.
        target = path.resolve()
        nearest = next(folder for folder in target.parents if folder.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".spacy-nested-") as staging:
            draft = Path(staging) / (path.name or target.name)
            yield draft
            _move(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _move(draft: Path, target: Path) -> None:
    if draft.is_dir() and target.is_dir():
        for child in draft.iterdir():
            _move(child, target / child.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)


def partner(path: Path, suffix: str, other_suffix: str) -> Path:
    """The other file of a pair, such as the `.txt` of an `.ann`."""
    stem = path.name[: -len(suffix)] if path.name.lower().endswith(suffix) else path.stem
    for name in (stem + other_suffix, stem + other_suffix.upper()):
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise InputError(f"its partner file {stem + other_suffix} is missing", path)
