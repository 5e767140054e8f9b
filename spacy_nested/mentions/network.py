"""What a model family must provide, and the arrays that it reads and writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from spacy_nested.hypergraph.crossing import uncrossed
from spacy_nested.hypergraph.ranges import Ints

UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class SpanTable:
    """Labelled spans, a row each, over the tokens of a whole batch laid end to end.

    Ends are exclusive. `kinds` index `annotations.KINDS`. A missing head or kind is `UNKNOWN`.
    """

    starts: Ints
    ends: Ints
    labels: Ints
    head_starts: Ints
    head_ends: Ints
    kinds: Ints
    confidences: NDArray[np.float64]

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[int, int, int, int, int, int, float]]) -> Self:
        *offsets, confidences = np.array(rows, dtype=np.float64).reshape(-1, 7).T
        starts, ends, labels, head_starts, head_ends, kinds = np.array(offsets, dtype=np.int64)
        return cls(starts, ends, labels, head_starts, head_ends, kinds, confidences)

    @classmethod
    def join(cls, tables: Sequence[Self]) -> Self:
        names = (column.name for column in fields(cls))
        return cls(*(np.concatenate([getattr(table, name) for table in tables]) for name in names))

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Ints | NDArray[np.bool_] | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True, slots=True)
class Reading:
    """How scores become mentions: the user's threshold, and what the training data allowed."""

    threshold: float
    crossing: bool
    several_labels: bool


@dataclass(frozen=True, slots=True)
class Found:
    mentions: SpanTable
    near_misses: SpanTable


def choose(table: SpanTable, reading: Reading) -> Found:
    """The most confident spans that `reading` allows. The rest are near misses."""
    table = table.take(np.lexsort((-table.confidences, -table.ends, table.starts)))
    keep = table.confidences >= reading.threshold
    if not reading.several_labels:
        keep[1:] &= (np.diff(table.starts) != 0) | (np.diff(table.ends) != 0)
    if not reading.crossing:
        keep[keep] = uncrossed(table.starts[keep], table.ends[keep], table.confidences[keep])
    return Found(table.take(keep), table.take(~keep))


class MentionNetwork(torch.nn.Module):
    """Turns token vectors into mentions.

    `tokens` is (tokens, width), with no white space in it, and `lengths` cuts it into documents,
    none of them empty. A parameter that depends on the labels lists them first to last along its
    axis, so that adding a label only appends to it.
    """

    def loss(self, tokens: torch.Tensor, lengths: Ints, gold: SpanTable) -> torch.Tensor:
        """A scalar, summed over the batch."""
        raise NotImplementedError

    def find(self, tokens: torch.Tensor, lengths: Ints, reading: Reading) -> Found:
        raise NotImplementedError


# Called with the width of the token vectors and the number of labels.
NetworkFactory = Callable[[int, int], MentionNetwork]
