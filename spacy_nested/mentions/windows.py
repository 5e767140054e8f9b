"""Overlapping windows, which let an LSTM read a long document in parallel."""

from dataclasses import dataclass

import numpy as np

from spacy_nested.hypergraph.ranges import Ints, unroll

# Padded tokens per call of the LSTM: enough for full-speed matrix products, and in the cache.
GROUP_TOKENS = 6144
_EFFICIENT_ROWS = 24


@dataclass(frozen=True, slots=True)
class WindowGroup:
    """Windows of like length, padded at the end, for reading forwards and backwards."""

    tokens: Ints  # (2 directions, steps, windows): the token that each step reads
    kept: Ints  # the steps, flattened, that are neither context nor padding


def plan_windows(lengths: Ints, window: int, context: int) -> list[WindowGroup]:
    """In each direction every token is kept once, after `context` tokens of its own document."""
    counts = np.where(lengths > 0, np.maximum(-((context - lengths) // window), 1), 0)
    owners, ranks = unroll(counts)
    offsets = ranks * window
    sizes = np.minimum(window + context, lengths[owners] - offsets)
    doc_ends = np.cumsum(lengths)[owners]
    forward_firsts, backward_firsts = doc_ends - lengths[owners] + offsets, doc_ends - 1 - offsets

    groups = []
    waiting = np.argsort(-sizes, kind="stable")
    while len(waiting):
        longest = sizes[waiting[0]]
        rows = waiting[: max(GROUP_TOKENS // longest, 1)]
        rows = rows[: max(np.count_nonzero(sizes[rows] > 0.75 * longest), _EFFICIENT_ROWS)]
        waiting = waiting[len(rows) :]
        steps = np.arange(longest)[:, None]
        kept = (steps < sizes[rows]) & ((steps >= context) | (ranks[rows] == 0))
        steps = np.minimum(steps, sizes[rows] - 1)
        tokens = np.stack([forward_firsts[rows] + steps, backward_firsts[rows] - steps])
        groups.append(WindowGroup(tokens, np.flatnonzero(kept)))
    return groups
