"""Rows of CSV and TSV files, as spreadsheets and databases export them."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from spacy_nested.errors import InputError
from spacy_nested.formats.checks import MAX_DOCUMENT_CHARS

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 20
# A file with one column has no delimiter, so its exporter need not have quoted any comma.
_NO_DELIMITER = "\x1f"


def fold(name: str) -> str:
    """Names of columns and fields match whatever their letter case and outer spaces."""
    return name.strip().casefold()


def read_table(
    lines: Iterator[str], text_column: str
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header, and each row that is not blank with the line that it starts on.

    The header is the line that names `text_column`, which also tells the delimiter.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARS))
    top = list(islice(lines, MAX_TITLE_LINES + 1))
    start, delimiter = _find_header(top, text_column)
    rows = _read_rows(chain(top[start:], lines), delimiter, start + 1)
    _, header = next(rows, (0, []))
    return [name.strip() for name in header], _fit_rows(rows, len(header))


def _find_header(lines: list[str], text_column: str) -> tuple[int, str]:
    widest, best = 0, (0, DELIMITERS[0])
    for index, line in enumerate(lines):
        splits = {delimiter: _split(line, delimiter) for delimiter in DELIMITERS}
        for delimiter, cells in splits.items():
            # A title is narrower than the header. A row of data that says "text" is not.
            titles = (_split(title, delimiter) for title in lines[:index])
            if fold(text_column) in map(fold, cells) and all(len(t) < len(cells) for t in titles):
                return index, delimiter if len(cells) > 1 or delimiter in line else _NO_DELIMITER
        delimiter = max(splits, key=lambda delimiter: len(splits[delimiter]))
        if widest < 2 and len(splits[delimiter]) > widest:
            widest, best = len(splits[delimiter]), (index, delimiter)
    # The likeliest header, so that the caller can list its columns.
    return best


def _split(line: str, delimiter: str, *, skip_spaces: bool = True) -> list[str]:
    """The cells up to the last that is not blank, since a spreadsheet pads its titles."""
    reader = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=skip_spaces)
    cells = next(reader, [])
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _read_rows(lines: Iterator[str], delimiter: str, line: int) -> Iterator[tuple[int, list[str]]]:
    header = next(lines, "")
    spaced = _split(header, delimiter)[1:] != _split(header, delimiter, skip_spaces=False)[1:]
    taken: list[str] = []
    returned: deque[str] = deque([header])

    def take() -> str | None:
        text = returned.popleft() if returned else next(lines, None)
        if text is not None:
            taken.append(text)
        return text

    def start_reader() -> Iterator[list[str]]:
        source = iter(take, None)
        return csv.reader(source, delimiter=delimiter, skipinitialspace=spaced, strict=True)

    reader = start_reader()
    while True:
        try:
            cells = next(reader, None)
            unquoted = delimiter == "\t" and _swallows_tabs(cells or [], taken, header)
        except csv.Error as error:
            if delimiter not in ("\t", _NO_DELIMITER):
                raise InputError(_explain(error), line=line) from None
            unquoted = True
        if unquoted:
            # Many TSV files quote nothing, so a cell may simply begin with a quotation.
            cells = taken[0].rstrip("\r\n").split(delimiter)
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = start_reader()
        if cells is None:
            return
        if any(cell.strip() for cell in cells):
            yield line, cells
        line += len(taken)
        taken.clear()


def _swallows_tabs(cells: list[str], lines: list[str], header: str) -> bool:
    """Whether two stray quotes have joined cells, on lines that are each a whole row as it is."""
    return any("\t" in cell for cell in cells) and all(
        line.count("\t") == header.count("\t") for line in lines if line.strip()
    )


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell has over {MAX_DOCUMENT_CHARS:,} characters, the limit, or an unclosed quote"
    return 'a quoted cell is not closed, or holds a quote that is not doubled as ""'


def _fit_rows(rows: Iterator[tuple[int, list[str]]], width: int) -> Iterator[tuple[int, list[str]]]:
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            cause = f"the row has {len(cells)} cells, but the header has {width}"
            raise InputError(f"{cause}; put quotes around a cell with a delimiter in it", line=line)
        yield line, cells[:width] + [""] * (width - len(cells))
