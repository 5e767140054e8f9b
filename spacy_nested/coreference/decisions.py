"""The small model that turns the network's scores into a choice of entity, and a confidence.

The network compares two mentions. This model adds what is known of the whole entity.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from math import exp
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_nested.arrays import Ints
from spacy_nested.coreference.clusters import Clustering
from spacy_nested.coreference.evidence.table import PRONOUN, MentionTable
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.english.tokens import Agreement

Floats = NDArray[np.float64]
# A link with this confidence is trusted to carry a description, or to replace a pronoun.
SURE = 0.75
_MENTIONS_IN_A_PARAGRAPH = 20
_LEAST = 1e-3


class Sort(IntEnum):
    """Each sort of mention has weights of its own. Stored ones depend on the order."""

    PERSON_NAME = 0
    OTHER_NAME = auto()
    NOUN_PHRASE = auto()
    HE_OR_SHE = auto()
    I_OR_YOU = auto()
    OTHER_PRONOUN = auto()


class Option(NamedTuple):
    """The features of joining one entity, or of starting one. Stored weights depend on them."""

    log_probability: float
    is_new: float = 0
    log_size: float = 0
    is_named: float = 0
    has_other_label: float = 0
    gender_agreement: float = 0
    # The rest compare two names. A bearer is an entity whose name fits the mention's.
    has_same_name: float = 0
    has_unrelated_name: float = 0
    is_only_bearer: float = 0
    is_one_of_bearers: float = 0
    is_latest_bearer: float = 0
    has_used_name: float = 0
    share_of_uses: float = 0
    is_person_and_thing: float = 0


@dataclass(frozen=True)
class Weights:
    """`choice` is (sorts, features of an `Option`), and `confidence` (sorts, `link_features`)."""

    choice: Floats
    confidence: Floats


# These take the network at its word, but for names. Calibration starts from them.
PLAIN_WEIGHTS = Weights(
    np.array(
        [
            [1, 0, 0, 0, 0, 1, 8, 0, 5, 2, 0.5, 1.5, 1.5, -5],
            [1, 0, 0, 0, 0, 0, 8, 0, 5, 0, 0, 5, 1.5, -5],
            [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        ]
    ),
    np.array([[1.0, 0, 0, 0, 0, 0, 0, 0, 0]] * len(Sort)),
)

# For a model that has not been calibrated. The confidences were fitted to an `AntecedentRanker.v1`.
DEFAULT_WEIGHTS = Weights(
    PLAIN_WEIGHTS.choice,
    np.array(
        [
            [0.52, -0.05, 0, 0, 0.03, 0.31, 0, -0.15, 0.03],
            [0.67, -0.16, 0, 0, -0.09, 0.11, 0, -0.56, -0.09],
            [0.86, -0.13, 0, 0, 0.0, 0.05, 0, 0.1, -0.42],
            [0.8, -0.11, 0, 0, -0.05, -0.05, 0, 0.16, 0.39],
            [1.03, 0.08, 0, 0, -0.23, -0.23, 0, 0.51, -0.29],
            [0.91, 0.04, 0, 0, 0.08, -0.5, 0, 0.22, -0.53],
        ]
    ),
)


def sort_mentions(table: MentionTable, is_named: NDArray[np.bool_]) -> Ints:
    agreements = table.agreements
    cases = {
        Sort.PERSON_NAME: is_named & (np.array(table.labels) == "person"),
        Sort.OTHER_NAME: is_named,
        Sort.HE_OR_SHE: np.isin(agreements, (Agreement.HE, Agreement.SHE)),
        Sort.I_OR_YOU: np.isin(agreements, (Agreement.FIRST_SINGULAR, Agreement.SECOND)),
        Sort.OTHER_PRONOUN: table.kinds == PRONOUN,
    }
    return np.select(list(cases.values()), list(map(int, cases)), Sort.NOUN_PHRASE)


def weigh(options: Sequence[Option], weights: Sequence[float]) -> list[float]:
    """The probability of each option."""
    scores = [sum(map(mul, option, weights)) for option in options]
    highest = max(scores)
    odds = [exp(score - highest) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def link_features(clustering: Clustering, table: MentionTable, ranking: Ranking) -> Floats:
    """(mentions, 9): how sure each one's links are, and what it is linked to.

    The log odds are those of its path, its last link, its entity's mean link, and the network's
    own vote for the entity.
    """
    anchors = np.array([cluster.anchor for cluster in clustering.cluster_of])
    means = np.bincount(anchors, clustering.links)[anchors] / np.bincount(anchors)[anchors]
    votes = (ranking.probabilities * (anchors[ranking.rows] == anchors[:, None])).sum(1)
    chances = np.clip([clustering.paths, clustering.links, means, votes], _LEAST, 1 - _LEAST)
    log_odds = np.log(chances / (1 - chances))
    # A mention that only later ones link to has no vote.
    log_odds[-1, votes < _LEAST] = 0
    is_named, is_person = np.array(
        [(bool(name), bool(name and name.is_person)) for name in clustering.names]
    )[anchors].T
    distances = np.log1p(np.abs(np.arange(len(anchors)) - anchors) / _MENTIONS_IN_A_PARAGRAPH)
    has_same_head = table.head_words == table.head_words[anchors]
    facts = is_named, is_person, has_same_head, distances, np.ones(len(anchors))
    return np.column_stack([*log_odds, *facts])


def confidences(features: Floats, sorts: Ints, weights: Weights) -> Floats:
    return 1 / (1 + np.exp(-(features * weights.confidence[sorts]).sum(1)))
