import io
from datetime import date

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from spacy_nested.formats import Tally
from spacy_nested.formats.texts.listing import list_files
from spacy_nested.formats.texts.stream import TextReader
from tests.formats.texts.reading import error_of, read


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_each_sheet_with_the_column_is_read_below_its_title(folder):
    first = [["March 5, 2024"], [], ["ID", "Text", "day"], [7, "Ada", date(2024, 3, 5)], [8, 1984]]
    content, tally = workbook(first, [["notes"]], [["text"], ["Bo"]]), Tally()
    assert read(folder, "a.xlsx", content, tally) == [
        (7, "Ada", {"day": "2024-03-05"}),
        (8, "1984", {"day": None}),
        (f"{folder}/a.xlsx#3", "Bo", {}),
    ]
    assert list(tally.skipped) == [("sheets", "no column 'text'")]
    assert error_of(folder, "a.xlsx", workbook([["type", "body"], ["text", "Ada"]])).startswith(
        ": has no column 'text'; its columns are 'type', 'body'"
    )


def test_parquet_gives_values_that_json_can_hold(folder):
    file = io.BytesIO()
    columns = {"id": [7, 8], "text": ["Ada", None], "days": [[date(2024, 3, 5)], []]}
    parquet.write_table(pyarrow.table(columns), file)
    assert read(folder, "a.parquet", file.getvalue()) == [(7, "Ada", {"days": ["2024-03-05"]})]


def test_cells_and_sheets_are_read_as_excel_shows_them(folder):
    book, file, tally = openpyxl.Workbook(), io.BytesIO(), Tally()
    rows = [["id", "text", "n"], [42, "Ada_x000D_\nBo", 1200], [7, "#N/A"], [1234, "Cy", "#REF!"]]
    for row in rows:
        book.active.append(row)
    for cell, number_format in {"A2": "00000", "C2": "#,##0", "A4": '"A-"0\\-00'}.items():
        book.active[cell].number_format = number_format
    hidden = book.create_sheet("Drafts")
    hidden["A1"], hidden["A2"], hidden.sheet_state = "text", "Di", "hidden"
    book.save(file)
    assert read(folder, "a.xlsx", file.getvalue(), tally) == [
        ("00042", "Ada\r\nBo", {"n": 1200}),
        ("A-12-34", "Cy", {"n": None}),
    ]
    assert list(tally.skipped) == [("documents", "no text"), ("sheets", "hidden")]


@pytest.mark.parametrize("number_format", ["00000;@", "[$-409]00000", "00000_ ", "00000;;"])
def test_an_id_keeps_its_zeros_however_its_format_is_dressed(folder, number_format):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "text"])
    book.active.append([42, "Ada"])
    book.active["A2"].number_format = number_format
    book.save(file)
    assert read(folder, "a.xlsx", file.getvalue()) == [("00042", "Ada", {})]


def test_the_columns_that_parquet_is_partitioned_by_are_carried(tmp_path):
    columns = {"text": ["Ada", "Bo"], "year": [2023, 2024], "desk": ["A/B c", None]}
    parquet.write_to_dataset(pyarrow.table(columns), tmp_path, partition_cols=["year", "desk"])
    found = TextReader().read(list_files([tmp_path], None, Tally()), Tally())
    assert [text.fields for text in found] == [
        {"year": 2023, "desk": "A/B c"},
        {"year": 2024, "desk": None},
    ]
