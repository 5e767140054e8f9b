"""Training batches of bounded size, however long the documents are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from spacy_nested.mentions.table import SpanTable
from spacy_nested.mentions.tokens import Batch, visible_tokens

MAX_TRAINING_TOKENS = 6000


@dataclass(frozen=True, slots=True)
class TrainingBatch:
    batch: Batch
    gold: SpanTable

    @classmethod
    def of(cls, docs: Sequence[Doc], golds: Sequence[SpanTable | None]) -> "TrainingBatch":
        """The network reads no token of an unannotated document, which so teaches nothing."""
        tokens = [
            visible_tokens(doc)[: 0 if gold is None else None]
            for doc, gold in zip(docs, golds, strict=True)
        ]
        tables = [SpanTable.from_rows([]) if gold is None else gold for gold in golds]
        return cls(Batch(list(docs), tokens), SpanTable.end_to_end(tables, list(map(len, tokens))))


def bounded_batches(
    docs: Sequence[Doc], golds: Sequence[SpanTable | None]
) -> Iterator[TrainingBatch]:
    """The annotated documents, in one batch or in several whose gradients add up."""
    pieces: list[Doc] = []
    tables: list[SpanTable] = []
    n_tokens = 0
    for doc, gold in zip(docs, golds, strict=True):
        if gold is None or not len(doc):
            continue
        for piece, table in _cut(doc, gold):
            if pieces and n_tokens + len(piece) > MAX_TRAINING_TOKENS:
                yield TrainingBatch.of(pieces, tables)
                pieces, tables, n_tokens = [], [], 0
            pieces.append(piece)
            tables.append(table)
            n_tokens += len(visible_tokens(piece))
    if pieces:
        yield TrainingBatch.of(pieces, tables)


def _cut(doc: Doc, table: SpanTable) -> Iterator[tuple[Doc, SpanTable]]:
    """Pieces of about `MAX_TRAINING_TOKENS`, cut only where no gold span is open."""
    visible = visible_tokens(doc)
    if len(visible) <= MAX_TRAINING_TOKENS:
        yield doc, table
        return
    gold, unannotated = table.split_unannotated()
    opened, closed = (
        np.bincount(x, minlength=len(visible) + 1) for x in (gold.starts + 1, gold.ends)
    )
    free = np.flatnonzero(np.cumsum(opened - closed) == 0)
    wanted = np.arange(0, len(visible), MAX_TRAINING_TOKENS)
    cuts = np.unique([*free[np.searchsorted(free, wanted)], len(visible)])
    for start, end in pairwise(cuts.tolist()):
        inside = gold.take((gold.starts >= start) & (gold.starts < end)).shifted(-start)
        throughout = replace(unannotated, ends=np.full_like(unannotated.ends, end - start))
        piece = doc[visible[start] : visible[end - 1] + 1].as_doc()
        yield piece, SpanTable.join([inside, throughout])
