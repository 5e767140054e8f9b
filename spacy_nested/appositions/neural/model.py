"""The thinc model that joins any `tok2vec` to the pair network."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from spacy_nested.appositions.linear.model import build_log_linear
from spacy_nested.appositions.neural.network import PairNetwork
from spacy_nested.encoders.sublayer import (
    initialize_tok2vec,
    reset_network,
    token_vectors,
    wrap_network,
)
from spacy_nested.encoders.torch_bridge import module_of
from spacy_nested.errors import PipelineError

MODEL_NAME = "pair_scorer"


@registry.architectures("spacy_nested.PairScorer.v1")
def build_pair_scorer(
    tok2vec: Model[list[Doc], list[Floats2d]],
    hidden_width: int = 128,
    dropout: float = 0.2,
    learn_rate_factor: float = 1.0,
    rows: int = 2**17,
) -> Model[list[Doc], Tensor]:
    """Gives the Docs' token vectors end to end, and backpropagates a loss computed from them.

    `rows` sizes the log-linear model that the component keeps for its other systems.
    """
    if hidden_width < 1 or not 0 <= dropout < 1:
        raise PipelineError(
            "In spacy_nested.PairScorer.v1, give a positive `hidden_width`, and a `dropout` from 0 "
            "to below 1."
        )
    make_network = partial(PairNetwork, width=hidden_width, dropout=dropout)
    model = wrap_network(MODEL_NAME, _forward, _init, tok2vec, make_network, learn_rate_factor)
    model.attrs["make_linear"] = partial(build_log_linear, rows)
    return model


def network_of(model: Model, *, training: bool = False) -> PairNetwork:
    return cast(PairNetwork, module_of(model.shims[0], training=training))


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    reset_network(model, initialize_tok2vec(model, X))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Tensor, Callable]:
    return token_vectors(model, docs, "appositions", is_train)
