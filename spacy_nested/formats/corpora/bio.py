"""One token a line, with a BIO or BILOU column for each layer of nesting."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

from spacy_nested.errors import InputError
from spacy_nested.formats.files import MAX_NESTING, read_lines
from spacy_nested.formats.standoff import (
    CharBounds,
    Standoff,
    StandoffMention,
    join_sentences,
    place,
)
from spacy_nested.formats.tally import Tally, quote

TAG = re.compile(r"O|[BILUESM]-.+", re.IGNORECASE)
_STARTS_NOTHING = re.compile(r"O|[IM]-.+", re.IGNORECASE)
_FILLERS = ("", "_", "-")
_NEW_DOCUMENT = re.compile(r"([0-9]+\s+)?-DOCSTART-(\s|$)|#\s*newdoc\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    document: int
    sentence: int
    cells: list[str]


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Standoff]:
    rows = []
    for row in _rows(path, encoding):
        if not row.cells[0] and all(map(_STARTS_NOTHING.fullmatch, row.cells[1:])):
            tally.skip("tokens", "white space", place(path, row.line))
        else:
            rows.append(row)
    if not rows:
        return
    word = int(_has_index(rows))
    first_tag = _first_tag_column(rows, word, path)
    if first_tag > word + 1:
        tally.skip("columns", "not BIO tags", place(path, rows[0].line), first_tag - word - 1)
    documents = [list(group) for _, group in groupby(rows, lambda row: row.document)]
    for number, document in enumerate(documents, 1):
        for row in document:
            _check_row(row, word, first_tag, path)
        sentences = [list(group) for _, group in groupby(document, lambda row: row.sentence)]
        standoff, tokens = join_sentences([row.cells[word] for row in one] for one in sentences)
        standoff.id = path.stem if len(documents) == 1 else f"{path.stem}-{number}"
        standoff.path, standoff.line = path, document[0].line
        standoff.mentions = [
            mention
            for sentence, bounds in zip(sentences, tokens, strict=True)
            for column in range(first_tag, max(len(row.cells) for row in sentence))
            for mention in _layer(sentence, bounds, column, path, tally)
        ]
        yield standoff


def _rows(path: Path, encoding: str) -> list[_Row]:
    rows = []
    document = sentence = 0
    for number, padded in read_lines(path, encoding):
        line = padded.rstrip().lstrip(" ")
        if not line:
            sentence += 1
        elif _NEW_DOCUMENT.match(line):
            document += 1
        else:
            rows.append(_Row(number, document, sentence, _cells(line)))
    widths = Counter(len(row.cells) for row in rows if not row.cells[0].startswith("#"))
    return [row for row in rows if not _is_comment(row.cells, widths)]


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    split = cells[:1]
    for cell in cells[1:]:
        # Several layers may share a cell, as in "B-ORG|B-PER", but a label may hold a space.
        parts = cell.replace("|", " ").split()
        split += parts if parts and all(map(TAG.fullmatch, parts)) else [cell]
    return split


def _is_comment(cells: list[str], widths: Counter[int]) -> bool:
    """The tokens "#" and "#hashtag" are told from comments by the tags after them."""
    if not cells[0].startswith("#"):
        return False
    tagged = [bool(TAG.fullmatch(cell)) for cell in cells[1:]]
    return not (any(tagged) and (all(tagged) or len(cells) in widths) and "=" not in cells)


def _has_index(rows: list[_Row]) -> bool:
    if not all(re.fullmatch("[0-9]{1,9}", row.cells[0]) and len(row.cells) > 2 for row in rows):
        return False
    steps = [int(after.cells[0]) - int(before.cells[0]) for before, after in pairwise(rows)]
    return (1 in steps or not steps) and not _mostly_tags(rows, 1)


def _mostly_tags(rows: list[_Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells)]
    stated = [cell for cell in cells if cell not in _FILLERS]
    return 2 * sum(bool(TAG.fullmatch(cell)) for cell in stated) >= max(len(stated), 1)


def _first_tag_column(rows: list[_Row], word: int, path: Path) -> int:
    widest = max(rows, key=lambda row: len(row.cells))
    if len(widest.cells) > MAX_NESTING:
        raise InputError(f"a line has over {MAX_NESTING} columns, the limit", path, widest.line)
    for column in range(word + 1, len(widest.cells)):
        if _mostly_tags(rows, column):
            return column
    raise InputError("no column holds tags such as B-PER, I-PER and O", path, rows[0].line)


def _check_row(row: _Row, word: int, first_tag: int, path: Path) -> None:
    if len(row.cells) <= first_tag or not row.cells[word]:
        raise InputError("expected a token and then its tags", path, row.line)
    for cell in row.cells[first_tag:]:
        if cell not in _FILLERS and not TAG.fullmatch(cell):
            raise InputError(
                f"{quote(cell)} is not a tag such as B-PER, I-PER or O", path, row.line
            )


def _layer(
    rows: list[_Row], tokens: list[CharBounds], column: int, path: Path, tally: Tally
) -> list[StandoffMention]:
    mentions: list[StandoffMention] = []
    open_label = None
    for row, (start, end) in zip(rows, tokens, strict=True):
        tag = row.cells[column] if column < len(row.cells) else "O"
        prefix, label = tag[:1].upper(), tag[2:]
        continues = prefix in ("I", "M", "L", "E")
        if continues and label == open_label:
            mentions[-1] = mentions[-1]._replace(end=end)
        elif label:
            if continues:
                example = f"{quote(tag)} in {place(path, row.line)}"
                tally.adjust("mentions", "started without a B tag", example)
            mentions.append(StandoffMention(start, end, label))
        open_label = label if prefix in ("B", "I", "M") else None
    return mentions
