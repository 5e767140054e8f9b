"""Sorting a model's errors into classes, so that each wrong span is counted once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from spacy.training import Example

from spacy_nested.scoring.layout import overlapping
from spacy_nested.scoring.metrics import (
    CharBounds,
    Extent,
    Pair,
    apposition_pairs,
    scored_mentions,
    subspans_of,
)

SPAN_ERRORS = ("bounds", "label", "missed", "spurious")

Item = TypeVar("Item", Extent, Pair)


@dataclass(frozen=True, slots=True)
class Mistake(Generic[Item]):
    """`kind` is one of SPAN_ERRORS, "head" for a mention or "roles" for an apposition."""

    kind: str
    gold: Item | None
    predicted: Item | None

    @property
    def items(self) -> list[Item]:
        """Whichever sides exist, gold first."""
        return [item for item in (self.gold, self.predicted) if item is not None]


def mention_mistakes(example: Example, key: str) -> Iterator[Mistake[Extent]]:
    if key not in example.reference.spans:
        return
    gold_mentions, predicted_mentions = scored_mentions(example, key)
    gold = subspans_of(example.reference, gold_mentions, "head")
    predicted = subspans_of(example.predicted, predicted_mentions, "head")
    has_heads = any(predicted.values())
    for extent, head in gold.items():
        if has_heads and head and predicted.get(extent, head) != head:
            yield Mistake("head", extent, extent)

    def relate(right: Extent, wrong: Extent) -> str | None:
        if (right.bounds, right.parts) == (wrong.bounds, wrong.parts):
            return "label"
        return "bounds" if right.label == wrong.label else None

    yield from _match(gold.keys() - predicted.keys(), predicted.keys() - gold.keys(), relate)


def apposition_mistakes(example: Example) -> Iterator[Mistake[Pair]]:
    gold, predicted = apposition_pairs(example.reference), apposition_pairs(example.predicted)

    def relate(right: Pair, wrong: Pair) -> str | None:
        if right == wrong[::-1]:
            return "roles"
        members = zip(sorted(right), sorted(wrong), strict=True)
        return "bounds" if all(_overlap(*both) > 0 for both in members) else None

    return _match(gold - predicted, predicted - gold, relate)


def _match(
    gold: set[Item], predicted: set[Item], relate: Callable[[Item, Item], str | None]
) -> Iterator[Mistake[Item]]:
    """Pair up items that `relate` finds a class for, one to one, the closest first."""
    gold_at: defaultdict[CharBounds, list[Item]] = _by_bounds(gold)
    predicted_at: defaultdict[CharBounds, list[Item]] = _by_bounds(predicted)
    places = [(bounds, bounds) for bounds in gold_at]
    for first, second in overlapping([*gold_at, *predicted_at]):
        places += [(first, second), (second, first)]
    candidates = sorted(
        (-_overlap(here, there), kind == "bounds", right, wrong, kind)
        for here, there in places
        for right in gold_at[here]
        for wrong in predicted_at[there]
        if (kind := relate(right, wrong))
    )
    for _, _, right, wrong, kind in candidates:
        if right in gold and wrong in predicted:
            gold.remove(right)
            predicted.remove(wrong)
            yield Mistake(kind, right, wrong)
    yield from (Mistake("missed", right, None) for right in sorted(gold))
    yield from (Mistake("spurious", None, wrong) for wrong in sorted(predicted))


def _by_bounds(items: Iterable[Item]) -> defaultdict[CharBounds, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[item.bounds].append(item)
    return found


def _overlap(first: CharBounds, second: CharBounds) -> float:
    """Shared characters as a fraction of all that either covers."""
    starts, ends = zip(first, second, strict=True)
    return (min(ends) - max(starts)) / (max(ends) - min(starts))
