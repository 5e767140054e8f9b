"""The `joint` and `phrase` systems. They share one table of weights and train together."""

from dataclasses import dataclass
from functools import cached_property

import numpy
from thinc.api import Model

from spacy_nested.appositions.links import Link, choose_links
from spacy_nested.appositions.syntax.arrays import Array
from spacy_nested.appositions.syntax.candidates import Candidates
from spacy_nested.appositions.syntax.text import Text
from spacy_nested.appositions.systems.columns import Columns, describe_pairs, describe_phrases
from spacy_nested.appositions.systems.features import Template, hash_features, select_templates
from spacy_nested.appositions.systems.log_linear import (
    IS_APPOSED,
    IS_HEAD,
    share_probability,
    sigmoid,
)

# Hashing a book's candidates at once would take gigabytes.
ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Evidence:
    """The candidates of a batch, and the features that the settings allow."""

    text: Text
    candidates: Candidates
    syntactic: bool
    semantic: bool

    @cached_property
    def phrase_columns(self) -> Columns:
        return describe_phrases(self.text, self.candidates)

    @cached_property
    def pair_columns(self) -> Columns:
        return describe_pairs(self.text, self.candidates, self.phrase_columns)

    def templates(self, *, pairs: bool) -> tuple[Template, ...]:
        return select_templates(pairs=pairs, syntactic=self.syntactic, semantic=self.semantic)

    def keys(self, *, pairs: bool, rows: slice = slice(None)) -> Array:
        columns = self.pair_columns if pairs else self.phrase_columns
        chosen = {name: column[rows] for name, column in columns.items()}
        return hash_features(chosen, self.templates(pairs=pairs))

    def score(self, model: Model, *, pairs: bool) -> Array:
        count = len(self.candidates if pairs else self.candidates.phrases)
        return numpy.concatenate(
            [
                model.predict(self.keys(pairs=pairs, rows=slice(start, start + ROWS_AT_ONCE)))
                for start in range(0, count, ROWS_AT_ONCE)
            ]
        )


def classify_pairs(evidence: Evidence, model: Model, threshold: float) -> list[Link]:
    candidates, scores = evidence.candidates, evidence.score(model, pairs=True)
    confidence = share_probability(scores[:, IS_APPOSED], candidates.junction)
    keep = confidence >= threshold
    left_is_head = sigmoid(scores[keep, IS_HEAD])
    return choose_links(candidates[keep], confidence[keep], left_is_head, confidence[keep])


def classify_phrases(evidence: Evidence, model: Model, threshold: float) -> list[Link]:
    """Two adjacent phrases that are each classified as apposed, ordered by specificity."""
    candidates = evidence.candidates
    alone = sigmoid(evidence.score(model, pairs=False)[:, IS_APPOSED])
    confidence = numpy.sqrt(alone[candidates.left] * alone[candidates.right])
    keep = (confidence >= threshold) & (candidates.are_siblings | (not evidence.syntactic))
    kept = candidates[keep]
    specificity = evidence.phrase_columns["specificity"]
    left_is_head = (numpy.sign(specificity[kept.left] - specificity[kept.right]) + 1) / 2
    return choose_links(kept, confidence[keep], left_is_head, confidence[keep])
