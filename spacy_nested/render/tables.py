"""Mentions and appositions as rows of CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from spacy.tokens import Doc, Span

from spacy_nested.annotations import get_appositions, get_depth, get_kind, get_mentions, get_name
from spacy_nested.english.names import find_name
from spacy_nested.english.specificity import Specificity, specificity

Table = Literal["mentions", "appositions"]
Row = tuple[Any, ...]

COLUMNS: dict[Table, tuple[str, ...]] = {
    "mentions": ("text", "label", "kind", "name", "head", "depth", "confidence", "start", "end"),
    "appositions": (
        *("name", "label", "description", "kind", "confidence", "sentence"),
        *("name_start", "name_end", "description_start", "description_end"),
    ),
}
# Text without punctuation is one sentence, which every row would otherwise repeat whole.
MAX_CONTEXT_TOKENS = 100
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?")


def make_rows(doc: Doc, key: str, table: Table) -> Iterator[Row]:
    """The values of `COLUMNS[table]`, with None for what the model does not predict."""
    return _mention_rows(doc, key) if table == "mentions" else _apposition_rows(doc)


def _mention_rows(doc: Doc, key: str) -> Iterator[Row]:
    for span, mention in zip(doc.spans.get(key, ()), get_mentions(doc, key), strict=True):
        name, head = (part and doc[slice(*part)].text for part in (mention.name, mention.head))
        details = (mention.label, mention.kind, name, head, get_depth(span), mention.confidence)
        yield span.text, *details, span.start_char, span.end_char


def _apposition_rows(doc: Doc) -> Iterator[Row]:
    for apposition in get_appositions(doc):
        head = apposition.head
        name = _bare_name(head) or head
        for attr, kind in zip(apposition.attrs, apposition.kinds, strict=True):
            sentence = _sentence(doc, min(head.start, attr.start), max(head.end, attr.end))
            yield (
                *(name.text, apposition.label_, attr.text, kind, apposition.confidence),
                " ".join(sentence.text.split()),
                *(name.start_char, name.end_char, attr.start_char, attr.end_char),
            )


def _bare_name(head: Span) -> Span | None:
    if get_kind(head):
        return get_name(head)
    # The HEAD came from the parse, or was a mention under the threshold.
    return find_name(head) if specificity(head) == Specificity.NAME else None


def _sentence(doc: Doc, start: int, end: int) -> Span:
    first, last = max(0, start - MAX_CONTEXT_TOKENS), min(len(doc), end + MAX_CONTEXT_TOKENS)
    while start > first and not doc[start].is_sent_start:
        start -= 1
    while end < last and not doc[end].is_sent_start:
        end += 1
    return doc[start:end]


def format_rows(rows: Iterable[Row]) -> str:
    """CSV in which no cell runs as a formula."""
    lines = io.StringIO(newline="")
    # Quotes also hold a cell together where a spreadsheet splits at semicolons too.
    csv.writer(lines, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_make_cell, row) for row in rows)
    return lines.getvalue()


def _make_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
