"""MUC, B-cubed, CEAF-e and their mean, the CoNLL score, with mentions as character offsets."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import get_annotated_labels, get_entities, has_entities
from spacy_nested.scoring.assignment import best_assignment

METRICS = ("muc", "b_cubed", "ceaf_e")
Chain = Collection[Hashable]


@dataclass(slots=True)
class Ratios:
    """The numerators and denominators of precision and recall, which add up over documents."""

    precise: float = 0.0
    predicted: float = 0.0
    recalled: float = 0.0
    gold: float = 0.0

    def add(self, precise: float, predicted: float, recalled: float, gold: float) -> None:
        self.precise += precise
        self.predicted += predicted
        self.recalled += recalled
        self.gold += gold

    def to_dict(self) -> dict[str, float]:
        precision = self.precise / self.predicted if self.predicted else 0.0
        recall = self.recalled / self.gold if self.gold else 0.0
        total = precision + recall
        return {"p": precision, "r": recall, "f": 2 * precision * recall / total if total else 0.0}


@dataclass(slots=True)
class CoreferenceScore:
    """The measures as the reference scorer of Pradhan et al. (2014) defines them."""

    muc: Ratios = field(default_factory=Ratios)
    b_cubed: Ratios = field(default_factory=Ratios)
    ceaf_e: Ratios = field(default_factory=Ratios)

    def add(self, predicted: Iterable[Chain], gold: Iterable[Chain]) -> None:
        """One document's chains. A mention in two chains counts for the first."""
        ours, theirs = _number_mentions(predicted), _number_mentions(gold)
        our_sizes, their_sizes = Counter(ours.values()), Counter(theirs.values())
        shared = Counter((ours[mention], theirs[mention]) for mention in ours if mention in theirs)
        links = shared.total() - len(shared)
        self.muc.add(links, len(ours) - len(our_sizes), links, len(theirs) - len(their_sizes))
        self.b_cubed.add(
            sum(count**2 / our_sizes[own] for (own, _), count in shared.items()),
            len(ours),
            sum(count**2 / their_sizes[other] for (_, other), count in shared.items()),
            len(theirs),
        )
        similarities: dict[int, dict[int, float]] = defaultdict(dict)
        for (own, other), count in shared.items():
            similarities[own][other] = 2 * count / (our_sizes[own] + their_sizes[other])
        best = best_assignment(list(similarities.values()))
        self.ceaf_e.add(best, len(our_sizes), best, len(their_sizes))

    def to_dict(self) -> dict[str, float]:
        scores = {
            f"{metric}_{name}": value
            for metric in METRICS
            for name, value in getattr(self, metric).to_dict().items()
        }
        return {"conll_f": fmean(scores[f"{metric}_f"] for metric in METRICS), **scores}


def _number_mentions(chains: Iterable[Chain]) -> dict[Hashable, int]:
    numbers: dict[Hashable, int] = {}
    for number, chain in enumerate(chains):
        for mention in chain:
            numbers.setdefault(mention, number)
    return numbers


def chains_of(doc: Doc) -> list[Sequence[tuple[int, int]]]:
    return [
        [(span.start_char, span.end_char) for span in entity.mentions]
        for entity in get_entities(doc)
    ]


def score_coreference(examples: Iterable[Example]) -> dict[str, Any]:
    """The `coreference_*` scores, which are None if no reference is annotated for entities.

    Entities of one mention count only if some reference has one, since many corpora omit them.
    """
    with_singletons, without = CoreferenceScore(), CoreferenceScore()
    is_annotated = has_singletons = False
    for example in examples:
        if not has_entities(example.reference):
            continue
        gold = chains_of(example.reference)
        predicted = _known_chains(example, {mention for chain in gold for mention in chain})
        is_annotated = True
        has_singletons = has_singletons or any(len(chain) == 1 for chain in gold)
        with_singletons.add(predicted, gold)
        if not has_singletons:
            without.add([chain for chain in predicted if len(chain) > 1], gold)
    scores = (with_singletons if has_singletons else without).to_dict()
    return {f"coreference_{name}": scores[name] if is_annotated else None for name in scores}


def _known_chains(example: Example, gold: set[tuple[int, int]]) -> list[Chain]:
    """The predicted chains, less the mentions whose label the reference leaves unannotated."""
    labels = get_annotated_labels(example.reference)
    return [
        [
            (span.start_char, span.end_char)
            for span in entity.mentions
            if labels is None or span.label_ in labels or (span.start_char, span.end_char) in gold
        ]
        for entity in get_entities(example.predicted)
    ]
