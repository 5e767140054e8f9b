"""What a picture shows, as boxes over character offsets, and how they fit inside one another."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from spacy.tokens import Doc

from spacy_nested.annotations import Mention, get_appositions, get_mentions
from spacy_nested.errors import InputError
from spacy_nested.scoring.metrics import CharBounds as Bounds
from spacy_nested.scoring.metrics import bounds_of, extent_of, head_of

APPOSITION = "apposition"
# Each box is two elements, and browsers flatten whatever lies more than 512 elements deep.
MAX_DEPTH = 200

Shape = Literal["mention", "tie", "role"]


@dataclass(frozen=True, slots=True)
class Box:
    """A mention, the tie around a whole apposition, or the role of one of its members."""

    start: int
    end: int
    label: str
    tag: str
    shape: Shape = "mention"
    head: Bounds | None = None
    confidence: float | None = None
    kind: str | None = None


@dataclass(slots=True)
class Piece:
    """The box at index `number`, or part of it where it crosses the edge of another."""

    number: int
    start: int
    end: int
    children: list["Piece"] = field(default_factory=list)


def doc_boxes(doc: Doc, key: str) -> list[Box]:
    boxes = [mention_box(doc, mention) for mention in get_mentions(doc, key, names=False)]
    for number, apposition in enumerate(get_appositions(doc), start=1):
        roles = {bounds_of(apposition.head): f"HEAD {number}"}
        for attr, kind in zip(apposition.attrs, apposition.kinds, strict=True):
            roles[bounds_of(attr)] = f"ATTR {number} {kind}"
        boxes += apposition_boxes(roles, apposition.confidence)
    return boxes


def mention_box(doc: Doc, mention: Mention) -> Box:
    start, end, label = extent_of(doc, mention)
    head = head_of(doc, mention)
    return Box(start, end, label, label, "mention", head, mention.confidence, mention.kind)


def apposition_boxes(roles: dict[Bounds, str], confidence: float | None = None) -> list[Box]:
    """A box for each member, tagged with its role, and the tie around them all."""
    start, end = min(start for start, _ in roles), max(end for _, end in roles)
    tie = Box(start, end, APPOSITION, APPOSITION, "tie", confidence=confidence)
    return [
        tie,
        *(
            replace(tie, start=start, end=end, tag=role, shape="role")
            for (start, end), role in roles.items()
        ),
    ]


def nest(boxes: Sequence[Box], length: int) -> list[Piece]:
    """Arrange boxes as a tree over a text of `length` characters.

    Of two that cross, the later is cut in two, except that an apposition gives way to a mention.
    """

    def entry(number: int, start: int, end: int) -> tuple[int, int, int, int]:
        # On equal bounds a mention holds a tie, and a role holds a mention.
        return start, -end, ("role", "mention", "tie").index(boxes[number].shape), number

    waiting = [entry(n, box.start, box.end) for n, box in enumerate(boxes) if box.start < box.end]
    heapq.heapify(waiting)
    root = Piece(-1, 0, length)
    stack = [root]
    while waiting:
        start, negated_end, _, number = heapq.heappop(waiting)
        end = -negated_end
        while stack[-1].end <= start:
            stack.pop()
        while stack[-1].end < end:
            around = stack[-1]
            if boxes[number].shape == "mention" and boxes[around.number].shape != "mention":
                heapq.heappush(waiting, entry(around.number, start, around.end))
                stack.pop().end = start
                if around.start == start:
                    stack[-1].children.pop()
            else:
                heapq.heappush(waiting, entry(number, around.end, end))
                end = around.end
        if len(stack) > MAX_DEPTH:
            raise InputError(
                f"more than {MAX_DEPTH} spans overlap at character {start}, too many to draw"
            )
        piece = Piece(number, start, end)
        stack[-1].children.append(piece)
        stack.append(piece)
    return root.children
