"""What copulas say of entities."""

from collections.abc import Iterator

import numpy as np

from spacy_nested.coreference.clusters import Clustering
from spacy_nested.coreference.evidence.table import PRONOUN, Junction, MentionTable
from spacy_nested.english.copulas import is_stated

# How far the subject, a negation or a question mark is looked for.
_CLAUSE_TOKENS, _CLAUSE_MENTIONS = 40, 20


def find_predicates(table: MentionTable, clustering: Clustering) -> Iterator[int]:
    """The rows that a plain copula equates with another mention of their entity.

    That is "a judge" in "Ann is a judge", and "the winner" in "the winner is Ann".
    """
    cluster_of = clustering.cluster_of
    is_common = ~table.is_named & (table.kinds != PRONOUN)
    for row in np.flatnonzero(table.junctions == Junction.COPULA).tolist():
        subjects = [
            other
            for other in range(max(row - _CLAUSE_MENTIONS, 0), row)
            if cluster_of[other] is cluster_of[row]
            and table.sentences[other] == table.sentences[row]
            and table.ends[other] <= table.starts[row]
        ]
        if is_common[row]:
            described = [row] if subjects else []
        else:
            beside = [at for at in subjects if table.ends[at] == table.neighbours[row] + 1]
            described = [at for at in beside if is_common[at] and table.is_named[row]]
        if described and _is_stated(table, row):
            yield described[0]


def _is_stated(table: MentionTable, row: int) -> bool:
    tokens, start, end = table.tokens, table.starts[row], table.ends[row]
    first, last = tokens.offsets[table.docs[row] : table.docs[row] + 2]

    def read(start: int, end: int) -> list[str]:
        places = np.arange(start, end)
        places = places[tokens.ends_paragraph[places] | ~tokens.is_space[places]]
        texts = zip(tokens.texts(places), tokens.ends_paragraph[places].tolist(), strict=True)
        return ["." if ends_paragraph else text for text, ends_paragraph in texts]

    return is_stated(
        read(max(start - _CLAUSE_TOKENS, first), start),
        read(start, start + 1),
        read(end, min(end + _CLAUSE_TOKENS, last - 1)),
    )
