"""What the network reads besides token vectors. A change here needs a new architecture version."""

import numpy as np

from spacy_nested.arrays import Ints
from spacy_nested.claims.candidates import (
    FREE_WORD,
    N_LABELS,
    NOMINAL,
    NOTHING,
    OTHER_LABEL,
    PERSON,
    Units,
)
from spacy_nested.claims.cues import N_CUES

_EDGES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 24])
_N_BUCKETS = len(_EDGES) + 1
_N_KINDS = FREE_WORD + 1
_CLIMB = 3
_N_DEPTHS = _CLIMB + 2
# Whether the partner is a word, and whether it comes after the subject.
_N_SHAPES = 4

# The number of values that each column can take.
UNIT_SIZES = (N_LABELS * _N_KINDS, _N_KINDS * _N_BUCKETS, N_CUES, N_CUES, N_CUES)
PAIR_SIZES = (
    _N_SHAPES * _N_BUCKETS,
    _N_SHAPES * _N_DEPTHS * _N_DEPTHS,
    _N_SHAPES * _N_BUCKETS * 2,
    _N_SHAPES * (N_CUES + 1),
    _N_SHAPES * (N_CUES + 1),
    _N_SHAPES * 3 * 4,
    (OTHER_LABEL + 1) ** 2 * _N_KINDS * 2,
)
EDGE_SIZES = (_N_BUCKETS, N_CUES, 16, 4)


def bucket(counts: Ints) -> Ints:
    return np.searchsorted(_EDGES, counts, "right")


def unit_features(units: Units) -> Ints:
    cues = units.words.cues
    columns = (
        units.labels * _N_KINDS + units.kinds,
        units.kinds * _N_BUCKETS + bucket(units.ends - units.starts),
        cues[units.heads],
        cues[outside(units, -1)],
        cues[outside(units, 1)],
    )
    return np.stack(columns, 1)


def outside(units: Units, side: int) -> Ints:
    """The word before each unit (-1) or after it (1), or its own where the sentence ends."""
    starts, ends = units.sentence_bounds(np.arange(len(units)))
    return np.clip(units.starts - 1 if side < 0 else units.ends, starts, ends - 1)


def pair_features(units: Units, firsts: Ints, seconds: Ints) -> Ints:
    """Where two units stand, how they nest, and what lies between the phrases that hold them."""
    distances = units.heads[seconds] - units.heads[firsts]
    is_forward = distances > 0
    shapes = 2 * (seconds >= units.n_mentions) + is_forward
    first_depths, first_starts, first_ends = _outer_phrase(units, firsts, seconds)
    second_depths, second_starts, second_ends = _outer_phrase(units, seconds, firsts)
    gap_starts = np.where(is_forward, first_ends, second_ends)
    gap_ends = np.where(is_forward, second_starts, first_starts)
    gaps = np.maximum(gap_ends - gap_starts, 0)
    first_cues, last_cues = (
        np.where(gaps > 0, units.words.cues.take(places, mode="clip"), N_CUES)
        for places in (gap_starts, gap_ends - 1)
    )
    sentences_apart = np.abs(units.sentences[seconds] - units.sentences[firsts]).clip(max=2)
    labels = units.labels.clip(max=OTHER_LABEL)
    label_pairs = labels[firsts] * (OTHER_LABEL + 1) + labels[seconds]
    is_alike = units.labels[firsts] == units.labels[seconds]
    columns = (
        shapes * _N_BUCKETS + bucket(np.abs(distances)),
        (shapes * _N_DEPTHS + first_depths) * _N_DEPTHS + second_depths,
        (shapes * _N_BUCKETS + bucket(gaps)) * 2 + (first_depths <= 1),
        shapes * (N_CUES + 1) + first_cues,
        shapes * (N_CUES + 1) + last_cues,
        (shapes * 3 + sentences_apart) * 4 + _people_between(units, firsts, seconds).clip(0, 3),
        (label_pairs * _N_KINDS + units.kinds[seconds]) * 2 + is_alike,
    )
    return np.stack(columns, 1)


def _outer_phrase(units: Units, own: Ints, others: Ints) -> tuple[Ints, Ints, Ints]:
    """The largest mention around each unit that leaves the other out: its depth, and its bounds.

    A unit that holds the other has the depth 0, and the bounds of its core.
    """
    holds = units.contain(own, others)
    tops, depths = own, np.ones(len(own), int)
    for _ in range(_CLIMB):
        parents = units.parents[tops]
        climbs = (parents != NOTHING) & ~units.contain(parents, others)
        tops, depths = np.where(climbs, parents, tops), depths + climbs
    starts = np.where(holds, units.cores[own], units.starts[tops])
    return depths * ~holds, starts, np.where(holds, units.heads[own] + 1, units.ends[tops])


def _people_between(units: Units, firsts: Ints, seconds: Ints) -> Ints:
    """The names and pronouns of people, each of which is a rival for a subject's place."""
    mentions = slice(units.n_mentions)
    is_person = (units.labels[mentions] == PERSON) & (units.kinds[mentions] != NOMINAL)
    heads = units.heads[mentions][is_person]
    ends = units.heads[firsts], units.heads[seconds]
    before_last = np.searchsorted(heads, np.maximum(*ends))
    return before_last - np.searchsorted(heads, np.minimum(*ends), "right")


def edge_features(units: Units, subjects: Ints, anchors: Ints, places: Ints, side: int) -> Ints:
    """(values, places, columns): each place as the first (-1) or last (1) word of a value."""

    def is_edge_of(phrases: Ints) -> Ints:
        edges = units.starts[phrases] if side < 0 else units.ends[phrases] - 1
        return (phrases != NOTHING)[:, None] & (edges[:, None] == places)

    parents = units.parents[anchors]
    grandparents = np.where(parents == NOTHING, NOTHING, units.parents[parents])
    is_head, is_outer_head = (
        ((phrases != NOTHING) & (units.heads[phrases] == units.heads[anchors]))[:, None]
        for phrases in (parents, grandparents)
    )
    cores = units.heads[subjects] if side < 0 else units.cores[subjects]
    beyond_core = (places + side - cores[:, None]) * side
    is_apart = ((cores - units.heads[anchors]) * side > 0)[:, None]
    columns = (
        bucket(np.abs(places - units.heads[anchors, None])),
        units.words.cues[units.words.stay_in_doc(places + side, units.heads[anchors, None])],
        8 * is_head + 4 * is_edge_of(parents) + 2 * is_outer_head + is_edge_of(grandparents),
        is_apart * (2 + np.sign(beyond_core)),
    )
    return np.stack(columns, 2)
