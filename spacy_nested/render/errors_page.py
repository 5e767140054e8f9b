"""A page with one row for each error: the gold annotation above the prediction."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import get_mentions, has_appositions
from spacy_nested.formats import doc_id
from spacy_nested.render.boxes import Box, apposition_boxes, mention_box
from spacy_nested.render.html import read_asset, write_html
from spacy_nested.render.picture import Legend, draw_text, figure
from spacy_nested.scoring.metrics import Extent, Pair, extent_of
from spacy_nested.scoring.mistakes import apposition_mistakes, mention_mistakes

CONTEXT_CHARACTERS = 36


class DrawnMistake(NamedTuple):
    kind: str
    gold: list[Box]
    predicted: list[Box]

    @property
    def start(self) -> int:
        return (self.gold or self.predicted)[0].start


def write_errors_page(examples: Iterable[Example], path: Path, key: str | None) -> None:
    """Mentions are left out if `key` is None, and appositions unless both sides have them."""
    kinds, labels = Legend(in_colour=False), Legend()
    rows = []
    for number, example in enumerate(examples, start=1):
        name = doc_id(example.reference) or f"document {number}"
        text = example.reference.text
        found = sorted(find_rows(example, key), key=lambda row: row.start)
        rows += [draw_row(row, name, text, kinds, labels) for row in found]
    controls = kinds.checkboxes("Errors", "kind") + labels.checkboxes("Labels")
    body = figure(controls if rows else "No errors.", "".join(rows))
    style, script = read_asset("picture.css"), read_asset("controls.js")
    write_html([body], path, title="Errors", style=style, script=script)


def find_rows(example: Example, key: str | None) -> Iterator[DrawnMistake]:
    if key is not None:
        gold = boxes_by_extent(example.reference, key)
        predicted = boxes_by_extent(example.predicted, key)
        for mention in mention_mistakes(example, key):
            yield DrawnMistake(mention.kind, gold[mention.gold], predicted[mention.predicted])
    if has_appositions(example.reference) and has_appositions(example.predicted):
        for pair in apposition_mistakes(example):
            yield DrawnMistake(pair.kind, pair_boxes(pair.gold), pair_boxes(pair.predicted))


def boxes_by_extent(doc: Doc, key: str) -> dict[Extent | None, list[Box]]:
    mentions = get_mentions(doc, key, names=False)
    return {None: [], **{extent_of(doc, each): [mention_box(doc, each)] for each in mentions}}


def pair_boxes(pair: Pair | None) -> list[Box]:
    return apposition_boxes([(pair.head, "HEAD"), (pair.attr, "ATTR")]) if pair else []


def draw_row(row: DrawnMistake, name: str, text: str, kinds: Legend, labels: Legend) -> str:
    kind, gold, predicted = row
    boxes = gold + predicted
    own_labels = dict.fromkeys(box.label for box in boxes)
    kinds.counts[kind] += 1
    labels.counts.update(own_labels.keys())
    start, end = min(box.start for box in boxes), max(box.end for box in boxes)
    before, after = context(text, start, end)
    excerpt = before + text[start:end] + after
    sides = "".join(
        f"<small>{title}</small>"
        + draw_text(excerpt, [box.shifted(len(before) - start) for box in side], labels)
        for title, side in (("Gold", gold), ("Predicted", predicted))
    )
    numbers = " ".join(str(labels.number(label)) for label in own_labels)
    return (
        f'<section class="mistake" data-kind="{kinds.number(kind)}" data-labels="{numbers}">'
        f"<header>{kind}<small><bdi>{escape(name)}</bdi> {start}–{end}</small></header>"
        f"{sides}</section>"
    )


def context(text: str, start: int, end: int) -> tuple[str, str]:
    """The text on each side, in whole words if it has spaces."""
    before = text[max(0, start - CONTEXT_CHARACTERS) : start]
    after = text[end : end + CONTEXT_CHARACTERS]
    if len(before) < start:
        before = "…" + before[max(0, before.find(" ")) :]
    if end + len(after) < len(text):
        after = after[: after.rfind(" ") + 1 or None] + "…"
    return before, after
