"""Fitting the few weights of a calibration."""

from collections.abc import Callable

import torch
from torch import Tensor


@torch.enable_grad()
def minimize(measure_loss: Callable[[Tensor], Tensor], start: Tensor, max_steps: int) -> Tensor:
    """With a line search, since plain Newton steps can diverge on a model that is very sure."""
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=max_steps, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        loss = measure_loss(weights)
        loss.backward()
        return loss

    optimizer.step(evaluate)
    return weights.detach()
