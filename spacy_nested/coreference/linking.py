"""From the probabilities of antecedents to clusters."""

from collections.abc import Iterable

import numpy as np

from spacy_nested.coreference.clusters import Cluster, Clustering
from spacy_nested.coreference.network import Antecedents
from spacy_nested.english.name_matching import NameMatch

# Two entities whose names have nothing in common need this much, whatever the threshold.
UNRELATED_NAMES_THRESHOLD = 0.85
_NEGLIGIBLE = 0.005


def link_appositions(clustering: Clustering, pairs: Iterable[tuple[int, int, str]]) -> None:
    """`pairs` has the rows of a HEAD and an ATTR, and the ATTR's kind."""
    for head, attr, kind in pairs:
        first, second = clustering.cluster_of[head], clustering.cluster_of[attr]
        if first.compare(second, as_aliases=kind == "alias") != NameMatch.CONFLICT:
            clustering.join(first, second)


def link_antecedents(clustering: Clustering, antecedents: Antecedents, threshold: float) -> None:
    """Joins each mention in turn to the likeliest entity that the guards allow, if any.

    An entity's probability is the sum over its mentions.
    """
    is_likely = antecedents.probabilities > _NEGLIGIBLE
    is_likely &= antecedents.probabilities.sum(1, keepdims=True) >= threshold
    rows = antecedents.rows[is_likely].tolist()
    probabilities = antecedents.probabilities[is_likely].tolist()
    counts = is_likely.sum(1)
    anaphors = np.flatnonzero(counts)
    cluster_of, start = clustering.cluster_of, 0
    for anaphor, end in zip(anaphors.tolist(), np.cumsum(counts)[anaphors].tolist(), strict=True):
        totals: dict[Cluster, float] = {}
        for at in range(start, end):
            cluster = cluster_of[rows[at]]
            totals[cluster] = totals.get(cluster, 0.0) + probabilities[at]
        start, own = end, cluster_of[anaphor]
        for cluster in sorted(totals, key=totals.__getitem__, reverse=True):
            if totals[cluster] < threshold:
                break
            if cluster is own:
                continue
            match = own.compare(cluster)
            is_sure = totals[cluster] >= UNRELATED_NAMES_THRESHOLD
            if match == NameMatch.RELATED or (match == NameMatch.UNRELATED and is_sure):
                clustering.join(cluster, own)
                break


def measure_agreement(clustering: Clustering, antecedents: Antecedents) -> np.ndarray:
    """For each mention, the network's probability for where it ended up.

    That is its entity's earlier mentions, or having no antecedent if it is the first.
    """
    firsts = np.empty(len(antecedents.rows), dtype=np.int64)
    leaders = {cluster: min(cluster.rows) for cluster in clustering}
    firsts[:] = [leaders[cluster] for cluster in clustering.cluster_of]
    inside = (antecedents.probabilities * (firsts[antecedents.rows] == firsts[:, None])).sum(1)
    is_first = firsts == np.arange(len(firsts))
    return np.where(is_first, 1 - antecedents.probabilities.sum(1), inside).clip(0, 1)
