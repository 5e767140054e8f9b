"""Adadelta (Zeiler, 2012), which Katiyar and Cardie train with and thinc lacks."""

from thinc.api import Optimizer, get_array_module
from thinc.optimizers import FloatOrSeq, KeyT
from thinc.types import FloatsXd


class Adadelta(Optimizer):
    """Turns each gradient into Adadelta's step, which the base class applies as plain SGD."""

    def __init__(self, learn_rate: FloatOrSeq, *, rho: float, eps: float):
        super().__init__(
            learn_rate, beta1=0.0, beta2=0.0, eps=eps, grad_clip=0.0, use_averages=False
        )
        self.rho = rho

    def __call__(
        self, key: KeyT, weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        xp = get_array_module(weights)
        # The mean squares go where Adam's moments would, so that a checkpoint saves them too.
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = xp.zeros_like(weights), xp.zeros_like(weights)
        of_gradients, of_steps = self.mom1[key], self.mom2[key]
        of_gradients += (1 - self.rho) * (xp.square(gradient) - of_gradients)
        gradient *= xp.sqrt((of_steps + self.eps) / (of_gradients + self.eps))
        of_steps += (1 - self.rho) * (xp.square(gradient) - of_steps)
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


def create_adadelta(
    learn_rate: FloatOrSeq = 1.0, *, rho: float = 0.95, eps: float = 1e-6
) -> Optimizer:
    """The defaults are Zeiler's. `rho` is the decay of the running means."""
    return Adadelta(learn_rate, rho=rho, eps=eps)
