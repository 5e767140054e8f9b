"""Torch modules inside thinc layers."""

from functools import partial
from typing import cast

import numpy as np
import srsly
import torch
from thinc.api import Model, Optimizer, PyTorchShim, Shim


class ArrayShim(PyTorchShim):
    """Saves plain arrays, so that loading runs no code, and can learn faster than other layers."""

    def __init__(self, module: torch.nn.Module, learn_rate_factor: float = 1.0):
        super().__init__(module, serialize_model=_to_bytes, deserialize_model=_from_bytes)
        self.learn_rate_factor = learn_rate_factor

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(cast(Optimizer, partial(optimizer, lr_scale=self.learn_rate_factor)))


def module_of(shim: Shim, *, training: bool = False) -> torch.nn.Module:
    return shim._model.train(training)


def beside(tensor: torch.Tensor, array: np.ndarray) -> torch.Tensor:
    """`array` on the device of `tensor`."""
    return torch.from_numpy(array).to(tensor.device, non_blocking=True)


def round_to_half(model: Model) -> None:
    """Round the weights of our own layers, which then save in half the space."""
    for node in model.walk():
        for shim in node.shims:
            if isinstance(shim, ArrayShim):
                module_of(shim).half().float()


def _to_bytes(module: torch.nn.Module) -> bytes:
    # Weights that were rounded to half precision take half the space, and nothing is lost.
    return srsly.msgpack_dumps(
        {
            name: (weights.half() if torch.equal(weights.half().float(), weights) else weights)
            .cpu()
            .numpy()
            for name, weights in module.state_dict().items()
        }
    )


def _from_bytes(module: torch.nn.Module, data: bytes, device: torch.device) -> torch.nn.Module:
    saved = {name: torch.tensor(array) for name, array in srsly.msgpack_loads(data).items()}
    try:
        module.load_state_dict(saved)
    except RuntimeError as error:
        raise ValueError("the weights have other shapes") from error
    return module.to(device)
