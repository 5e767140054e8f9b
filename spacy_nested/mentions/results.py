"""From a network's table for a whole batch to each document's mentions."""

from collections.abc import Sequence, Set
from itertools import pairwise, repeat

import numpy as np

from spacy_nested.annotations import KINDS, Mention
from spacy_nested.mentions.model import Batch
from spacy_nested.mentions.network import UNKNOWN, SpanTable


def split_table(
    table: SpanTable, batch: Batch, labels: Sequence[str], traits: Set[str]
) -> list[list[Mention]]:
    """Offsets become each Doc's own. Heads and kinds are given only if they were learned."""
    table = table.take(np.lexsort((-table.ends, table.starts)))
    tokens = np.concatenate(batch.tokens)
    has_heads = (table.head_starts != UNKNOWN) & ("heads" in traits)
    heads = np.where(has_heads, [table.head_starts, table.head_ends - 1], 0)
    # UNKNOWN picks the last item.
    kinds = (*KINDS, None)
    mentions = list(
        map(
            Mention,
            tokens[table.starts].tolist(),
            (tokens[table.ends - 1] + 1).tolist(),
            [labels[label] for label in table.labels.tolist()],
            [
                (first, last + 1) if known else None
                for known, first, last in zip(
                    has_heads.tolist(), *tokens[heads].tolist(), strict=True
                )
            ],
            [kinds[kind] for kind in table.kinds.tolist()] if "kinds" in traits else repeat(None),
            table.confidences.tolist(),
        )
    )
    cuts = np.searchsorted(table.starts, np.cumsum([0, *map(len, batch.tokens)]))
    return [mentions[start:end] for start, end in pairwise(cuts.tolist())]
