"""The tagger of Katiyar and Cardie (2018) and its baselines, as one registered architecture."""

from functools import partial

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from spacy_nested.errors import PipelineError
from spacy_nested.hypergraph.losses import softmax, softmax_loss, sparsemax, sparsemax_loss
from spacy_nested.hypergraph.typed import Nodes
from spacy_nested.hypergraph.typed_search import follow_all, match_brackets
from spacy_nested.mentions.model import build_mention_model
from spacy_nested.mentions.network import MentionNetwork
from spacy_nested.mentions.paper.decoders import OutputLayerDecoder, RecurrentDecoder, TokenScorer
from spacy_nested.mentions.paper.taggers import FlatTagger, HypergraphTagger, TaggerOptions

_NAME = "spacy_nested.HypergraphTagger.v1"
_DECODERS: dict[str, type[RecurrentDecoder | OutputLayerDecoder | TokenScorer]] = {
    "recurrent": RecurrentDecoder,
    "output_layer": OutputLayerDecoder,
    "flat": TokenScorer,
}
_LOSSES = {"sparsemax": (sparsemax, sparsemax_loss), "softmax": (softmax, softmax_loss)}
_SEARCHES = {"brackets": match_brackets, "paths": follow_all}


@registry.architectures("spacy_nested.HypergraphTagger.v1")
def build_hypergraph_tagger(
    tok2vec: Model[list[Doc], list[Floats2d]],
    decoder: str = "recurrent",
    loss: str = "sparsemax",
    search: str = "brackets",
    heads: bool = False,
    hidden_width: int = 100,
    dropout: float = 0.2,
    max_depth: int = 8,
    stretch: int = 32,
) -> Model:
    """The component's `threshold` is the paper's T. `search` and `max_depth` need no retraining."""
    _check_choice("decoder", decoder, _DECODERS)
    _check_choice("loss", loss, _LOSSES)
    _check_choice("search", search, _SEARCHES)
    if min(hidden_width, max_depth, stretch) < 1 or not 0 <= dropout < 1:
        raise PipelineError(
            f"In {_NAME}, give a positive `hidden_width`, `max_depth` and `stretch`, "
            "and a `dropout` of at least 0 and under 1."
        )
    if heads and decoder == "flat":
        raise PipelineError(
            f"In {_NAME}, the flat decoder cannot tell where a mention with H tags ends. "
            "Set `heads = false`, or choose another `decoder`."
        )
    options = TaggerOptions(*_LOSSES[loss], _SEARCHES[search], max_depth, stretch)
    make_network = partial(_make_network, decoder, heads, hidden_width, dropout, options)
    return build_mention_model(tok2vec, make_network)


def _make_network(
    decoder: str,
    heads: bool,
    hidden_width: int,
    dropout: float,
    options: TaggerOptions,
    width: int,
    n_labels: int,
) -> MentionNetwork:
    nodes = Nodes(n_labels, heads)
    top = _DECODERS[decoder](width, hidden_width, len(nodes), dropout)
    if isinstance(top, TokenScorer):
        return FlatTagger(top, nodes, options)
    return HypergraphTagger(top, nodes, options)


def _check_choice(setting: str, value: str, choices: dict) -> None:
    if value not in choices:
        raise PipelineError(
            f"In {_NAME}, `{setting}` is {value!r}. Choose from: {', '.join(choices)}."
        )
