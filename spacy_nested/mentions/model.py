"""The thinc model that joins any `tok2vec` to a mention network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from spacy_nested.encoders.torch_bridge import ArrayShim, beside, module_of
from spacy_nested.errors import PipelineError
from spacy_nested.mentions.network import (
    Found,
    Ints,
    MentionNetwork,
    NetworkFactory,
    Reading,
    SpanTable,
)

# A listener whose source has not run gives zeros, which this many tokens are enough to show.
_PROBE_TOKENS = 200


@dataclass(frozen=True, slots=True)
class Batch:
    """Documents, and the tokens of each that the network reads.

    Leaving white space out means that no mention starts or ends with it.
    """

    docs: list[Doc]
    tokens: list[Ints]

    @classmethod
    def of(cls, docs: list[Doc]) -> "Batch":
        return cls(docs, [visible_tokens(doc) for doc in docs])


def visible_tokens(doc: Doc) -> Ints:
    return np.flatnonzero(doc.to_array(IS_SPACE) == 0)


def build_mention_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    make_network: NetworkFactory,
    learn_rate_factor: float = 1.0,
) -> Model:
    """Given `(Batch, Reading)` the model returns `Found`; given `(Batch, gold)`, the loss.

    The network is made by `resize_network`, once the labels are known.
    """
    return Model(
        "nested_mentions",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims={"nI": None},
        # Thinc saves no attribute that holds a function, so loading leaves these to the config.
        attrs={
            "make_network": make_network,
            "make_shim": partial(ArrayShim, learn_rate_factor=learn_rate_factor),
        },
    )


def has_listener(model: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in model.walk())


def resize_network(model: Model, n_labels: int) -> None:
    """Make a network for this many labels, keeping what the present one has learned."""
    resized = model.attrs["make_shim"](model.attrs["make_network"](model.get_dim("nI"), n_labels))
    fresh = module_of(resized).state_dict()
    for shim in model.shims:
        for name, learned in module_of(shim).state_dict().items():
            fresh[name][tuple(map(slice, learned.shape))] = learned
    model.shims[:] = [resized]


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    # A transformer's width shows only in its output.
    model.set_dim("nI", tok2vec.predict(X)[0].shape[1], force=True)
    model.shims.clear()


def _forward(
    model: Model, inputs: tuple[Batch, Reading | SpanTable], is_train: bool
) -> tuple[Found | float, Callable]:
    batch, task = inputs
    network = cast(MentionNetwork, module_of(model.shims[0], training=is_train))
    # A transformer gives an empty document no width. Only a listener must be shown every Doc.
    docs = batch.docs if has_listener(model) else [doc for doc in batch.docs if len(doc)]
    arrays, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    lengths = np.array([len(tokens) for tokens in batch.tokens if len(tokens)], dtype=np.int64)
    offsets = np.cumsum([0, *map(len, batch.docs)])
    rows = np.concatenate(
        [offset + own for offset, own in zip(offsets, batch.tokens, strict=False)]
    )
    arrays = [array for array in arrays if len(array)]
    joined = arrays[0] if len(arrays) == 1 else model.ops.xp.concatenate(arrays)
    vectors = xp2torch(model.ops.as_contig(joined), requires_grad=is_train)

    with torch.set_grad_enabled(is_train):
        tokens = vectors if len(rows) == len(vectors) else vectors[beside(vectors, rows)]
        if isinstance(task, Reading):
            if has_listener(model) and not tokens[:_PROBE_TOKENS].any():
                raise PipelineError(
                    "nested_mentions listens to a `tok2vec` or `transformer` component that has "
                    "not run. Put that component before it, and do not disable or exclude it."
                )
            return network.find(tokens, lengths, task), backprop_tok2vec
        # A listener's source waits for a gradient, even from a batch with nothing to learn.
        loss = network.loss(tokens, lengths, task) if len(rows) else tokens.sum()

    def backprop(d_loss: float) -> Any:
        (loss * d_loss).backward()
        d_vectors = torch2xp(cast(torch.Tensor, vectors.grad), ops=model.ops)
        return backprop_tok2vec(model.ops.xp.split(d_vectors, offsets[1:-1].tolist()))

    return loss.item(), backprop
