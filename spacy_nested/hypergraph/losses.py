"""Softmax and sparsemax, each with its loss against a distribution over several right answers."""

import torch
from torch import Tensor


def softmax(scores: Tensor) -> Tensor:
    return scores.softmax(-1)


def softmax_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """Cross-entropy, summed over the rows of two (rows, classes) tensors."""
    return -(gold * scores.log_softmax(-1)).sum()


def sparsemax(scores: Tensor) -> Tensor:
    """The nearest distribution to each row of scores (Martins and Astudillo, 2016)."""
    ranks = torch.arange(1, scores.shape[-1] + 1, device=scores.device)
    # Each prefix of the ranking proposes a cut, and the right prefix proposes the highest.
    cuts = (scores.sort(-1, descending=True).values.cumsum(-1) - 1) / ranks
    return (scores - cuts.amax(-1, keepdim=True)).clamp(min=0)


def sparsemax_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """Summed over rows. It is 0 where `sparsemax(scores)` is `gold`; its gradient is their gap."""
    # The projection is an optimum, so no gradient flows through it.
    predicted = sparsemax(scores.detach())
    return ((predicted - gold) * (scores - (predicted + gold) / 2)).sum()
