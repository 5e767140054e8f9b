"""Judging spans whole: is it a mention, with which label, kind and head?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from spacy_nested.annotations import KINDS
from spacy_nested.encoders.torch_bridge import beside
from spacy_nested.hypergraph.ranges import Ints, unroll_edges

# A head is looked for this near a span's start or end, so a span of any length costs the same.
HEAD_REACH = (48, 16)
_DISTANCE_EDGES = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 31, 47, 63])
_POINTER_WIDTH = 24


@dataclass(frozen=True, slots=True)
class Judgement:
    """Logits for each span. The pointer has a row for each pair of a span and a token in it."""

    mention: Tensor  # (spans,)
    labels: Tensor  # (spans, labels), given that the span is a mention
    kinds: Tensor  # (spans, kinds)
    pointer: Tensor  # (pairs, 2): log probability that the head starts, and ends, at the token
    pair_spans: Ints  # (pairs,)
    pair_tokens: Ints  # (pairs,)


class SpanScorer(nn.Module):
    """A span is its first and last token, its width, and its tokens weighted by the pointer."""

    def __init__(self, width: int, n_labels: int, hidden_width: int, dropout: float):
        super().__init__()
        n_distances = len(_DISTANCE_EDGES) + 1
        self.edges = nn.Linear(2 * width, hidden_width)
        self.widths = nn.Parameter(torch.zeros(n_distances, hidden_width))
        self.keys = nn.Linear(width, _POINTER_WIDTH)
        self.queries = nn.Linear(hidden_width, 2 * _POINTER_WIDTH)
        self.places = nn.Parameter(torch.zeros(2 * n_distances, _POINTER_WIDTH))
        self.inside = nn.Linear(width, hidden_width, bias=False)
        self.hidden = nn.Linear(hidden_width, hidden_width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_width, 1 + len(KINDS) + n_labels)
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, tokens: Tensor, keys: Tensor, starts: Ints, ends: Ints) -> Judgement:
        """`keys` is `self.keys(tokens)`, made once for all the spans of a batch."""
        to_device = partial(beside, tokens)

        def rows(table: Tensor, indices: Ints) -> Tensor:
            return table.index_select(0, to_device(indices.ravel()))

        edges = self.edges(rows(tokens, np.stack([starts, ends - 1], 1)).view(len(starts), -1))
        edges = edges + rows(self.widths, _bucket(ends - starts - 1))

        pair_spans, steps = unroll_edges(ends - starts, *HEAD_REACH)
        pair_tokens = starts[pair_spans] + steps
        steps_left = ends[pair_spans] - 1 - pair_tokens
        places = np.stack([2 * _bucket(steps), 2 * _bucket(steps_left) + 1], 1)
        pair_keys = rows(keys, pair_tokens) + nn.functional.embedding_bag(
            to_device(places), self.places, mode="sum"
        )
        queries = rows(self.queries(edges.relu()), pair_spans).view(-1, 2, _POINTER_WIDTH)
        pointer = (queries * pair_keys[:, None]).sum(2)
        pointer = _log_softmax_within(pointer, to_device(pair_spans), len(starts))

        inside = nn.functional.embedding_bag(
            to_device(pair_tokens),
            tokens,
            offsets=to_device(np.flatnonzero(steps == 0)),
            mode="sum",
            per_sample_weights=pointer.exp().mean(1),
        )
        hidden = (edges + self.inside(inside)).relu()
        logits = self.output(self.dropout(hidden + self.hidden(hidden).relu()))
        kinds, labels = logits[:, 1 : 1 + len(KINDS)], logits[:, 1 + len(KINDS) :]
        return Judgement(logits[:, 0], labels, kinds, pointer, pair_spans, pair_tokens)


def best_heads(judgement: Judgement) -> tuple[Ints, Ints]:
    """For each span, the likeliest start of its head, and the likeliest end from there on."""
    pointer, spans = judgement.pointer.cpu().numpy(), judgement.pair_spans
    span_firsts = np.flatnonzero(np.diff(spans, prepend=-1))

    def best(scores: np.ndarray) -> Ints:
        winners = np.flatnonzero(scores >= np.maximum.reduceat(scores, span_firsts)[spans])
        return judgement.pair_tokens[winners[np.searchsorted(winners, span_firsts)]]

    firsts = best(pointer[:, 0])
    lasts = best(np.where(judgement.pair_tokens >= firsts[spans], pointer[:, 1], -np.inf))
    return firsts, lasts + 1


def _bucket(distances: Ints) -> Ints:
    return np.searchsorted(_DISTANCE_EDGES, distances, side="right")


def _log_softmax_within(scores: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    blank = scores.new_zeros(n_groups, scores.shape[1])
    spread = groups[:, None].expand_as(scores)
    peaks = blank.scatter_reduce(0, spread, scores.detach(), "amax", include_self=False)
    scores = scores - peaks.index_select(0, groups)
    return scores - blank.scatter_add(0, spread, scores.exp()).log().index_select(0, groups)
