"""What a picture shows, as boxes over character offsets, and how they fit inside one another."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from spacy.tokens import Doc

from spacy_nested.annotations import Apposition, get_appositions, get_mentions
from spacy_nested.errors import InputError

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
    head: tuple[int, int] | None = None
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
    boxes = []
    for number, apposition in enumerate(get_appositions(doc), start=1):
        boxes += apposition_boxes(apposition, number)
    for mention in get_mentions(doc, key):
        span = doc[mention.start : mention.end]
        head = doc[mention.head[0] : mention.head[1]] if mention.head else None
        boxes.append(
            Box(
                span.start_char,
                span.end_char,
                label=mention.label,
                tag=mention.label,
                head=(head.start_char, head.end_char) if head else None,
                confidence=mention.confidence,
                kind=mention.kind,
            )
        )
    return boxes


def apposition_boxes(apposition: Apposition, number: int) -> list[Box]:
    def box(start: int, end: int, tag: str, shape: Shape) -> Box:
        return Box(start, end, APPOSITION, tag, shape, confidence=apposition.confidence)

    members = [apposition.head, *apposition.attrs]
    tags = [f"HEAD {number}", *(f"ATTR {number} {kind}" for kind in apposition.kinds)]
    start = min(member.start_char for member in members)
    end = max(member.end_char for member in members)
    return [
        box(start, end, f"{APPOSITION} {number}", "tie"),
        *(
            box(member.start_char, member.end_char, tag, "role")
            for member, tag in zip(members, tags, strict=True)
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
