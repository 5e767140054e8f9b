"""The thinc model that joins any `tok2vec` to a mention network."""

from collections.abc import Callable, Set
from functools import partial
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from spacy_nested.encoders.torch_bridge import ArrayShim, beside, module_of
from spacy_nested.errors import PipelineError
from spacy_nested.mentions.network import MentionNetwork, NetworkFactory
from spacy_nested.mentions.table import SpanTable
from spacy_nested.mentions.tokens import Batch

# A listener whose source has not run gives zeros, which this many tokens are enough to show.
_PROBE_TOKENS = 200


class Query(NamedTuple):
    """What to score. With `by_paragraph`, no span crosses a blank line."""

    batch: Batch
    threshold: float
    by_paragraph: bool


def build_mention_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    make_network: NetworkFactory,
    learn_rate_factor: float = 1.0,
) -> Model[Query, SpanTable]:
    """The model scores spans, and learns through `backpropagate`.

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


def network_of(model: Model) -> MentionNetwork:
    return cast(MentionNetwork, module_of(model.shims[0]))


def resize_network(model: Model, n_labels: int, traits: Set[str] = frozenset()) -> None:
    """Make a network for these labels and traits, keeping what the present one has learned."""
    network = model.attrs["make_network"](model.get_dim("nI"), n_labels)
    network.add_layers(network.learnable & traits)
    resized = model.attrs["make_shim"](network)
    fresh = module_of(resized).state_dict()
    for shim in model.shims:
        for name, learned in module_of(shim).state_dict().items():
            fresh[name][tuple(map(slice, learned.shape))] = learned
    model.shims[:] = [resized]


def backpropagate(model: Model, batch: Batch, gold: SpanTable) -> float:
    """Add the gradient of the loss to the network and its `tok2vec`, and return the loss.

    Which spans the loss scores depends on the gold, so it cannot follow a plain forward pass.
    """
    network = cast(MentionNetwork, module_of(model.shims[0], training=True))
    with torch.enable_grad():
        vectors, backprop_tok2vec = _encode(model, batch, is_train=True)
        tokens = _visible_rows(vectors, batch)
        # A listener's source waits for a gradient, even from a batch with nothing to learn.
        loss = network.loss(tokens, batch.lengths(), gold) if len(tokens) else tokens.sum()
        loss.backward()
    d_vectors = torch2xp(cast(torch.Tensor, vectors.grad), ops=model.ops)
    cuts = np.cumsum(list(map(len, batch.docs)))[:-1]
    backprop_tok2vec(model.ops.xp.split(d_vectors, cuts.tolist()))
    return loss.item()


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    # A transformer's width shows only in its output.
    model.set_dim("nI", tok2vec.predict(X)[0].shape[1], force=True)
    model.shims.clear()


@torch.no_grad()
def _forward(model: Model, query: Query, is_train: bool) -> tuple[SpanTable, Callable]:
    tokens = _visible_rows(_encode(model, query.batch, is_train=False)[0], query.batch)
    if has_listener(model) and not tokens[:_PROBE_TOKENS].any():
        raise PipelineError(
            "nested_mentions listens to a `tok2vec` or `transformer` component that has "
            "not run. Put that component before it, and do not disable or exclude it."
        )
    lengths = query.batch.lengths(by_paragraph=query.by_paragraph)
    return network_of(model).score(tokens, lengths, query.threshold), _refuse_gradient


def _refuse_gradient(d_spans: Any) -> NoReturn:
    raise PipelineError("Scored spans have no gradient. Train through the component's `update`.")


def _encode(model: Model, batch: Batch, *, is_train: bool) -> tuple[torch.Tensor, Callable]:
    # A transformer gives an empty document no width. Only a listener must be shown every Doc.
    docs = batch.docs if has_listener(model) else [doc for doc in batch.docs if len(doc)]
    arrays, backprop = model.get_ref("tok2vec")(docs, is_train)
    arrays = [array for array in arrays if len(array)]
    joined = arrays[0] if len(arrays) == 1 else model.ops.xp.concatenate(arrays)
    return xp2torch(model.ops.as_contig(joined), requires_grad=is_train), backprop


def _visible_rows(vectors: torch.Tensor, batch: Batch) -> torch.Tensor:
    if sum(map(len, batch.tokens)) == len(vectors):
        return vectors
    offsets = np.cumsum([0, *map(len, batch.docs)])
    rows = np.concatenate([by + own for by, own in zip(offsets, batch.tokens, strict=False)])
    return vectors.index_select(0, beside(vectors, rows))
