"""The best one-to-one pairing of rows and columns, for a sparse table of gains."""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush


def best_assignment(gains: Sequence[Mapping[int, float]]) -> float:
    """The greatest total. Each row maps columns, from 0, to gains, and may stay unpaired.

    The Hungarian method by shortest augmenting paths. SciPy has it, but spaCy does not need SciPy.
    """
    # Each row has a column of its own, with a negative number, that stands for no partner.
    options = [{**row, -1 - at: 0.0} for at, row in enumerate(gains)]
    prices: dict[int, float] = {}
    holders: dict[int, int] = {}
    held: dict[int, int] = {}
    for newcomer in range(len(options)):
        reached: dict[int, tuple[float, int]] = {}
        queue: list[tuple[float, int, int]] = []
        row, base = newcomer, 0.0
        while True:
            for column, gain in options[row].items():
                if column not in reached:
                    heappush(queue, (base + prices.get(column, 0.0) - gain, column, row))
            cost, column, row = heappop(queue)
            while column in reached:
                cost, column, row = heappop(queue)
            reached[column] = cost, row
            if column not in holders:
                break
            row = holders[column]
            base = cost + options[row][column] - prices.get(column, 0.0)
        for other, (distance, _) in reached.items():
            prices[other] = prices.get(other, 0.0) + cost - distance
        while True:
            row = reached[column][1]
            holders[column] = row
            held[row], column = column, held.get(row, column)
            if row == newcomer:
                break
    return sum(options[row][column] for row, column in held.items())
