"""How many gold mentions each kind of model could find, given a perfect scorer."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from spacy_nested.annotations import Bounds
from spacy_nested.hypergraph.proposals import MAX_DEPTH, gold_arcs, propose
from spacy_nested.scoring.metrics import Extent

# The longest span that spancat's default suggester offers.
SPANCAT_MAX_TOKENS = 3


def in_tokens(extents: Iterable[Extent], doc: Doc) -> dict[Extent, Bounds]:
    """The token bounds of those mentions that start and end where tokens of `doc` do."""
    starts = {token.idx: token.i for token in doc}
    ends = {token.idx + len(token): token.i + 1 for token in doc}
    return {
        extent: (starts[extent.start], ends[extent.end])
        for extent in extents
        if all(start in starts and end in ends for start, end in extent.parts or [extent.bounds])
    }


def count_reachable(spans: Iterable[Bounds], n_tokens: int) -> Counter[str]:
    """`spans` are token bounds, repeated for each label that they have."""
    n_labels = Counter(spans)
    if not n_labels:
        return Counter()
    starts, ends = np.array(list(n_labels)).T
    # Gold arcs are 0 or 1, so every threshold between gives the same proposals.
    starts, ends = propose(gold_arcs(starts, ends, n_tokens), np.array([n_tokens]), 0.5, MAX_DEPTH)
    proposed = zip(starts.tolist(), ends.tolist(), strict=True)
    return Counter(
        nested_mentions=sum(n_labels[span] for span in proposed),
        flat=most_disjoint(n_labels),
        spancat=sum(n for (start, end), n in n_labels.items() if end - start <= SPANCAT_MAX_TOKENS),
    )


def most_disjoint(spans: Iterable[Bounds]) -> int:
    """The size of the largest subset with no overlap: always take the span that ends first."""
    count = free_from = 0
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start >= free_from:
            count, free_from = count + 1, end
    return count


def best_f1(n_reachable: int, n_gold: int) -> float:
    """A perfect scorer predicts nothing false, so only recall falls short."""
    return 2 * n_reachable / (n_reachable + n_gold)
