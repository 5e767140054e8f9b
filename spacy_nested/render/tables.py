"""Mentions, appositions, entities and abbreviations as the rows of tables, and those as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from spacy.tokens import Doc, Span, Token

from spacy_nested.annotations import (
    Mention,
    get_appositions,
    get_depth,
    get_entity,
    get_kind,
    get_mentions,
    get_name,
)
from spacy_nested.english.names import find_name
from spacy_nested.english.specificity import Specificity, specificity
from spacy_nested.index.abbreviations import find_definitions
from spacy_nested.index.entries import IndexEntry, distinct, other_names
from spacy_nested.index.summaries import EntitySummary, name_organization, one_line, summarize

Table = Literal["mentions", "appositions", "entities", "index", "abbreviations"]
TableRow = tuple[Any, ...]

# These follow any carried fields, so that a program which counts columns finds those in place.
LAST_COLUMNS: dict[Table, tuple[str, ...]] = {
    "mentions": ("entity",),
    "appositions": ("role", "organization"),
}
_ENTITY_COLUMNS = (
    *("name", "label", "aliases", "descriptions", "role", "organization", "age"),
    *("mentions", "confidence"),
)
COLUMNS: dict[Table, tuple[str, ...]] = {
    "mentions": (
        *("text", "label", "kind", "name", "head", "depth", "confidence", "start", "end"),
        *LAST_COLUMNS["mentions"],
    ),
    "appositions": (
        *("name", "label", "description", "kind", "confidence", "sentence"),
        *("name_start", "name_end", "description_start", "description_end"),
        *LAST_COLUMNS["appositions"],
    ),
    "entities": _ENTITY_COLUMNS,
    "index": (*_ENTITY_COLUMNS, "documents", "doc_ids"),
    "abbreviations": ("short", "long", "short_start", "short_end", "long_start", "long_end"),
}
INTEGER_COLUMNS = {"depth", "mentions", "documents"} | {
    name for names in COLUMNS.values() for name in names if name.endswith(("start", "end"))
}
# Text without punctuation is one sentence, which every row would otherwise repeat whole.
MAX_CONTEXT_TOKENS = 100
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?")


def make_rows(doc: Doc, key: str, table: Table) -> Iterator[TableRow]:
    """The values of `COLUMNS[table]` for one document, with None for what is not known."""
    if table == "mentions":
        return _mention_rows(doc, key)
    if table == "entities":
        return map(_entity_row, summarize(doc).entities)
    return {"appositions": _apposition_rows, "abbreviations": _abbreviation_rows}[table](doc)


def make_index_row(entry: IndexEntry) -> TableRow:
    return *_entity_row(entry.summarize()), entry.documents, " | ".join(entry.doc_ids)


def spell_mention(doc: Doc, mention: Mention) -> str:
    """Its text on one line, with "…" for each gap if it is discontinuous."""
    parts = mention.parts or [(mention.start, mention.end)]
    return " … ".join(one_line(doc[start:end].text) for start, end in parts)


def _mention_rows(doc: Doc, key: str) -> Iterator[TableRow]:
    for span, mention in zip(doc.spans.get(key, ()), get_mentions(doc, key), strict=True):
        name, head = (
            part and one_line(doc[slice(*part)].text) for part in (mention.name, mention.head)
        )
        entity = get_entity(span)
        yield (
            *(spell_mention(doc, mention), mention.label, mention.kind, name, head),
            *(get_depth(span), mention.confidence, span.start_char, span.end_char),
            (entity and entity.name) or None,
        )


def _apposition_rows(doc: Doc) -> Iterator[TableRow]:
    for found in get_appositions(doc):
        head = found.head
        name = _bare_name(head) or head
        for attr, kind, role, organization in zip(
            found.attrs, found.kinds, found.roles, found.organizations, strict=True
        ):
            sentence = _sentence(doc, min(head.start, attr.start), max(head.end, attr.end))
            yield (
                *(one_line(name.text), found.label_, one_line(attr.text), kind, found.confidence),
                " ".join(sentence.text.split()),
                *(name.start_char, name.end_char, attr.start_char, attr.end_char),
                *(role and one_line(role.text), name_organization(organization)),
            )


def _entity_row(entity: EntitySummary) -> TableRow:
    aliases = other_names(entity.name, entity.aliases)
    lists = (aliases, entity.descriptions, entity.roles, entity.organizations, entity.ages)
    cells = (" | ".join(distinct(values)) or None for values in lists)
    return entity.name, entity.label, *cells, entity.mentions, entity.confidence


def _abbreviation_rows(doc: Doc) -> Iterator[TableRow]:
    for short, long in find_definitions(doc):
        offsets = (short.start_char, short.end_char, long.start_char, long.end_char)
        yield one_line(short.text), one_line(long.text), *offsets


def _bare_name(head: Span) -> Span | None:
    if get_kind(head):
        return get_name(head)
    # The HEAD came from the parse, or was a mention under the threshold.
    return find_name(head) if specificity(head) == Specificity.NAME else None


def _sentence(doc: Doc, start: int, end: int) -> Span:
    first, last = max(0, start - MAX_CONTEXT_TOKENS), min(len(doc), end + MAX_CONTEXT_TOKENS)
    while start > first and not _opens_sentence(doc[start]):
        start -= 1
    while end < last and not _opens_sentence(doc[end]):
        end += 1
    return doc[start:end]


def _opens_sentence(token: Token) -> bool:
    """A parser may run a headline into the paragraph after it."""
    return bool(token.is_sent_start) or token.nbor(-1).text.count("\n") > 1


def format_rows(rows: Iterable[Sequence[Any]]) -> str:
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
