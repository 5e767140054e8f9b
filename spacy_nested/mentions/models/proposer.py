"""The default model: an untyped hypergraph proposes spans, and a scorer judges each one."""

from functools import partial

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from spacy_nested.encoders.torch_bridge import beside
from spacy_nested.errors import PipelineError
from spacy_nested.hypergraph.proposals import MAX_DEPTH, N_ARCS, gold_arcs, gold_tails, propose
from spacy_nested.mentions.model import build_mention_model
from spacy_nested.mentions.models.scorer import Judgement, SpanScorer, best_heads
from spacy_nested.mentions.network import (
    UNKNOWN,
    Found,
    Ints,
    MentionNetwork,
    Reading,
    SpanTable,
    choose,
)

NEAR_MISS_CONFIDENCE = 0.05
_ARC_WIDTH = 64
_SPANS_AT_ONCE = 2048
# The model is surer of its training text than of new text, so there it reads weaker arcs too.
_TRAINING_REACH = 5
# Early in training the hypergraph proposes nearly everything.
_MAX_TRAINING_PROPOSALS_PER_TOKEN = 2


class SpanProposer(MentionNetwork):
    def __init__(
        self,
        width: int,
        n_labels: int,
        *,
        hidden_width: int,
        dropout: float,
        arc_threshold: float,
        max_depth: int,
    ):
        super().__init__()
        self.arc_threshold, self.max_depth = arc_threshold, max_depth
        self.arcs = nn.Sequential(
            nn.Linear(width, _ARC_WIDTH), nn.ReLU(), nn.Linear(_ARC_WIDTH, N_ARCS)
        )
        # Most arcs are absent, and starting from that spares the first steps a flood of spans.
        nn.init.constant_(self.arcs.get_parameter("2.bias"), -2.0)
        self.scorer = SpanScorer(width, n_labels, hidden_width, dropout)

    def loss(self, tokens: Tensor, lengths: Ints, gold: SpanTable) -> Tensor:
        arc_logits = self.arcs(tokens)
        arcs = gold_arcs(gold.starts, gold.ends, len(tokens), gold.confidences)
        tails = gold_tails(arcs)
        loss = _binary_loss(arc_logits, arcs / np.maximum(tails, 1e-6), tails)

        starts, ends = self._propose(arc_logits, lengths, self.arc_threshold / _TRAINING_REACH)
        sample = np.random.permutation(len(starts))
        sample = sample[: _MAX_TRAINING_PROPOSALS_PER_TOKEN * len(tokens)]
        base = len(tokens) + 1
        codes = np.concatenate([gold.starts * base + gold.ends, (starts * base + ends)[sample]])
        if not len(codes):
            return loss
        codes, spans = np.unique(codes, return_inverse=True)
        judgement = self.scorer(tokens, self.scorer.keys(tokens), *np.divmod(codes, base))
        gold_spans = spans[: len(gold)]
        return (
            loss
            + _label_loss(judgement, gold, gold_spans)
            + _kind_loss(judgement, gold, gold_spans)
            + _head_loss(judgement, gold, gold_spans)
        )

    def find(self, tokens: Tensor, lengths: Ints, reading: Reading) -> Found:
        starts, ends = self._propose(self.arcs(tokens), lengths, self.arc_threshold)
        keys = self.scorer.keys(tokens)
        floor = min(reading.threshold, NEAR_MISS_CONFIDENCE)
        parts = [SpanTable.from_rows([])]
        for first in range(0, len(starts), _SPANS_AT_ONCE):
            part = slice(first, first + _SPANS_AT_ONCE)
            parts.append(self._judge(tokens, keys, starts[part], ends[part], floor))
        return choose(SpanTable.join(parts), reading)

    def _propose(self, arc_logits: Tensor, lengths: Ints, threshold: float) -> tuple[Ints, Ints]:
        arcs = arc_logits.detach().sigmoid().cpu().numpy()
        return propose(arcs, lengths, threshold, self.max_depth)

    def _judge(
        self, tokens: Tensor, keys: Tensor, starts: Ints, ends: Ints, floor: float
    ) -> SpanTable:
        judgement = self.scorer(tokens, keys, starts, ends)
        confidences = judgement.mention.sigmoid()[:, None] * judgement.labels.sigmoid()
        by_label = confidences.cpu().numpy().astype(np.float64)
        spans, labels = np.nonzero(by_label >= floor)
        head_starts, head_ends = best_heads(judgement)
        kinds = judgement.kinds.cpu().numpy().argmax(1)
        return SpanTable(
            starts[spans],
            ends[spans],
            labels,
            head_starts[spans],
            head_ends[spans],
            kinds[spans],
            by_label[spans, labels],
        )


def _binary_loss(logits: Tensor, targets: np.ndarray, weights: np.ndarray | None = None) -> Tensor:
    weight = None if weights is None else beside(logits, weights)
    return binary_cross_entropy_with_logits(
        logits, beside(logits, targets), weight, reduction="sum"
    )


def _label_loss(judgement: Judgement, gold: SpanTable, gold_spans: Ints) -> Tensor:
    labels = np.zeros(judgement.labels.shape, dtype=np.float32)
    labels[gold_spans, gold.labels] = gold.confidences
    mention = np.minimum(labels.sum(1, keepdims=True), 1)
    return _binary_loss(judgement.mention, mention[:, 0]) + _binary_loss(
        judgement.labels, labels / np.maximum(mention, 1e-6), mention
    )


def _kind_loss(judgement: Judgement, gold: SpanTable, gold_spans: Ints) -> Tensor:
    to_device = partial(beside, judgement.kinds)
    logits = judgement.kinds.index_select(0, to_device(gold_spans))
    losses = cross_entropy(logits, to_device(gold.kinds), ignore_index=UNKNOWN, reduction="none")
    return losses @ to_device(gold.confidences.astype(np.float32))


def _head_loss(judgement: Judgement, gold: SpanTable, gold_spans: Ints) -> Tensor:
    n_spans = len(judgement.mention)
    known = gold.head_starts != UNKNOWN
    heads, weights = np.full((n_spans, 2), UNKNOWN), np.zeros((n_spans, 1), dtype=np.float32)
    heads[gold_spans[known]] = np.stack([gold.head_starts, gold.head_ends - 1], 1)[known]
    weights[:, 0] = np.bincount(gold_spans[known], gold.confidences[known], n_spans).clip(0, 1)
    right = heads[judgement.pair_spans] == judgement.pair_tokens[:, None]
    targets = beside(judgement.pointer, right * weights[judgement.pair_spans])
    return -(judgement.pointer * targets).sum()


@registry.architectures("spacy_nested.SpanProposer.v1")
def build_span_proposer(
    tok2vec: Model[list[Doc], list[Floats2d]],
    hidden_width: int = 160,
    dropout: float = 0.2,
    arc_threshold: float = 0.1,
    max_depth: int = MAX_DEPTH,
    learn_rate_factor: float = 1.0,
) -> Model:
    """`arc_threshold` and `max_depth` can change after training.

    `learn_rate_factor` lets these layers learn faster than a pretrained `tok2vec`.
    """
    if min(hidden_width, max_depth) < 1 or not 0 < arc_threshold < 1:
        raise PipelineError(
            "In spacy_nested.SpanProposer.v1, give a positive `hidden_width` and `max_depth`, "
            "and an `arc_threshold` between 0 and 1."
        )
    make_network = partial(
        SpanProposer,
        hidden_width=hidden_width,
        dropout=dropout,
        arc_threshold=arc_threshold,
        max_depth=max_depth,
    )
    return build_mention_model(tok2vec, make_network, learn_rate_factor)
