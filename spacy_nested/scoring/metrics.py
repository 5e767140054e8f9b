"""Precision, recall and F1 by character offsets, so that no tokenizer can hide an error."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested.annotations import Mention, get_appositions, get_mentions, has_appositions

Bounds = tuple[int, int]


class Extent(NamedTuple):
    """What makes two mentions the same: character offsets and a label."""

    start: int
    end: int
    label: str

    @property
    def bounds(self) -> Bounds:
        return self.start, self.end


class Pair(NamedTuple):
    """An apposition's HEAD with one of its ATTRs, in character offsets."""

    head: Bounds
    attr: Bounds

    @property
    def bounds(self) -> Bounds:
        return min(self.head[0], self.attr[0]), max(self.head[1], self.attr[1])


def bounds_of(span: Span) -> Bounds:
    return span.start_char, span.end_char


def extent_of(doc: Doc, mention: Mention) -> Extent:
    return Extent(*bounds_of(doc[mention.start : mention.end]), mention.label)


def head_of(doc: Doc, mention: Mention) -> Bounds | None:
    return bounds_of(doc[mention.head[0] : mention.head[1]]) if mention.head else None


def heads_by_extent(doc: Doc, key: str) -> dict[Extent, Bounds | None]:
    """Every distinct mention under `key`, with its head if it has one."""
    return {
        extent_of(doc, mention): head_of(doc, mention)
        for mention in get_mentions(doc, key, names=False)
    }


def apposition_pairs(doc: Doc) -> set[Pair]:
    return {
        Pair(bounds_of(apposition.head), bounds_of(attr))
        for apposition in get_appositions(doc)
        for attr in apposition.attrs
    }


def score_mentions(examples: Iterable[Example], key: str) -> dict[str, Any]:
    """The `spans_{key}_*` scores, which are None where no reference is annotated for them.

    `head_f` needs bounds, label and head to be right. A gold mention with no head accepts any.
    """
    overall, with_heads = PRFScore(), PRFScore()
    by_label: defaultdict[str, PRFScore] = defaultdict(PRFScore)
    is_annotated = has_heads = False
    for example in examples:
        if key not in example.reference.spans:
            continue
        gold = heads_by_extent(example.reference, key)
        predicted = heads_by_extent(example.predicted, key)
        is_annotated = True
        has_heads = has_heads or any(gold.values())
        overall.score_set(set(predicted), set(gold))
        with_heads.score_set(
            {(extent, head if gold.get(extent) else None) for extent, head in predicted.items()},
            set(gold.items()),
        )
        for extent in gold.keys() | predicted.keys():
            score = by_label[extent.label]
            score.tp += extent in gold and extent in predicted
            score.fp += extent not in gold
            score.fn += extent not in predicted
    scores = {
        **overall.to_dict(),
        "per_type": {label: by_label[label].to_dict() for label in sorted(by_label)},
        "head_f": with_heads.fscore if has_heads else None,
    }
    return {f"spans_{key}_{name}": scores[name] if is_annotated else None for name in scores}


def count_appositions(examples: Iterable[Example]) -> tuple[PRFScore, PRFScore] | None:
    """Counts of HEAD-ATTR pairs with roles, then without. None if no reference is annotated."""
    with_roles, unordered = PRFScore(), PRFScore()
    is_annotated = False
    for example in examples:
        if has_appositions(example.reference):
            is_annotated = True
            gold = apposition_pairs(example.reference)
            predicted = apposition_pairs(example.predicted)
            with_roles.score_set(predicted, gold)
            unordered.score_set(set(map(frozenset, predicted)), set(map(frozenset, gold)))
    return (with_roles, unordered) if is_annotated else None


def score_appositions(examples: Iterable[Example]) -> dict[str, Any]:
    """The `appositions_*` scores, which are None if no reference is annotated for them."""
    counts = count_appositions(examples)
    with_roles, unordered = counts or (PRFScore(), PRFScore())
    scores = {**with_roles.to_dict(), "unordered_f": unordered.fscore}
    return {f"appositions_{name}": scores[name] if counts else None for name in scores}
