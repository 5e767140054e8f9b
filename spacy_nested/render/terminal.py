"""Mentions and appositions as plain text."""

from collections import defaultdict
from collections.abc import Iterator

from rich.cells import cell_len
from spacy.tokens import Doc, Span

from spacy_nested.annotations import get_appositions, get_mentions, has_appositions
from spacy_nested.annotations.nesting import find_parents
from spacy_nested.messages import printable

MAX_PHRASE_CHARS = 100
# A longer phrase pushes only its own line out of the columns.
MAX_ALIGNED_WIDTH = 48


def draw_tree(doc: Doc, key: str, title: str) -> str:
    """Each mention under its parent, then each ATTR under its HEAD."""
    lines = [printable(title)]
    if key in doc.spans:
        lines += _section("Mentions", list(_mention_rows(doc, key)))
    if has_appositions(doc):
        lines += _section("Appositions", list(_apposition_rows(doc)))
    return "\n".join(lines) + "\n\n"


def _mention_rows(doc: Doc, key: str) -> Iterator[list[str]]:
    mentions = sorted(get_mentions(doc, key), key=lambda mention: (mention.start, -mention.end))
    children: dict[int | None, list[int]] = defaultdict(list)
    for index, parent in enumerate(find_parents([(each.start, each.end) for each in mentions])):
        children[parent].append(index)
    waiting = [(index, "", "") for index in reversed(children[None])]
    while waiting:
        index, branch, indent = waiting.pop()
        mention = mentions[index]
        yield [
            branch + _phrase(doc[mention.start : mention.end]),
            mention.label,
            mention.kind or "",
            _confidence(mention.confidence),
            f"head: {_phrase(doc[slice(*mention.head)])}" if mention.head else "",
        ]
        for place, child in enumerate(reversed(children[index])):
            fork, stem = ("├─ ", "│  ") if place else ("└─ ", "   ")
            waiting.append((child, indent + fork, indent + stem))


def _apposition_rows(doc: Doc) -> Iterator[list[str]]:
    for apposition in get_appositions(doc):
        yield [_phrase(apposition.head), apposition.label_, _confidence(apposition.confidence)]
        for count, (attr, kind) in enumerate(zip(apposition.attrs, apposition.kinds, strict=True)):
            fork = "└─ " if count + 1 == len(apposition.attrs) else "├─ "
            yield [fork + _phrase(attr), kind, ""]


def _section(heading: str, rows: list[list[str]]) -> Iterator[str]:
    yield f"  {heading}" if rows else f"  {heading}: none"
    columns = []
    for column in zip(*rows, strict=True):
        cells = [(cell, cell_len(cell)) for cell in map(printable, column)]
        width = min(max(length for _, length in cells), MAX_ALIGNED_WIDTH)
        if width:
            columns.append([cell + " " * (width - length) for cell, length in cells])
    for row in zip(*columns, strict=True):
        yield "    " + "  ".join(row).rstrip()


def _phrase(span: Span) -> str:
    text = " ".join(span.text.split())
    half = MAX_PHRASE_CHARS // 2
    return text if len(text) <= MAX_PHRASE_CHARS else f"{text[:half]}…{text[1 - half :]}"


def _confidence(confidence: float | None) -> str:
    return "" if confidence is None else f"{confidence:.2f}"
