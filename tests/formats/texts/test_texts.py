import csv
import gzip
import io
import json
import sys
from contextlib import suppress

import pytest
import spacy
from hypothesis import assume, given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_nested.errors import InputError
from spacy_nested.formats import Tally
from spacy_nested.formats.texts import stream as texts
from spacy_nested.formats.texts.listing import list_files
from spacy_nested.formats.texts.stream import TextReader
from tests.formats.texts.reading import error_of, read

ROWS = [("1", 'Ada, "the mayor"; Irène', {"year": "1935"}), ("2", "Two\nlines", {"year": ""})]
CSV = 'id,text,year\n1,"Ada, ""the mayor""; Irène",1935\n2,"Two\nlines",\n'


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV,
        CSV.replace("id,text", " ID ,Text"),
        "Export of 1 May\n\n" + CSV + "\n,,\n",
        "Export,,\n,,\n" + CSV,
        'id, text, year\n1, "Ada, ""the mayor""; Irène", 1935\n2, "Two\nlines",\n',
        '"id", "text", "year"\n1, "Ada, ""the mayor""; Irène", 1935\n2, "Two\nlines", ""\n',
        'sep=;\r\nid;text;year\r\n1;"Ada, ""the mayor""; Irène";1935\r\n2;"Two\nlines";\r\n',
        'id\ttext\tyear\t\n1\tAda, "the mayor"; Irène\t1935\t\n2\t"Two\nlines"\n',
        '"id"|"text"|"year"\r"1"|"Ada, ""the mayor""; Irène"|"1935"\r"2"|"Two\nlines"|""',
        ',id,text,year\n0,1,"Ada, ""the mayor""; Irène",1935\n1,2,"Two\nlines",\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(folder, content):
    assert read(folder, "a.CSV", content) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_must_be_named(folder, encoding):
    assert read(folder, "a.csv", CSV.encode(encoding), encoding=encoding) == ROWS
    line = 1 if encoding == "utf-16" else 2
    assert error_of(folder, "a.csv", CSV.encode(encoding)) == (
        f":{line}: the text is not UTF-8; name its encoding with --encoding, "
        "or, if the inputs mix encodings, save them all as UTF-8"
    )


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [("a.csv", CSV, 2), ("a.csv", "\ufeff" + CSV, 1), ("a.jsonl", '\n{"text": "Ada’s"}', 2)],
)
def test_utf8_is_not_garbled_by_the_encoding_that_another_file_needs(folder, name, content, line):
    assert error_of(folder, name, content, encoding="cp1252") == (
        f":{line}: the text is UTF-8, not CP1252; "
        "if the inputs mix encodings, save them all as UTF-8"
    )


def test_cp1252_that_happens_to_be_valid_utf8_is_read(folder):
    assert (
        read(folder, "a.csv", "text\nJOSÉ’S".encode("cp1252"), encoding="cp1252")[0][1] == "JOSÉ’S"
    )


def test_a_bad_byte_far_into_a_file_is_reported_at_its_line(folder):
    assert error_of(folder, "a.txt", b"line\n" * 9000 + b"\xe8\n", encoding="utf-8").startswith(
        ":9001: "
    )


def test_an_unquoted_tsv_may_begin_a_cell_with_a_quotation(folder):
    content = 'id\ttext\n1\t"Go," she said.\n2\t"Unclosed\n3\tSaid "no".\n4\t"Last\n'
    found = [text for _, text, _ in read(folder, "a.tsv", content)]
    assert found == ['"Go," she said.', '"Unclosed', 'Said "no".', '"Last']


def test_two_stray_quotes_in_a_tsv_do_not_swallow_the_rows_between(folder):
    content = 'id\ttext\n1\t"We will win.\n2\tBob left.\n\n3\ta pipe of 12"\n4\t"A\tb\nc"\n'
    found = [text for _, text, _ in read(folder, "a.tsv", content)]
    assert found == ['"We will win.', "Bob left.", 'a pipe of 12"', "A\tb\nc"]


def test_a_single_column_needs_no_quotes(folder):
    found = read(folder, "a.csv", 'text\nAda, the mayor\n"Bo, 38"\n')
    assert found == [
        (f"{folder}/a.csv#1", "Ada, the mayor", {}),
        (f"{folder}/a.csv#2", "Bo, 38", {}),
    ]


