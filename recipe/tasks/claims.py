"""How `claims` learns from each source: what a missing claim means there, and its calibration."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch.nn.functional import binary_cross_entropy_with_logits

from recipe.data import docred, fewrel, knowledgenet
from recipe.data.sources import read_source
from recipe.tasks.claim_verdicts import Link, judge
from recipe.tasks.refitting import Refitting
from spacy_nested.annotations import has_claims
from spacy_nested.annotations.relations import RELATIONS
from spacy_nested.arrays import Bools, Ints
from spacy_nested.claims import targets
from spacy_nested.claims.candidates import NAME, ORGANIZATION, PERSON, PLACE, PRONOUN
from spacy_nested.claims.decoding import N_NETWORK_COLUMNS, UNCALIBRATED, Backing
from spacy_nested.claims.gold import UNKNOWN, Argument, Gold
from spacy_nested.minimizing import minimize
from spacy_nested.training.readers.corpus import unannotated

LABELS = RELATIONS
# On dev, this threshold trades a point of recall for one of precision.
SETTINGS = {"threshold": 0.55, "model": {"@architectures": "spacy_nested.ClaimScorer.v1"}}
REFITTING = Refitting(
    {
        **{"news": 1.5, "news-claims": 1.5, "gum-claims": 1.5, "gap-claims": 4},
        **{"written": 4, "written-alone": 1.5, "knowledgenet": 1, "docred": 0.25, "fewrel": 0.25},
    },
    steps=1400,
    batch_words=1000,
    rate=1e-3,
)

_DEV_SOURCES = ("news-dev", "gum-claims-dev", "written-dev")
# The plain product of the network's chances, and some credit for a rule that agrees.
_PRIOR = np.array([*UNCALIBRATED, *[0.0] * (N_NETWORK_COLUMNS - 2), 1.5, -1.0, 0.5])
_PENALTIES = np.array([0.1, 1.0, *[10.0] * (len(_PRIOR) - 2 - len(Backing)), *[0.5] * len(Backing)])
_PLURAL_PRONOUNS = ("we", "us", "our", "they", "them", "their")
# KnowledgeNet's properties that are as wide as our relation, with the subject's and object's label.
_COMPLETE = {
    "EMPLOYEE_OR_MEMBER_OF": (None, ORGANIZATION),
    "HEADQUARTERS": (ORGANIZATION, None),
    "PLACE_OF_RESIDENCE": (PERSON, None),
    **dict.fromkeys(
        ("SPOUSE", "CHILD_OF", "FOUNDED_BY", "EDUCATED_AT", "PLACE_OF_BIRTH", "SUBSIDIARY_OF"),
        (None, None),
    ),
}


def prepare(source: str, gold: Doc, upstream: Doc) -> targets.Item | None:
    """`upstream` has the tokens of `gold`, with sentences and a model's mentions."""
    if not (has_claims(gold) and upstream.spans["sc"]):
        return None
    placed = Gold([Example(upstream, gold)], "sc")
    if (scope := _PAIR_SCOPES.get(source)) is None:
        return targets.prepare(placed, LABELS, partial(_within_guidelines, placed))
    # In these corpora a country or a company can be a member too.
    placed.claims = [
        each._replace(subject=Argument(UNKNOWN, each.subject.rivals))
        if each.claim.relation == "position" and placed.units.labels[each.subject.unit] != PERSON
        else each
        for each in placed.claims
    ]
    item = targets.prepare(placed, LABELS, partial(scope, placed))
    # A unit may have a part in a claim that such a corpus does not mark.
    return item and replace(item, parts=item.parts.clip(min=0))


def calibrate(nlp: Language, sources: Path) -> None:
    """Fit the confidence of a claim's own parts, links aside, to the dev sets."""
    pipe: Any = nlp.get_pipe("claims")
    golds = [doc for name in _DEV_SOURCES for doc in read_source(sources, name, nlp.vocab)]
    docs = nlp.pipe(map(unannotated, golds), disable=["claims"])
    pipe.calibration = fit_calibration(pipe, list(map(Example, docs, golds)))


def fit_calibration(pipe: Any, examples: Sequence[Example]) -> list[float]:
    """A logistic regression, held near `_PRIOR` since dev is small.

    It is fitted twice, because the weights decide which of two rival claims is proposed.
    """
    pipe.calibration = _PRIOR.tolist()
    for _ in range(2):
        if not (judged := list(_judge_proposals(pipe, examples))):
            return list(UNCALIBRATED)
        pipe.calibration = fit_weights(*map(np.array, zip(*judged, strict=True)))
    return pipe.calibration


def fit_weights(evidence: np.ndarray, is_right: Bools) -> list[float]:
    inputs, answers, prior, penalties = (
        torch.from_numpy(each).double() for each in (evidence, is_right, _PRIOR, _PENALTIES)
    )

    def measure_loss(weights: torch.Tensor) -> torch.Tensor:
        loss = binary_cross_entropy_with_logits(inputs @ weights, answers, reduction="sum")
        return loss + (penalties * (weights - prior).square()).sum() / 2

    return minimize(measure_loss, prior, 500).numpy().round(4).tolist()


