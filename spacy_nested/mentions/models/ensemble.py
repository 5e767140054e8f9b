"""Several mention models, which learn apart and average their confidences."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from spacy.util import registry
from thinc.api import Model, concatenate
from torch import Tensor, nn, stack

from spacy_nested.encoders.torch_bridge import module_of
from spacy_nested.errors import PipelineError
from spacy_nested.mentions.model import build_mention_model, has_listener, resize_network
from spacy_nested.mentions.network import (
    Found,
    Ints,
    MentionNetwork,
    NetworkFactory,
    Reading,
    SpanTable,
    choose,
)

ARCHITECTURE = "spacy_nested.Ensemble.v1"


class Ensemble(MentionNetwork):
    """Each member reads its own columns of the token vectors, which its own encoder wrote."""

    def __init__(
        self, factories: list[NetworkFactory], widths: list[int], total: int, n_labels: int
    ):
        super().__init__()
        # A transformer does not tell its width, so it has what the others leave.
        self.widths = [width or total - sum(widths) for width in widths]
        if min(self.widths) < 1 or sum(self.widths) != total:
            raise ValueError("the encoders have other widths")
        self.members = nn.ModuleList(
            make(width, n_labels) for make, width in zip(factories, self.widths, strict=True)
        )

    def loss(self, tokens: Tensor, lengths: Ints, gold: SpanTable) -> Tensor:
        return stack([member.loss(own, lengths, gold) for member, own in self._share(tokens)]).sum()

    def find(self, tokens: Tensor, lengths: Ints, reading: Reading) -> Found:
        found = [member.find(own, lengths, reading) for member, own in self._share(tokens)]
        votes = [table for each in found for table in (each.mentions, each.near_misses)]
        return choose(average(SpanTable.join(votes), len(self.members)), reading)

    def _share(self, tokens: Tensor) -> list[tuple[MentionNetwork, Tensor]]:
        return [
            (cast(MentionNetwork, member), own.contiguous())
            for member, own in zip(self.members, tokens.split(self.widths, 1), strict=True)
        ]


def average(votes: SpanTable, n_voters: int) -> SpanTable:
    """A row for each labelled span, with its surest voter's head and kind. No vote counts as 0."""
    votes = votes.take(np.lexsort((-votes.confidences, votes.labels, votes.ends, votes.starts)))
    spans = np.stack([votes.starts, votes.ends, votes.labels])
    firsts = np.flatnonzero(np.diff(spans, prepend=-1).any(0))
    totals = np.add.reduceat(votes.confidences, firsts)
    return replace(votes.take(firsts), confidences=totals / n_voters)


@registry.architectures(ARCHITECTURE)
def build_ensemble(*members: Model) -> Model:
    """Takes as long as all its members together."""
    if len(members) < 2 or any("make_network" not in m.attrs or has_listener(m) for m in members):
        raise PipelineError(
            "An ensemble takes two or more mention models, each with a `tok2vec` of its own. "
            "`nlp.replace_listeners` gives one to a model that listens."
        )
    encoders = [member.get_ref("tok2vec") for member in members]
    widths = [encoder.get_dim("nO") if encoder.has_dim("nO") else 0 for encoder in encoders]
    if widths.count(0) > 1:
        raise PipelineError("Only one member of an ensemble can be on a transformer.")
    factories = [member.attrs["make_network"] for member in members]
    return build_mention_model(concatenate(*encoders), partial(Ensemble, factories, widths))


def take_weights(ensemble: Model, members: list[Model], n_labels: int) -> None:
    """Give a new ensemble the weights of the trained models whose configs it was built from."""
    ensemble.set_dim("nI", sum(member.get_dim("nI") for member in members))
    resize_network(ensemble, n_labels)
    networks = cast(Ensemble, module_of(ensemble.shims[0])).members
    encoders = ensemble.get_ref("tok2vec").layers
    for member, network, encoder in zip(members, networks, encoders, strict=True):
        network.load_state_dict(module_of(member.shims[0]).state_dict())
        encoder.from_bytes(member.get_ref("tok2vec").to_bytes())
