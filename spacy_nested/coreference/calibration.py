"""Fitting the weights of `decisions` to documents that the network has not been trained on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
import torch
from spacy.training import Example

from spacy_nested.annotations import Mention
from spacy_nested.coreference.alignment import MentionFinder
from spacy_nested.coreference.assembly import read_attributes
from spacy_nested.coreference.decisions import (
    PLAIN_WEIGHTS,
    Floats,
    Option,
    Sort,
    Weights,
    link_features,
)
from spacy_nested.coreference.decoding import Choice, Linker
from spacy_nested.coreference.gold import UNKNOWN, Coverage, Verdict, assign_entities, judge_pair
from spacy_nested.coreference.modules import marginal_loss
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.coreference.speech.finding import find_speeches
from spacy_nested.coreference.speech.table import QuoteTable
from spacy_nested.minimizing import minimize

# A choice changes the entities that later choices see, so the fit is repeated on its own results.
_ROUNDS = 2
# The pull towards the default weights, which keeps rare features sane.
_PRIOR = 2.0
# An entity's features say little of these, and corpora disagree on which of them to link.
_LEFT_TO_THE_NETWORK = (Sort.NOUN_PHRASE, Sort.OTHER_PRONOUN)
_GENDER = Option._fields.index("gender_agreement")


class Sample(NamedTuple):
    """One document, after the network has read it. `weight` is that of each of its mentions."""

    example: Example
    mentions: Sequence[Mention]
    quotes: QuoteTable
    ranking: Ranking
    coverage: Coverage = "all"
    weight: float = 1.0


class _Case(NamedTuple):
    sort: int
    options: Sequence[Sequence[float]]
    verdicts: Sequence[int]
    weight: float


def fit_weights(samples: Sequence[Sample], threshold: float) -> Weights:
    entities = [_read_gold(sample) for sample in samples]
    weights = PLAIN_WEIGHTS
    for round_ in range(_ROUNDS + 1):
        choices, links = list[_Case](), list[_Case]()
        for sample, gold in zip(samples, entities, strict=True):
            linker = _link(sample, weights, threshold)
            choices += _judge_choices(linker, gold, sample.weight)
            links += _judge_links(linker, gold, sample)
        if round_ < _ROUNDS:
            choice = _fit(choices, PLAIN_WEIGHTS.choice).copy()
            # The network has already weighed gender, and a fit can overshoot in undoing that.
            choice[:, _GENDER] = choice[:, _GENDER].clip(0)
            weights = Weights(choice, weights.confidence)
    # A sort with few links stays near what all sorts have in common.
    common = _fit([case._replace(sort=0) for case in links], PLAIN_WEIGHTS.confidence)[0]
    return Weights(weights.choice, _fit(links, np.tile(common, (len(Sort), 1))))


def _read_gold(sample: Sample) -> list[int]:
    table = sample.quotes.mentions
    finder = MentionFinder.of(table, sample.mentions, 0)
    return assign_entities(sample.example, finder, table, sample.coverage)[0].tolist()


def _link(sample: Sample, weights: Weights, threshold: float) -> Linker:
    table = sample.quotes.mentions
    linker = Linker(table, sample.ranking, weights, threshold)
    linker.choices = []
    attributes = [attribute for attribute, _ in read_attributes(table, [sample.mentions])]
    linker.link(attributes, find_speeches(sample.quotes, sample.ranking.attributions))
    return linker


def _judge_choices(linker: Linker, gold: list[int], weight: float) -> Iterator[_Case]:
    choices: list[Choice] = linker.choices or []
    for row, options, members in choices:
        verdicts = []
        for rows in members:
            counts = Counter(gold[each] for each in rows if gold[each] != UNKNOWN)
            verdicts.append(
                judge_pair(gold[row], max(counts, key=counts.__getitem__, default=UNKNOWN))
            )
        if Verdict.RIGHT not in verdicts:
            # All that is known is that the answer is not a wrong one.
            verdicts = [Verdict(each != Verdict.WRONG) for each in (Verdict.RIGHT, *verdicts)]
        else:
            verdicts = [Verdict.WRONG, *verdicts]
        if Verdict.WRONG in verdicts and linker.sorts[row] not in _LEFT_TO_THE_NETWORK:
            yield _Case(linker.sorts[row], options, verdicts, weight)


def _judge_links(linker: Linker, gold: list[int], sample: Sample) -> Iterator[_Case]:
    """A link is right if its mention and its entity's anchor are one entity in the gold."""
    features = link_features(linker.clustering, linker.table, sample.ranking)
    for row, cluster in enumerate(linker.clustering.cluster_of):
        verdict = judge_pair(gold[row], gold[cluster.anchor])
        if row != cluster.anchor and verdict != Verdict.IGNORED:
            options = [features[row], np.zeros_like(features[row])]
            # The links of one entity are right or wrong together, so each of many says less.
            weight = sample.weight / sqrt(len(cluster.rows))
            yield _Case(linker.sorts[row], options, [verdict, 1 - verdict], weight)


def _fit(cases: Sequence[_Case], prior: Floats) -> Floats:
    """The weights, a row for each sort, under which the right options are likeliest."""
    if not cases:
        return prior
    shape = len(cases), max(len(case.options) for case in cases)
    options, verdicts = np.zeros((*shape, prior.shape[1])), np.full(shape, Verdict.IGNORED)
    for at, case in enumerate(cases):
        options[at, : len(case.options)] = case.options
        verdicts[at, : len(case.options)] = case.verdicts
    features, answers, start = map(torch.from_numpy, (options, verdicts, prior.astype(float)))
    sorts, shares = (torch.tensor([case[at] for case in cases]) for at in (0, 3))

    def measure_loss(weights: torch.Tensor) -> torch.Tensor:
        losses = marginal_loss(torch.bmm(features, weights[sorts, :, None])[:, :, 0], answers)
        return (losses * shares).sum() + _PRIOR * (weights - start).square().sum()

    return minimize(measure_loss, start, 80).numpy().round(3)
