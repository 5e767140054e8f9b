"""What every kind of annotation must know, for a Doc to be cut, joined or realigned."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from spacy.tokens import Doc, Span

from spacy_nested.annotations.groups import Bounds, Row, TokenFinder, make_row

Item = TypeVar("Item")


@dataclass(frozen=True)
class Layer(Generic[Item]):
    """One kind of annotation, as a list of plain values in token offsets, which hold no Doc."""

    key: str

    def read(self, doc: Doc, tokens: TokenFinder) -> list[Item]:
        """Items are found by their characters. Any that is no longer whole tokens is left out."""
        raise NotImplementedError

    def write(self, doc: Doc, items: Sequence[Item]) -> None:
        raise NotImplementedError

    def anchor(self, item: Item) -> Bounds | None:
        """The tokens that a slice must hold to keep the item, or None if every slice keeps it."""
        raise NotImplementedError

    def move(self, item: Item, by: int) -> Item:
        raise NotImplementedError


class Slicer(Generic[Item]):
    """A layer of one Doc, from which the items of a slice are found without a full scan."""

    def __init__(self, layer: Layer[Item], items: Iterable[Item]):
        self.layer, self.items = layer, list(items)
        anchors = list(enumerate(map(layer.anchor, self.items)))
        self.everywhere = [order for order, anchor in anchors if anchor is None]
        self.placed = sorted((*anchor, order) for order, anchor in anchors if anchor)

    def write_slice(self, piece: Doc, start: int) -> None:
        """Give `piece`, which begins at the token `start`, the items that fit, in their order."""
        end = start + len(piece)
        near = self.placed[bisect_left(self.placed, (start,)) : bisect_left(self.placed, (end,))]
        fitting = sorted([*self.everywhere, *(order for _, last, order in near if last <= end)])
        self.layer.write(piece, [self.layer.move(self.items[order], -start) for order in fitting])


def move_row(row: Row, by: int) -> Row:
    """Only the token offsets move, since `place_row` reads no others."""
    return make_row((*row[:3], row.start + by, row.end + by, *row[5:]))


def place_row(doc: Doc, row: Row) -> Span:
    return Span(doc, row.start, row.end, row.label, None, None, row.kb_id, row.id)