def test_a_cell_may_be_longer_than_the_csv_module_allows(folder):
    assert len(read(folder, "a.csv", "id,text\n1," + "word " * 50_000)[0][1]) == 250_000


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip), max_size=4),
    st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_is_read_back(folder, bodies, delimiter):
    # Such a cell can look like several rows of a TSV file that quotes nothing.
    assume(delimiter != "\t" or not any("\t" in body for body in bodies))
    content = io.StringIO(newline="")
    csv.writer(content, delimiter=delimiter).writerows([("id", "text"), *enumerate(bodies)])
    assert [text for _, text, _ in read(folder, "a.csv", content.getvalue())] == bodies


def test_chosen_fields_match_in_any_case_and_keep_their_types(folder):
    content = '\ufeff{"URL": 7, "Body": "Ada", "Tags": [1], "x": 2}\r\n\r\n{"url": 8, "body": "Bo"}'
    options = {"text_field": "body", "id_field": "url", "carry_fields": ["tags"]}
    found = read(folder, "a.jsonl", content, **options)
    assert found == [(7, "Ada", {"tags": [1]}), (8, "Bo", {"tags": None})]


def test_repeated_columns_are_all_carried(folder):
    assert read(folder, "a.csv", "id,text,a,a\n1,Ada,x,y\n") == [
        ("1", "Ada", {"a": "x", "a.1": "y"})
    ]


def test_records_without_text_are_skipped_and_counted(folder):
    records = [{"text": " "}, {"text": None}, {"text": float("nan")}, {"id": 1}, {"text": "Ada"}]
    tally = Tally()
    found = read(folder, "a.jsonl", "\n".join(map(json.dumps, records)), tally)
    assert found == [(f"{folder}/a.jsonl#5", "Ada", {})]
    finding = tally.skipped["documents", "no text"]
    assert (finding.count, finding.example) == (4, f"{folder}/a.jsonl:1")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_an_empty_file_holds_no_texts(folder, name):
    assert read(folder, name, "") == []


def test_plain_text_keeps_its_line_ends(folder):
    assert read(folder, "a.txt", "\ufeffAda\r\nBo\r") == [(f"{folder}/a.txt", "Ada\r\nBo\r", {})]


def test_a_docbin_gives_its_ids_and_tokens(folder):
    doc = Doc(spacy.blank("en").vocab, ["New York", "!"], [False, False], user_data={"id": "ny"})
    DocBin(docs=[doc], store_user_data=True).to_disk(folder / "a.spacy")
    (text,) = TextReader().read([folder / "a.spacy"], Tally())
    assert (text.id, text.text, text.tokens) == (
        "ny",
        "New York!",
        (["New York", "!"], [False] * 2),
    )


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "a.csv",
            "type;body\ntext;Ada\n",
            {},
            ": has no column 'text'; its columns are 'type', 'body'",
        ),
        (
            "a.csv",
            CSV,
            {"id_field": "url"},
            ": has no column 'url'; its columns are 'id', 'text', 'year'",
        ),
        (
            "a.csv",
            ",type,body\n0,text,Ann left.\n1,video,Bob came.\n",
            {},
            ": has no column 'text'",
        ),
        ("a.csv", "text,text\na,b\n", {}, ": several columns are named 'text'"),
        (
            "a.csv",
            CSV + "3,Ada, the mayor,1935\n",
            {},
            ":5: the row has 4 cells, but the header has 3",
        ),
        ("a.csv", CSV + '3,"Ada,1935\n4,Bo,1\n', {}, ":5: a quoted cell is not closed"),
        ("a.jsonl", '{"body": "Ada"}', {}, ": has no field 'text'; its fields are 'body'"),
        ("a.jsonl", '{"text": "Ada"}', {"carry_fields": ["day"]}, ": has no field 'day'"),
        ("a.jsonl", '\n{"text": ["Ada"]}', {}, ":2: the field 'text' holds ['Ada'], not a string"),
        ("a.jsonl", '{"text": "Ada"}\n{"text": \n', {}, ":2: malformed JSON"),
        ("a.jsonl", '[\n{"text": "Ada"}\n]', {}, ":1: expected one JSON object on each line"),
        ("a.txt", "Ada", {"encoding": "rot13"}, ": 'rot13' is not a known text encoding"),
        ("a.txt", "Ada".encode("utf-16-le"), {}, ":1: the text is not UTF-8"),
        ("a", '{"text": "Ada"}', {}, ": this looks like JSON; pass --format jsonl"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(folder, name, content, options, message):
    assert error_of(folder, name, content, **options).startswith(message)


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "Ada\n" * 3), ("a.jsonl", '{"text": "Ada Lovelace"}')]
)
def test_a_document_past_the_limit_is_refused(folder, monkeypatch, name, content):
    monkeypatch.setattr(texts, "MAX_DOCUMENT_CHARS", 10)
    assert "characters, the limit" in error_of(folder, name, content)


