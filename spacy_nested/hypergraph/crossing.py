"""Spans that overlap without one holding the other."""

import numpy as np
from numpy.typing import NDArray

from spacy_nested.hypergraph.ranges import Ints


def uncrossed(starts: Ints, ends: Ints, scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which spans to keep so that none cross. A span gives way only to one that scores as high."""
    keep = np.ones(len(starts), dtype=bool)
    order = np.lexsort((-ends, starts))
    order = order[(ends - starts)[order] > 1]
    around: list[tuple[int, int, float]] = []
    for row, start, end, score in zip(
        order.tolist(), *(column[order].tolist() for column in (starts, ends, scores)), strict=True
    ):
        while around and around[-1][1] <= start:
            around.pop()
        depth = len(around)
        while depth and around[depth - 1][1] < end and around[depth - 1][2] < score:
            depth -= 1
        if depth and around[depth - 1][1] < end:
            keep[row] = False
            continue
        for beaten, _, _ in around[depth:]:
            keep[beaten] = False
        around[depth:] = [(row, end, score)]
    return keep
