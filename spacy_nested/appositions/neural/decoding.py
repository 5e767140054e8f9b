"""From scored candidates to chains, and from pointers' logits to roles. No torch."""

from collections import defaultdict
from collections.abc import Iterator

import numpy

from spacy_nested.appositions.links import Chain, Link, chain_links
from spacy_nested.appositions.neural.candidates import Pairs
from spacy_nested.appositions.neural.phrases import PhraseIndex
from spacy_nested.appositions.syntax.arrays import Array, RowRange, rank_in_groups
from spacy_nested.appositions.syntax.mentions import ScoredSpans, pack, unpack

MAX_POINTED_LENGTH = 12
# What an organization's logit gains by being a mention or a name.
MENTION_BONUS = 2.0

# For each member of a chain, a candidate that holds it and the side that it is on.
Places = dict[RowRange, tuple[int, int]]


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
    starts, ends = unpack(pairs.keys)
    # A bare name is as confident as its mention, so the longer wins a tie.
    preference = (index.get(index.confidence, pairs.keys) + 1e-6 * (ends - starts)).sum(axis=1)
    best = numpy.flatnonzero(rank_in_groups(claim, preference) == 0)
    best = best[rank_in_groups(pairs.junction[best], pooled[best]) == 0]
    return best, pooled[best].clip(max=1)


def link_pairs(
    pairs: Pairs, left_is_head: Array, confidence: Array, is_title: Array
) -> Iterator[tuple[Chain, Places]]:
    """Phrases with one name are one member, whose bounds are what all of them cover.

    So a HEAD is its whole mention, unless a title or another ATTR lies inside that.
    """
    keys = pairs.keys.copy()
    keys[is_title, 1] = pairs.identities[is_title, 1]
    _, members = numpy.unique(pairs.identities, return_inverse=True)
    members = members.reshape(-1, 2)
    starts, ends = numpy.zeros(members.size, dtype=numpy.int64), numpy.full(members.size, 2**32)
    numpy.maximum.at(starts, members, unpack(keys)[0])
    numpy.minimum.at(ends, members, unpack(keys)[1])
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

    for chain in chain_links(links):
        head = chain.head
        chain.drop_overlaps()
        if chain.attrs:
            yield chain, {member: place(member, head) for member in (head, *chain.attrs)}


def read_pointers(logits: Array, attrs: Array, index: PhraseIndex) -> Array:
    """(ATTRs, 2, 2): the range of each one's role and organization, which is empty for none.

    `logits` is as `PairNetwork.point` gives it, and `attrs` holds the ATTRs' first rows.
    """
    odds = numpy.exp(logits - logits.max(axis=1, keepdims=True))
    is_absent = (odds[:, 0] / odds.sum(axis=1)).reshape(-1, 2, 2).mean(axis=2) > 0.5
    reach = numpy.arange(logits.shape[1] - 1)
    lengths = reach - reach[:, None] + 1
    firsts, lasts = numpy.nonzero((lengths > 0) & (lengths <= MAX_POINTED_LENGTH))
    scores = logits[:, 1 + firsts, 0::2] + logits[:, 1 + lasts, 1::2]
    spans = pack(attrs[:, None] + firsts, attrs[:, None] + lasts + 1)
    scores[..., 1] += MENTION_BONUS * index.get(index.confidence, spans)
    best = _choose_apart(scores, firsts, lasts, is_absent)
    ranges = attrs[:, None, None] + numpy.stack([firsts[best], lasts[best] + 1], axis=-1)
    return ranges * ~is_absent[..., None]


def _choose_apart(scores: Array, firsts: Array, lasts: Array, is_absent: Array) -> Array:
    """A role and an organization that share no word. The one that loses less gives way."""
    best = scores.argmax(axis=1)
    rival = best[:, None, ::-1]
    overlaps = (firsts[:, None] <= lasts[rival]) & (firsts[rival] <= lasts[:, None])
    apart = numpy.where(overlaps & ~is_absent[:, None, ::-1], -numpy.inf, scores)
    gives_way = (scores.max(axis=1) - apart.max(axis=1)).argmin(axis=1)
    return numpy.where(gives_way[:, None] == numpy.arange(2), apart.argmax(axis=1), best)


def fit_mention(mentions: ScoredSpans, organization: RowRange, limits: RowRange) -> RowRange:
    """The mention within `limits` that has these bounds, or else this name or this head."""
    start, end = organization
    low, high = numpy.searchsorted(mentions.keys, [limits[0] << 32, end << 32])
    near = mentions[numpy.arange(low, high)]
    near = near[(unpack(near.keys)[1] <= limits[1]) & (unpack(near.keys)[1] >= end)]
    key = start << 32 | end
    head_ends = unpack(near.heads)[1]
    has_head = (start < head_ends) & (head_ends <= end) & (unpack(near.keys)[1] == end)
    for fits in (near.keys == key, near.names == key, has_head):
        if fits.any():
            return divmod(int(near.keys[fits][near.confidences[fits].argmax()]), 2**32)
    return organization
