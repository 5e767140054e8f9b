"""Torch modules inside thinc layers."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, Self, cast

import numpy as np
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, PyTorchShim, Shim, torch2xp, xp2torch
from thinc.types import Floats2d

from spacy_nested.encoders.rounding import SCALES, TABLE_LEVELS, Weights, round_rows, to_floats
from spacy_nested.threads import survive_forks
from spacy_nested.trainable import token_batches

# Below this many values, a matrix is not worth the loss of rounding it to int8.
_LARGE_TABLE = 400_000


class ArrayShim(PyTorchShim):
    """Saves plain arrays, so that loading runs no code, and can learn faster than other layers."""

    # Equal for shims that loaded the same weights, and None once they may have changed.
    fingerprint: int | None = None
    # What was built from the weights to predict with, which lasts until they change.
    runtime: Callable | None = None

    def __init__(self, module: torch.nn.Module, learn_rate_factor: float = 1.0):
        survive_forks()
        super().__init__(module, serialize_model=_to_bytes, deserialize_model=_from_bytes)
        self.learn_rate_factor = learn_rate_factor

    def from_bytes(self, bytes_data: bytes) -> Self:
        super().from_bytes(bytes_data)
        self.fingerprint, self.runtime = hash(bytes_data), None
        return self

    def finish_update(self, optimizer: Optimizer) -> None:
        self.fingerprint = self.runtime = None
        super().finish_update(cast(Optimizer, partial(optimizer, lr_scale=self.learn_rate_factor)))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"runtime": None}


def module_of(shim: Shim, *, training: bool = False) -> torch.nn.Module:
    module = shim._model
    return module if module.training == training else module.train(training)


def beside(tensor: torch.Tensor, array: np.ndarray) -> torch.Tensor:
    """`array` on the device of `tensor`."""
    return torch.from_numpy(array).to(tensor.device, non_blocking=True)


def spread(vectors: torch.Tensor, visible: np.ndarray) -> torch.Tensor:
    """A row for every token, with zeros for white space."""
    if visible.all():
        return vectors
    rows = beside(vectors, np.flatnonzero(visible))
    return vectors.new_zeros(len(visible), vectors.shape[1]).index_copy_(0, rows, vectors)


def to_documents(
    model: Model, vectors: torch.Tensor, docs: list[Doc], own_loss: torch.Tensor | None = None
) -> tuple[list[Floats2d], Callable]:
    """What a `tok2vec` returns: an array for each Doc, and the way back for their gradients."""

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        total = (vectors * xp2torch(model.ops.xp.concatenate(d_vectors))).sum()
        (total if own_loss is None else total + own_loss).backward()
        return []

    cuts = np.cumsum([len(doc) for doc in docs[:-1]], dtype=int).tolist()
    return model.ops.xp.split(torch2xp(vectors, ops=model.ops), cuts), backprop


def forward_in_batches(
    forward: Callable, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    """spaCy's `tok2vec` component hands over a fixed number of Docs, however long they are."""
    if is_train:
        return forward(model, docs, is_train)
    batches = (forward(model, batch, is_train)[0] for batch in token_batches(docs))
    return list(chain.from_iterable(batches)), lambda _: []


@torch.no_grad()
def round_weights(model: Model) -> None:
    """Round our own layers to half precision and their large tables to int8, to save space."""
    for node in model.walk():
        for shim in node.shims:
            if isinstance(shim, ArrayShim):
                shim.fingerprint = shim.runtime = None
                for weights in module_of(shim).parameters():
                    if weights.ndim == 2 and weights.numel() >= _LARGE_TABLE:
                        integers, scales = round_rows(weights.cpu().numpy(), TABLE_LEVELS)
                        weights.copy_(torch.from_numpy(integers * scales[:, None]))
                    else:
                        weights.copy_(weights.half())


def _pack(name: str, weights: torch.Tensor) -> Weights:
    """The smallest form that loses nothing."""
    array = weights.cpu().numpy()
    if array.ndim == 2 and array.size >= _LARGE_TABLE:
        integers, scales = round_rows(array, TABLE_LEVELS)
        if np.array_equal(integers * scales[:, None], array):
            return {name: integers, name + SCALES: scales}
    is_half = weights.is_floating_point() and torch.equal(weights.half().float(), weights)
    return {name: array.astype(np.float16) if is_half else array}


def _to_bytes(module: torch.nn.Module) -> bytes:
    packed: Weights = {}
    for name, weights in module.state_dict().items():
        packed |= _pack(name, weights)
    return srsly.msgpack_dumps(packed)


def _from_bytes(module: torch.nn.Module, data: bytes, device: torch.device) -> torch.nn.Module:
    arrays = to_floats(srsly.msgpack_loads(data))
    saved = {name: torch.tensor(array) for name, array in arrays.items()}
    try:
        module.load_state_dict(saved)
    except RuntimeError as error:
        raise ValueError("the weights have other shapes") from error
    return module.to(device)
