"""From scored candidates to drafts. No torch."""

from collections import defaultdict
from collections.abc import Iterator

import numpy

from spacy_nested.appositions.drafts import Draft, Link, draft_appositions
from spacy_nested.appositions.neural.candidates import Pairs
from spacy_nested.appositions.neural.features import PAIR_FEATURES, PairInputs
from spacy_nested.appositions.syntax.labels import Pause
from spacy_nested.appositions.syntax.phrase_index import PhraseIndex
from spacy_nested.appositions.syntax.tokens import RowRange
from spacy_nested.arrays import Array, Ranges, rank_in_groups
from spacy_nested.english.acronyms import LetterMatch

FAVOURED_MARGIN = 3.0

# For each member of a draft, a candidate that holds it and the side that it is on.
Places = dict[RowRange, tuple[int, int]]


def find_initials(pairs: Pairs, inputs: PairInputs) -> tuple[Array, Array]:
    """Whether one phrase is the other's initials, and the second of them is in brackets.

    And for those, whether the left one is the short one.
    """
    match = inputs.pair[:, list(PAIR_FEATURES).index("acronym")] - 1
    is_initials = (match > 0) & (match % LetterMatch.INITIALS == 0)
    return is_initials & (pairs.pause == Pause.OPEN), match >= len(LetterMatch)


def favour(logits: Array, junction: Array, is_favoured: Array) -> Array:
    """Lifts these candidates, in their order, above their rivals and above "none"."""
    _, groups = numpy.unique(junction, return_inverse=True)
    own, rivals = numpy.full(len(logits), -numpy.inf), numpy.zeros(len(logits))
    numpy.maximum.at(own, groups[is_favoured], logits[is_favoured])
    numpy.maximum.at(rivals, groups[~is_favoured], logits[~is_favoured])
    lift = (rivals + FAVOURED_MARGIN - own).clip(min=0)
    return logits + numpy.where(is_favoured, lift[groups], 0)


def choose_pairs(index: PhraseIndex, pairs: Pairs, probability: Array) -> tuple[Array, Array]:
    """The best candidate at each junction, and its confidence.

    Candidates that say the same thing pool their probability. Of those, the likeliest mentions
    give the bounds.
    """
    order = numpy.lexsort((*pairs.identities.T, pairs.junction))
    claims = numpy.column_stack([pairs.junction, pairs.identities])[order]
    claim = numpy.empty(len(pairs), dtype=numpy.int64)
    claim[order] = numpy.cumsum(numpy.diff(claims, axis=0, prepend=-1).any(axis=1)) - 1
    pooled = numpy.bincount(claim, probability)[claim]
    starts, ends = Ranges.from_keys(pairs.keys)
    # A bare name is as confident as its mention, so the longer wins a tie.
    preference = (index.get(index.confidence, pairs.keys) + 1e-6 * (ends - starts)).sum(axis=1)
    best = numpy.flatnonzero(rank_in_groups(claim, preference) == 0)
    best = best[rank_in_groups(pairs.junction[best], pooled[best]) == 0]
    return best, pooled[best].clip(max=1)


def link_pairs(
    pairs: Pairs, left_is_head: Array, confidence: Array, is_title: Array
) -> Iterator[tuple[Draft, Places]]:
    """Phrases with one name are one member, whose bounds are what all of them cover.

    So a HEAD is its whole mention, unless a title or another ATTR lies inside that.
    """
    keys = pairs.keys.copy()
    keys[is_title, 1] = pairs.identities[is_title, 1]
    _, members = numpy.unique(pairs.identities, return_inverse=True)
    members = members.reshape(-1, 2)
    starts, ends = (
        numpy.zeros(members.size, dtype=numpy.int64),
        numpy.full(members.size, numpy.iinfo(numpy.int64).max),
    )
    numpy.maximum.at(starts, members, Ranges.from_keys(keys).starts)
    numpy.minimum.at(ends, members, Ranges.from_keys(keys).ends)
    ranges = numpy.stack([starts[members], ends[members]], axis=-1).tolist()
    links = [
        Link(tuple(left), tuple(right), head, score)
        for (left, right), head, score in zip(
            ranges, left_is_head.tolist(), confidence.tolist(), strict=True
        )
    ]

    places: defaultdict[RowRange, dict[int, int]] = defaultdict(dict)
    for pair in numpy.argsort(confidence, kind="stable").tolist():
        places[links[pair].left][0] = places[links[pair].right][1] = pair

    def place(member: RowRange, head: RowRange) -> tuple[int, int]:
        """Prefers the link that joins the member towards its HEAD."""
        side = int(member > head)
        side = side if side in places[member] else 1 - side
        return places[member][side], side

    for draft in draft_appositions(links):
        head = draft.head
        draft.drop_overlaps()
        if draft.attrs:
            yield draft, {member: place(member, head) for member in (head, *draft.attrs)}
