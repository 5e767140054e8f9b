"""Adam for spaCy's own components on a transformer, which stall at a rate that suits it."""

from thinc.api import Optimizer
from thinc.optimizers import FloatOrSeq, KeyT
from thinc.types import FloatsXd


class TwoRateAdam(Optimizer):
    def __init__(self, learn_rate: FloatOrSeq, thinc_factor: float, beta1: float, beta2: float):
        super().__init__(learn_rate, beta1=beta1, beta2=beta2, grad_clip=0.0, use_averages=False)
        self.thinc_factor = thinc_factor

    def __call__(
        self, key: KeyT, weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        # torch names a weight by its dotted path, and thinc by a letter or a word.
        if "." not in key[1]:
            lr_scale *= self.thinc_factor
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


def create_two_rate_adam(
    learn_rate: FloatOrSeq, *, thinc_factor: float, beta1: float = 0.9, beta2: float = 0.98
) -> Optimizer:
    """torch modules learn at `learn_rate`, and thinc layers `thinc_factor` times as fast."""
    return TwoRateAdam(learn_rate, thinc_factor, beta1, beta2)
