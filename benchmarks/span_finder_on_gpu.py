"""Importing this moves span_finder's loops over single numbers to the host. No result changes.

As it ships, span_finder waits for the GPU twice per token, which would starve it of training.
"""

from spacy.pipeline import SpanFinder
from thinc.api import NumpyOps, to_numpy

_set_annotations = SpanFinder.set_annotations
_get_truths = SpanFinder._get_aligned_truth_scores


def set_annotations(self, docs, scores):
    _set_annotations(self, docs, to_numpy(scores))


def get_truths(self, examples, ops):
    return tuple(map(ops.asarray, _get_truths(self, examples, NumpyOps())))


SpanFinder.set_annotations = set_annotations
SpanFinder._get_aligned_truth_scores = get_truths
