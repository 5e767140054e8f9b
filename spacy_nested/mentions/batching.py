"""Training batches of bounded size, however long the documents are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from spacy_nested.annotations import Mention
from spacy_nested.mentions.gold import gold_table
from spacy_nested.mentions.model import Batch, has_listener, visible_tokens
from spacy_nested.mentions.network import UNKNOWN, SpanTable

MAX_LESSON_TOKENS = 6000


@dataclass(frozen=True, slots=True)
class Lesson:
    batch: Batch
    gold: SpanTable


def plan_lessons(
    model: Model,
    docs: Sequence[Doc],
    golds: Sequence[Sequence[Mention] | None],
    labels: Sequence[str],
) -> Iterator[Lesson]:
    """One lesson, or several whose gradients add up. An unannotated document teaches nothing."""
    if has_listener(model):
        # A listener takes exactly the Docs that its source saw.
        tokens = [
            visible_tokens(doc)[: 0 if gold is None else None]
            for doc, gold in zip(docs, golds, strict=True)
        ]
        table = gold_table([gold or () for gold in golds], list(map(len, tokens)), labels)
        yield Lesson(Batch(list(docs), tokens), table)
        return

    pieces: list[Doc] = []
    tables: list[SpanTable] = []
    n_tokens = 0
    for doc, gold in zip(docs, golds, strict=True):
        if gold is None or not len(doc):
            continue
        for piece, table in _cut(doc, gold_table([gold], [], labels)):
            if pieces and n_tokens + len(piece) > MAX_LESSON_TOKENS:
                yield Lesson(Batch.of(pieces), SpanTable.join(tables))
                pieces, tables, n_tokens = [], [], 0
            pieces.append(piece)
            tables.append(_shift(table, n_tokens))
            n_tokens += len(visible_tokens(piece))
    if pieces:
        yield Lesson(Batch.of(pieces), SpanTable.join(tables))


def _cut(doc: Doc, gold: SpanTable) -> Iterator[tuple[Doc, SpanTable]]:
    """Pieces of about `MAX_LESSON_TOKENS`, cut only where no gold span is open."""
    visible = visible_tokens(doc)
    if len(visible) <= MAX_LESSON_TOKENS:
        yield doc, gold
        return
    opened, closed = (
        np.bincount(x, minlength=len(visible) + 1) for x in (gold.starts + 1, gold.ends)
    )
    free = np.flatnonzero(np.cumsum(opened - closed) == 0)
    wanted = np.arange(0, len(visible), MAX_LESSON_TOKENS)
    cuts = np.unique([*free[np.searchsorted(free, wanted)], len(visible)])
    for start, end in pairwise(cuts.tolist()):
        inside = gold.take((gold.starts >= start) & (gold.starts < end))
        yield doc[visible[start] : visible[end - 1] + 1].as_doc(), _shift(inside, -start)


def _shift(table: SpanTable, offset: int) -> SpanTable:
    head_offsets = np.where(table.head_starts == UNKNOWN, 0, offset)
    return SpanTable(
        table.starts + offset,
        table.ends + offset,
        table.labels,
        table.head_starts + head_offsets,
        table.head_ends + head_offsets,
        table.kinds,
        table.confidences,
    )
