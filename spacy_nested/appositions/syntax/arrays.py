"""Array steps that keep the search for candidates linear and out of Python's loops."""

from collections.abc import Callable
from typing import Any

import numpy

Array = numpy.typing.NDArray[Any]
# A start and an exclusive end among the rows of `Tokens`.
RowRange = tuple[int, int]


def translate(keys: Array, function: Callable[[int], Any]) -> Array:
    """`function` of every key, called once per distinct key."""
    distinct, inverse = numpy.unique(keys, return_inverse=True)
    return numpy.array([function(key) for key in distinct.tolist()], dtype=numpy.int64)[inverse]


def shift(values: Array, offset: int) -> Array:
    """For each position, the value `offset` places on. The two ends repeat."""
    return values.take(numpy.arange(offset, len(values) + offset), mode="clip")


def next_where(mask: Array) -> Array:
    """For each position, the first true one at or after it, or else the last position."""
    positions = numpy.where(mask, numpy.arange(len(mask)), len(mask) - 1)
    return numpy.minimum.accumulate(positions[::-1])[::-1]


def previous_where(mask: Array) -> Array:
    """For each position, the last true one at or before it, or else 0."""
    return numpy.maximum.accumulate(numpy.where(mask, numpy.arange(len(mask)), 0))


def reduce_ranges(ufunc: numpy.ufunc, values: Array, starts: Array, ends: Array) -> Array:
    """`ufunc.reduce(values[start:end])` for non-empty ranges that end before the last value."""
    # `reduceat` also reduces the stretch from each end to the next start, which is empty when
    # the starts fall.
    order = numpy.argsort(-starts, kind="stable")
    reduced = numpy.empty(len(starts), dtype=values.dtype)
    if len(starts):
        bounds = numpy.stack([starts[order], ends[order]], axis=1).ravel()
        reduced[order] = ufunc.reduceat(values, bounds)[::2]
    return reduced


def rank_in_groups(groups: Array, priorities: Array) -> Array:
    """0 for the highest priority in each group, 1 for the next, and so on."""
    order = numpy.lexsort((-priorities, groups))
    ranks = numpy.empty(len(groups), dtype=numpy.int64)
    ranks[order] = numpy.arange(len(groups)) - numpy.searchsorted(groups[order], groups[order])
    return ranks


def look_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The values of sorted `keys`, and zero for a wanted key that is not among them."""
    if not len(keys):
        return numpy.zeros(wanted.shape, dtype=values.dtype)
    found = numpy.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return values[found] * (keys[found] == wanted)


def measure_tree(governors: Array) -> tuple[Array, Array, Array]:
    """Each node's depth, and the first and last node of its subtree. A root governs itself."""
    first, last = numpy.arange(len(governors)), numpy.arange(len(governors))
    depths = (governors != first).astype(numpy.int64)
    # Each round doubles the reach, since a long list can be parsed as one chain.
    ancestors = governors
    for _ in range(len(governors).bit_length()):
        numpy.minimum.at(first, ancestors, first.copy())
        numpy.maximum.at(last, ancestors, last.copy())
        above = depths[ancestors]
        if not above.any():
            break
        depths, ancestors = depths + above, ancestors[ancestors]
    return depths, first, last