def _judge_proposals(pipe: Any, examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, bool]]:
    for example in examples:
        proposed = {claim: own for _, claim, own in pipe.propose([example.predicted])}
        for verdict in judge(example, sorted(proposed, key=lambda claim: -claim.confidence)):
            if verdict.predicted:
                yield proposed[verdict.predicted], verdict._replace(link=Link.RIGHT).is_all_right


def _within_guidelines(gold: Gold, subjects: Ints, partners: Ints) -> Bools:
    """Our labels cover the subjects that are named people or bodies, or stand for one."""
    units, doc = gold.units, gold.examples[0].predicted
    mentions = slice(units.n_mentions)
    labels, kinds, heads = units.labels[mentions], units.kinds[mentions], units.heads[mentions]
    is_agent = np.isin(labels, (PERSON, ORGANIZATION))
    words = [doc[token].lower_ for token in units.words.tokens[heads].tolist()]
    is_singular = (kinds == PRONOUN) & ~np.isin(words, _PLURAL_PRONOUNS)
    # GUM also has chains for unnamed people, and for things.
    is_known = np.isin(gold.entities, gold.entities[is_agent & (kinds == NAME)])
    # A passage may lack the name of a pronoun's chain, and some sources have no chains.
    is_known |= is_agent & is_singular & (gold.is_in_entity | ~gold.is_in_entity.any())
    is_taken = np.zeros(len(units), bool)
    for each in gold.claims:
        is_known[[unit for unit in (each.subject.unit,) if unit >= 0]] = True
        if each.anchor.unit >= 0:
            is_taken[each.anchor.unit] = True
            # A describing phrase is never the subject of its own claim, nor of its neighbours'.
            is_known |= heads == units.heads[each.anchor.unit]
    # A list of names is not the subject either: each name is.
    parents = units.parents[mentions]
    holders = parents[is_known & (parents >= 0)]
    is_known[holders[np.isin(heads[holders], heads[is_known])]] = True
    # Other things have only descriptions, and only from the words around them.
    is_near = np.abs(units.heads[partners] - units.heads[subjects]) <= 12
    may_describe = is_near & (units.labels[partners] == units.labels[subjects])
    may_describe &= partners >= units.n_mentions
    is_open = is_agent[subjects, None] | (may_describe[:, None] & _columns("description"))
    return (is_known[subjects] | is_taken[partners])[:, None] | ~is_open


def _checked_by_knowledgenet(gold: Gold, subjects: Ints, partners: Ints) -> Bools:
    """It marks names and pronouns alone."""
    units, is_checked = gold.units, np.zeros((len(subjects), len(LABELS)), bool)
    is_marked = np.isin(units.kinds, (NAME, PRONOUN))
    for sentence in gold.examples[0].reference.spans.get(knowledgenet.CHECKED_KEY, ()):
        if sentence.label_ not in _COMPLETE:
            continue
        start, end = gold.places(0, sentence)
        fits = (start <= units.heads[subjects]) & (units.heads[subjects] < end)
        for side, label in zip((subjects, partners), _COMPLETE[sentence.label_], strict=True):
            fits &= is_marked[side] & (label is None or units.labels[side] == label)
        is_checked[fits, LABELS.index(knowledgenet.PROPERTIES[sentence.label_])] = True
    return is_checked & (subjects != partners)[:, None]


def _checked_by_fewrel(gold: Gold, subjects: Ints, partners: Ints) -> Bools:
    is_marked = np.zeros(len(gold.units), bool)
    rows = (gold.find(0, span) for span in gold.examples[0].reference.spans[fewrel.MARKED_KEY])
    is_marked[[row for row in rows if row >= 0]] = True
    return (is_marked[subjects] & is_marked[partners] & (subjects != partners))[:, None]


def _checked_by_docred(gold: Gold, subjects: Ints, partners: Ints) -> Bools:
    """Two names that Wikidata does not relate at all have none of our relations."""
    units = gold.units
    entities = np.pad(gold.entities, (0, len(units) - units.n_mentions))
    is_name = np.pad(gold.is_in_entity, (0, len(units) - units.n_mentions))
    related = [
        entities[first] * len(units) + entities[second]
        for each in gold.claims
        if each.claim.relation == docred.UNSURE
        for one in each.subject.rivals
        for other in each.object.rivals
        for first, second in ((one, other), (other, one))
    ]
    is_related = np.isin(entities[subjects] * len(units) + entities[partners], related)
    is_apart = is_name[subjects] & is_name[partners] & ~is_related & (subjects != partners)
    # It has no relation for the place that somebody lives in, or represents.
    is_open = (units.labels[partners] == PLACE)[:, None] & _columns("position", "based_in")
    return is_apart[:, None] & ~(is_open & (units.labels[subjects] == PERSON)[:, None])


def _columns(*relations: str) -> Bools:
    return np.isin(LABELS, relations)


_PAIR_SCOPES: dict[str, Callable[[Gold, Ints, Ints], Bools]] = {
    "knowledgenet": _checked_by_knowledgenet,
    "fewrel": _checked_by_fewrel,
    "docred": _checked_by_docred,
}
