"""A mention as plain values."""

from collections.abc import Callable
from typing import NamedTuple

from spacy_nested.annotations.groups import Bounds

KINDS = ("name", "nominal", "pronoun", "other")


class Mention(NamedTuple):
    """Offsets count tokens. Only a discontinuous mention has `parts`, which run from end to end."""

    start: int
    end: int
    label: str
    head: Bounds | None = None
    kind: str | None = None
    confidence: float | None = None
    name: Bounds | None = None
    kb_id: str = ""
    parts: tuple[Bounds, ...] | None = None

    def moved(self, move: Callable[[Bounds], Bounds]) -> "Mention":
        """With new bounds for the whole, the head, the name and each part."""
        start, end, label, head, kind, confidence, name, kb_id, parts = self
        head, name, parts = head and move(head), name and move(name), parts and (*map(move, parts),)
        return Mention(*move((start, end)), label, head, kind, confidence, name, kb_id, parts)

    def shifted(self, by: int) -> "Mention":
        return self.moved(lambda bounds: (bounds[0] + by, bounds[1] + by))
