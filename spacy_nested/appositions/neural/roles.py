"""The role and the organization inside each description or title."""

import numpy
import torch
from torch import Tensor

from spacy_nested.appositions.drafts import Draft
from spacy_nested.appositions.neural.decoding import Places
from spacy_nested.appositions.neural.features import PairInputs
from spacy_nested.appositions.neural.network import PAIRS_AT_ONCE, PairNetwork
from spacy_nested.appositions.syntax.analysis import Analysis
from spacy_nested.appositions.syntax.labels import EntityType, entity_of
from spacy_nested.appositions.syntax.mentions import ScoredSpans
from spacy_nested.appositions.syntax.phrase_index import PhraseIndex
from spacy_nested.appositions.syntax.tokens import RowRange
from spacy_nested.arrays import Array, Ranges
from spacy_nested.english.name_words import POSSESSIVES
from spacy_nested.english.outsiders import OUTSIDERS

MAX_POINTED_LENGTH = 12
# What an organization's logit gains by being a mention or a name.
MENTION_BONUS = 2.0


@torch.no_grad()
def add_roles(
    analysis: Analysis,
    index: PhraseIndex,
    network: PairNetwork,
    states: Tensor,
    inputs: PairInputs,
    linked: list[tuple[Draft, Places]],
) -> None:
    described = [
        (draft, attr, places[attr])
        for draft, places in linked
        for attr in draft.attrs
        if draft.kinds.get(attr, "description") in ("description", "title")
    ]
    mentions = analysis.mentions.likely()
    for start in range(0, len(described), PAIRS_AT_ONCE):
        drafts, attrs, places = zip(*described[start : start + PAIRS_AT_ONCE], strict=True)
        positions, sides = numpy.array(places).T
        own, numbers = inputs[positions], numpy.arange(len(sides))
        logits = network.point(states, own, network.score(states, own), numbers, sides)
        firsts = own.rows[numbers, sides, 0].astype(numpy.int64)
        ranges = read_pointers(logits.cpu().numpy(), firsts, index).tolist()
        for draft, attr, (role, organization) in zip(drafts, attrs, ranges, strict=True):
            if _is_wording(analysis, role, attr):
                draft.roles[attr] = tuple(role)
            is_role = attr in draft.roles
            if not OUTSIDERS.isdisjoint(analysis.tokens.words(*(role if is_role else attr))):
                continue
            # A body is named beside a role, and is never all of the description.
            if _is_wording(analysis, organization, attr) and tuple(organization) != attr:
                is_first = is_role and organization[1] <= role[0]
                limits = (attr[0], role[0]) if is_first else (max(attr[0], role[1]), attr[1])
                body = fit_mention(mentions, organization, limits)
                if not _is_person(analysis, mentions, body):
                    draft.organizations[attr] = body
            elif is_role and (owner := _find_owner(analysis, mentions, attr[0], role[0])):
                draft.organizations[attr] = owner


def _is_wording(analysis: Analysis, part: RowRange, attr: RowRange) -> bool:
    """Whether the part lies inside the ATTR, and is more than punctuation."""
    is_inside = attr[0] <= part[0] < part[1] <= attr[1]
    return is_inside and any(map(str.isalnum, "".join(analysis.tokens.words(*part))))


def _is_person(analysis: Analysis, mentions: ScoredSpans, bounds: RowRange) -> bool:
    return any(
        (first, last) == bounds and entity_of(analysis.tokens.strings[label]) == EntityType.PERSON
        for first, last, label in mentions.inside(*bounds)
    )


def _find_owner(analysis: Analysis, mentions: ScoredSpans, start: int, end: int) -> RowRange | None:
    """The body or place that opens this stretch as a possessor: "[the club's] new coach"."""
    tokens = analysis.tokens
    for first, last, label in reversed(mentions.inside(start, end)):
        is_body = entity_of(tokens.strings[label]) in (EntityType.ORGANIZATION, EntityType.LOCATION)
        if first == start and is_body and set(tokens.words(last - 1, last + 1)) & POSSESSIVES:
            return first, last
    return None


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
    spans = Ranges(attrs[:, None] + firsts, attrs[:, None] + lasts + 1).keys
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
    near = mentions[Ranges(limits[0], end).find_starting_inside(mentions.keys)]
    near = near[
        (Ranges.from_keys(near.keys).ends <= limits[1]) & (Ranges.from_keys(near.keys).ends >= end)
    ]
    key = Ranges(start, end).keys
    head_ends = Ranges.from_keys(near.heads).ends
    has_head = (start < head_ends) & (head_ends <= end) & (Ranges.from_keys(near.keys).ends == end)
    for fits in (near.keys == key, near.names == key, has_head):
        if fits.any():
            return Ranges.from_keys(int(near.keys[fits][near.confidences[fits].argmax()]))
    return organization
