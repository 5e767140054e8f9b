"""The last, linear layer: the network's logits, weighed against the mentions' confidences.

A mention detector is sure of the texts that it trained on, so the network cannot learn how far
to trust it. These few weights are fitted afterwards, on texts that neither has seen.
"""

import numpy
import torch
from torch import Tensor

from spacy_nested.annotations import ATTR_KINDS
from spacy_nested.appositions.neural.candidates import Pairs
from spacy_nested.appositions.neural.features import PARSE_FEATURES, RELATIONS, PairInputs
from spacy_nested.appositions.syntax.candidates import Arc
from spacy_nested.appositions.syntax.parse import Fit
from spacy_nested.appositions.syntax.phrase_index import PhraseIndex
from spacy_nested.arrays import Array, Ranges
from spacy_nested.encoders.torch_bridge import beside
from spacy_nested.minimizing import minimize

DEFAULT_WEIGHTS = {
    "network": 1.0,
    "network_on_titles": 0.0,
    "parse": 1.0,
    "left_confidence": 0.5,
    "right_confidence": 0.5,
    "left_unscored": -0.5,
    "right_unscored": -0.5,
    "title_confidence": 0.0,
    "titled_confidence": 0.0,
    "whole_confidence": 0.0,
    "has_parse": 0.0,
    "siblings": 0.0,
    "appos": 0.0,
    "whole_subtrees": 0.0,
    **dict.fromkeys(ATTR_KINDS, 0.0),
}
LEAST_CONFIDENCE = 0.01
MAX_LOGIT = 40.0
# Pulls each weight towards its default about as hard as a few examples would.
PRIOR_PRECISION = 2.0


def gather_signals(
    index: PhraseIndex, pairs: Pairs, inputs: PairInputs, logits: Array, kinds: Array
) -> Array:
    """(pairs, DEFAULT_WEIGHTS). `logits` has the network's and the parse's as its two columns."""
    confidence = index.get(index.confidence, pairs.keys)
    is_unscored = confidence == 0
    log_confidence = numpy.log(confidence.clip(min=LEAST_CONFIDENCE)) * ~is_unscored
    starts, ends = Ranges.from_keys(pairs.keys)
    whole = index.get(index.confidence, Ranges(starts[:, 0], ends[:, 1]).keys)
    is_close = pairs.is_close
    parse = dict(zip(PARSE_FEATURES, inputs.parse.T.astype(numpy.int64) - 1, strict=True))
    has_parse = parse["arc"] >= 0
    signals = {
        "network": logits[:, 0],
        "network_on_titles": logits[:, 0] * is_close,
        "parse": logits[:, 1],
        # A title is seldom a mention, but with its name it makes one.
        "left_confidence": log_confidence[:, 0] * ~is_close,
        "right_confidence": log_confidence[:, 1],
        "left_unscored": is_unscored[:, 0] & ~is_close,
        "right_unscored": is_unscored[:, 1],
        "title_confidence": confidence[:, 0] * is_close,
        "titled_confidence": whole * is_close,
        "whole_confidence": whole * ~is_close,
        "has_parse": has_parse,
        "siblings": has_parse & (parse["arc"] <= Arc.SAME_GOVERNOR),
        "appos": parse["right_relation"] == RELATIONS.index("appos"),
        "whole_subtrees": (parse["left_fit"] == Fit.WHOLE) & (parse["right_fit"] == Fit.WHOLE),
        **dict(zip(ATTR_KINDS, kinds.T, strict=True)),
    }
    return numpy.stack([signals[name] for name in DEFAULT_WEIGHTS], axis=1, dtype=numpy.float64)


def junction_loss(logits: Tensor, junction: Array, right: Array, weight: Array) -> Tensor:
    """Each junction's cross-entropy, in a softmax over its candidates and "none", which scores 0.

    Any of the candidates at the positions `right` will do. The sum of their weights is the
    probability that "none" is wrong.
    """
    count = int(junction.max(initial=-1)) + 1
    odds = (MAX_LOGIT * torch.tanh(logits / MAX_LOGIT)).exp()
    total = odds.new_zeros(count).index_add(0, beside(odds, junction), odds)
    target = numpy.bincount(junction[right], weight, count).astype(numpy.float32)
    # The 1 keeps the logarithm finite where no candidate is right.
    right_odds = beside(odds, target == 0).to(odds.dtype)
    right_odds = right_odds.index_add(
        0, beside(odds, junction[right]), odds.index_select(0, beside(odds, right))
    )
    return total.log1p() - beside(odds, target) * right_odds.log()


def fit_weights(signals: Array, junction: Array, right: Array, weight: Array) -> Tensor:
    inputs = torch.from_numpy(signals)
    prior = torch.tensor(list(DEFAULT_WEIGHTS.values()), dtype=inputs.dtype)

    def measure_loss(weights: Tensor) -> Tensor:
        loss = junction_loss(inputs @ weights, junction, right, weight).sum()
        return loss + PRIOR_PRECISION / 2 * (weights - prior).square().sum()

    return minimize(measure_loss, prior, 200).float()