@given(st.data(), st.sampled_from(["a.csv", "a.tsv", "a.jsonl", "a.txt"]))
def test_a_damaged_file_gives_texts_or_our_error(folder, data, name):
    clean = {"a.jsonl": '{"id": 1, "text": "Ada"}\n' * 2, "a.tsv": CSV.replace(",", "\t")}
    content = bytearray(clean.get(name, CSV).encode())
    start = data.draw(st.integers(0, len(content)))
    damage = data.draw(
        st.binary(max_size=3) | st.sampled_from([b'"', b"\r", b"\n", b"\0", b"[", b","])
    )
    content[start : start + data.draw(st.integers(0, 20))] = damage
    with suppress(InputError):
        assert all(text.strip() for _, text, _ in read(folder, name, bytes(content)))


def test_a_folder_is_listed_by_name_at_any_depth_and_other_files_are_counted(tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("c.TXT", "b/z.csv", "a.jsonl", ".hidden.txt", "notes.odt"):
        (tmp_path / name).touch()
    tally = Tally()
    files = list_files([tmp_path], None, tally)
    assert files == [tmp_path / name for name in ("a.jsonl", "b/z.csv", "c.TXT")]
    assert [(each.count, each.example) for each in tally.skipped.values()] == [
        (1, str(tmp_path / "notes.odt"))
    ]


@pytest.mark.parametrize(
    "title",
    ["Exported March 5, 2024", "Lee, Ann, Bo", "Articles: 1,200", "Exported March 5, 2024,"],
)
@pytest.mark.parametrize("table", ["id,text\n1,Ada\n", "text\nAda\n"])
def test_a_title_may_hold_commas(folder, title, table):
    assert [text for _, text, _ in read(folder, "a.csv", f"{title}\n{table}")] == ["Ada"]


@pytest.mark.parametrize(
    "content",
    [
        "id,text,year\n1,Ann left\nand came back,1935\n",
        "id,text,year\n1,Ann left\nand\n\ncame back,1935\n2,Bo,1936\n",
        "id,text\n1,Ann left\nyesterday\n2,Bo\n",
        "text\tyear\nAnn left\nand came back\t1935\n",
    ],
)
def test_a_row_that_an_unquoted_line_break_splits_is_named(folder, content):
    assert error_of(folder, "a.csv", content).startswith(":2: the row seems to go on in line 3")


@pytest.mark.parametrize(
    "content",
    [
        "id,text,year\n1,Ann\n2,Bo\n",
        "author,text,year\nAl Lee,Ann\nJo Ray,Bo\n",
        "text,year\nAnn\nBo\n",
        "text\tyear\t\nAnn\t1935\nBo\t1936\n",
        "id,text\n1,Ann\n2,Bo\n3\n(3 rows)\n",
    ],
)
def test_rows_that_only_lack_their_last_cells_are_whole(folder, content):
    assert [text for _, text, _ in read(folder, "a.csv", content)] == ["Ann", "Bo"]


@pytest.mark.parametrize("text_field", ["body", "bodies"])
def test_a_table_named_txt_is_not_taken_for_one_document(folder, text_field):
    content = "id\tBody\r\n1\tAda\r\n".encode("utf-16")
    message = error_of(folder, "a.txt", content, encoding="utf-16", text_field=text_field)
    assert message == ": this looks like a table; pass --format tsv, or else --format txt"


def test_prose_beside_tables_is_still_read(folder):
    assert read(folder, "a.txt", "Ada, the mayor.", text_field="body")[0][1] == "Ada, the mayor."


def test_a_compressed_file_reads_like_the_one_inside(folder):
    packed = gzip.compress(CSV.encode())
    assert read(folder, "a.CSV.gz", packed) == ROWS
    for damaged in (packed[:-9], CSV):
        assert (
            error_of(folder, "a.csv.gz", damaged) == ": is no gzip file, or is damaged or cut short"
        )


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.xlsx", "openpyxl", "excel"), ("a.parquet", "pyarrow.parquet", "parquet")],
)
def test_a_damaged_table_or_a_missing_library_is_named(folder, monkeypatch, name, module, extra):
    assert "file, or is damaged" in error_of(folder, name, CSV)
    monkeypatch.setitem(sys.modules, module, None)
    assert error_of(folder, name, CSV).endswith(f'pip install "spacy-nested[{extra}]"')


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.pdf.gz", "unpack"), ("a.ODT", "pandoc"), ("a.tar.gz", "unpack"), ("a.log", "--format")],
)
def test_other_types_get_advice(folder, name, advice):
    (folder / name).touch()
    with pytest.raises(InputError, match=advice):
        list_files([folder / name], None, Tally())


