"""Dropout that spends one random byte on a value, since torch's own draws are slow on a CPU."""

import torch
from torch import Tensor, nn

_LEVELS = 256


def dropout(values: Tensor, rate: float) -> Tensor:
    """`rate` is rounded to a 256th."""
    dropped = round(rate * _LEVELS)
    if not 0 < dropped < _LEVELS:
        return values * 0 if dropped else values
    words = values.new_empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.uint8)[: values.numel()].view(values.shape)
    return values * (draws >= dropped).to(values.dtype).mul_(_LEVELS / (_LEVELS - dropped))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input
