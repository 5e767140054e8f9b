"""The thinc model that joins any `tok2vec` to the antecedent ranker."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any, cast

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.coreference.network import AntecedentRanker, Antecedents
from spacy_nested.coreference.task import Item
from spacy_nested.encoders.sublayer import has_listener
from spacy_nested.encoders.torch_bridge import ArrayShim, module_of
from spacy_nested.errors import PipelineError


@registry.architectures("spacy_nested.AntecedentRanker.v1")
def build_antecedent_ranker(
    tok2vec: Model[list[Doc], list[Floats2d]],
    hidden_width: int = 192,
    pair_width: int = 96,
    kept: int = 10,
    dropout: float = 0.2,
    learn_rate_factor: float = 1.0,
) -> Model:
    """Given `(docs, MentionTable)` it returns `Antecedents`; given `(docs, items)`, the loss.

    `kept` candidates of each mention get the deep score, and it can change after training.
    `learn_rate_factor` lets these layers learn faster than a pretrained `tok2vec`.
    """
    if min(hidden_width, pair_width - 1, kept) < 1:
        raise PipelineError(
            "In spacy_nested.AntecedentRanker.v1, give a positive `hidden_width` and `kept`, "
            "and a `pair_width` of 2 or more."
        )
    make_network = partial(
        AntecedentRanker,
        hidden_width=hidden_width,
        pair_width=pair_width,
        kept=kept,
        dropout=dropout,
    )
    return Model(
        "antecedent_ranker",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims={"nI": None},
        # Thinc saves no attribute that holds a function, so loading leaves these to the config.
        attrs={
            "make_ranker": make_network,
            "make_shim": partial(ArrayShim, learn_rate_factor=learn_rate_factor),
        },
    )


def reset_network(model: Model, width: int) -> None:
    """Make an untrained network for token vectors of this width."""
    model.set_dim("nI", width, force=True)
    model.shims[:] = [model.attrs["make_shim"](model.attrs["make_ranker"](width))]


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    # A transformer's width shows only in its output.
    reset_network(model, tok2vec.predict(X)[0].shape[1])


def _forward(
    model: Model, inputs: tuple[list[Doc], MentionTable | list[Item]], is_train: bool
) -> tuple[Antecedents | float, Callable]:
    docs, task = inputs
    network = cast(AntecedentRanker, module_of(model.shims[0], training=is_train))
    # A transformer gives an empty document no width. Only a listener must be shown every Doc.
    docs = docs if has_listener(model) else [doc for doc in docs if len(doc)]
    arrays, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    arrays = [array for array in arrays if len(array)]
    joined = arrays[0] if len(arrays) == 1 else model.ops.xp.concatenate(arrays)
    vectors = xp2torch(model.ops.as_contig(joined), requires_grad=is_train)
    with torch.set_grad_enabled(is_train):
        if isinstance(task, MentionTable):
            if has_listener(model) and not vectors.any():
                raise PipelineError(
                    "coreference listens to an `encoder`, `tok2vec` or `transformer` that has not "
                    "run. Put that component before it, and do not disable or exclude it."
                )
            return network.rank(vectors, task), backprop_tok2vec
        loss = network.loss(vectors, task)

    def backprop(d_loss: float) -> Any:
        (loss * d_loss).backward()
        d_vectors = torch2xp(cast(torch.Tensor, vectors.grad), ops=model.ops)
        cuts = list(accumulate(map(len, docs[:-1])))
        return backprop_tok2vec(model.ops.xp.split(d_vectors, cuts))

    return loss.item(), backprop
