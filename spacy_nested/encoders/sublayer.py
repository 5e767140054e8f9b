"""How a component's torch network reads, and trains, the `tok2vec` sublayer of its thinc model."""

from collections.abc import Callable
from itertools import accumulate
from typing import cast

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from spacy_nested.errors import PipelineError

# A listener whose source has not run gives zeros. This many tokens nearly always show that it has.
_PROBE_TOKENS = 200


def has_listener(model: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in model.walk())


def initialize_tok2vec(model: Model, docs: list[Doc] | None) -> int:
    """Returns the width, which a transformer shows only in its output."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=docs)
    return tok2vec.predict(docs)[0].shape[1]


def token_vectors(model: Model, docs: list[Doc], component: str) -> torch.Tensor:
    """A row for each token of the Docs laid end to end. They must not all be empty."""
    vectors, _ = _run(model, docs, is_train=False)
    if has_listener(model) and not (vectors[:_PROBE_TOKENS].any() or vectors.any()):
        raise PipelineError(
            f"{component} listens to an `encoder`, `tok2vec` or `transformer` that has "
            "not run. Put that component before it, and do not disable or exclude it."
        )
    return vectors


def backpropagate_loss(
    model: Model, docs: list[Doc], loss_of: Callable[[torch.Tensor], torch.Tensor]
) -> float:
    """Add the gradient of `loss_of(token vectors)` to its network and to the `tok2vec`."""
    with torch.enable_grad():
        vectors, backprop = _run(model, docs, is_train=True)
        loss = loss_of(vectors)
        loss.backward()
    d_vectors = torch2xp(cast(torch.Tensor, vectors.grad), ops=model.ops)
    cuts = list(accumulate(map(len, _shown(model, docs)[:-1])))
    backprop(model.ops.xp.split(d_vectors, cuts))
    return loss.item()


def _shown(model: Model, docs: list[Doc]) -> list[Doc]:
    # A transformer gives an empty document no width. Only a listener must be shown every Doc.
    return docs if has_listener(model) else [doc for doc in docs if len(doc)]


def _run(model: Model, docs: list[Doc], *, is_train: bool) -> tuple[torch.Tensor, Callable]:
    arrays, backprop = model.get_ref("tok2vec")(_shown(model, docs), is_train)
    arrays = [array for array in arrays if len(array)]
    joined = arrays[0] if len(arrays) == 1 else model.ops.xp.concatenate(arrays)
    return xp2torch(model.ops.as_contig(joined), requires_grad=is_train), backprop