@pytest.mark.parametrize(
    ("name", "content", "bad_lines"),
    [
        (
            "a.jsonl",
            b'{"text": "Ada"}\n{"text": 1984}\n{"text": "\\ud83c"}\n{"te\n{"text": "\xe8"}\n'
            b'{"text": "Bo"}',
            [2, 3, 4, 5],
        ),
        ("a.csv", b'n,text\n1,Ada\n2,a,b\n3,\xe8\n4,a\nb c\n5,"open\n6,Bo', [3, 4, 5, 7]),
    ],
)
def test_bad_records_can_be_passed_over_and_keep_their_numbers(folder, name, content, bad_lines):
    errors = []
    found = read(folder, name, content, tally := Tally(on_bad=errors.append))
    assert [(id[-2:], text) for id, text, _ in found] == [("#1", "Ada"), ("#6", "Bo")]
    assert sorted((e.path, e.line) for e in errors) == [(str(folder / name), n) for n in bad_lines]
    assert tally.bad_records == 4


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '[{"id": 1, "text": "Irène", "n": 2}]'),
        ("a.json", '[\r\n {\r\n "id": 1, "text": "Irène", "n": 2}\r\n]'.encode("utf-16")),
        ("a.json", '{\n "id": 1,\n "text": "Irène", "n": 2\n}'),
        ("a.json", '{"id": 1, "text": "Irène", "n": 2}\n{"text": ""}'),
        ("a.json", '{"id": 1,\n "text": "Irène", "n": 2}'),
        ("a.ndjson", '{"id": 1, "text": "Irène", "n": 2}\n'),
    ],
)
def test_json_may_be_an_array_an_object_or_lines(folder, name, content):
    assert read(folder, name, content) == [(1, "Irène", {"n": 2})]


def test_a_first_line_that_is_cut_short_spoils_no_other(folder):
    tally = Tally(on_bad=lambda error: None)
    found = read(folder, "a.json", '{"id": 1,\n{"id": 2, "text": "Bo"}', tally)
    assert (found, tally.bad_records) == ([(2, "Bo", {})], 1)


def test_a_bad_member_of_an_array_is_named_by_its_line(folder):
    assert error_of(folder, "a.json", '[\n{"text": "Ada"},\n{"text": 3}]').startswith(":3: ")


def test_json_that_holds_no_texts_is_counted(folder):
    tally = Tally()
    assert read(folder, "a.json", '{"version": 2}', tally) == []
    (found,) = tally.skipped.values()
    assert found.example == f"{folder}/a.json, which has 'version'"


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (CSV, "csv"),
        ("Export of 1 May\n" + CSV, "csv"),
        ("id, text\n1, Ada left\n", "csv"),
        ("text\nAda left.\n", "csv"),
        (";Story ID;Body\n0;7;Ada, the mayor, left.\n", "csv"),
        ('id,body,day\n1,"' + "Ada left.\n" * 30 + '",3\n', "csv"),
        ("url\tbody\na\tAda left.\n", "tsv"),
        ('[\n {"text": "Ada"}]', "json"),
        ("1,Ada left,2020\n2,Bo came,2021\n3,Cy went,2022\n", "csv"),
        ("2024 id,Body (en),Share %\n1,Ada left,3\n2,Bo came,4\n", "csv"),
        ("<!DOCTYPE html><p>Ada", "html"),
        ('<?xml version="1.0"?>\n<!-- saved page -->\n<html><p>Ada', "html"),
        ("From: Ada\r\nTo: Bo,\r\n Cy\r\nMIME-Version: 1.0\r\n\r\nQWRhIGxlZnQu", "eml"),
    ],
)
def test_a_file_with_no_extension_is_not_taken_for_prose(folder, content, format):
    assert f"pass --format {format}," in error_of(folder, "a", content)


@pytest.mark.parametrize(
    "content",
    [
        "Ada, the mayor\nBo, a nurse\n",
        "Ada left,and Bo came.\nCy left,too.\n",
        "ADA:\tI left.\nBO:\tI came.\n",
        "\tAda left\n\tBo came\n",
        "Sales were 1,200\nCosts were 1,100\n",
        "Ada sent a photo, text, and a song.\nBo left.\n",
        "[1] Ada left.",
    ],
)
def test_prose_with_delimiters_in_it_is_prose(folder, content):
    assert read(folder, "a", content)[0][1] == content
