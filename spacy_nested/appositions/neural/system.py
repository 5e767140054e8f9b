"""The `neural` system: running the network over a batch, training it and calibrating it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy
import torch
from spacy.training import Example
from thinc.api import Model
from torch import Tensor

from spacy_nested.annotations import ATTR_KINDS, has_appositions
from spacy_nested.appositions.ages import add_ages, find_ages
from spacy_nested.appositions.drafts import Draft
from spacy_nested.appositions.linear.model import share_probability
from spacy_nested.appositions.neural.calibration import DEFAULT_WEIGHTS, fit_weights, gather_signals
from spacy_nested.appositions.neural.candidates import Pairs, find_pairs
from spacy_nested.appositions.neural.corrections import correct_attrs, ends_at_possessor, holds_age
from spacy_nested.appositions.neural.decoding import (
    choose_pairs,
    favour,
    find_initials,
    link_pairs,
)
from spacy_nested.appositions.neural.examples import label_pairs, prepare
from spacy_nested.appositions.neural.features import PairInputs, describe_pairs, describe_rows
from spacy_nested.appositions.neural.model import network_of
from spacy_nested.appositions.neural.network import PAIRS_AT_ONCE
from spacy_nested.appositions.neural.roles import add_roles
from spacy_nested.appositions.neural.shared_titles import share_titles
from spacy_nested.appositions.settings import AppositionSettings, Resources
from spacy_nested.appositions.syntax.analysis import Analysis
from spacy_nested.appositions.syntax.phrase_index import PhraseIndex, index_phrases
from spacy_nested.appositions.syntax.surface import Surface
from spacy_nested.appositions.titles import add_titles
from spacy_nested.arrays import Array
from spacy_nested.errors import PipelineError

TITLE = ATTR_KINDS.index("title")


@dataclass(frozen=True, slots=True)
class ScoredPairs:
    """What the network makes of a batch's candidates. `kinds` is (pairs, 2, ATTR_KINDS)."""

    states: Tensor
    inputs: PairInputs
    signals: Array
    left_is_head: Array
    kinds: Array


@torch.no_grad()
def score_pairs(
    analysis: Analysis, surface: Surface, index: PhraseIndex, pairs: Pairs, resources: Resources
) -> ScoredPairs:
    syntactic, semantic = _switches(resources.settings).values()
    network = network_of(resources.neural)
    vectors = resources.neural.predict(list(analysis.tokens.docs))
    states = network.embed_rows(vectors, describe_rows(surface, semantic=semantic))
    inputs = describe_pairs(analysis, surface, index, pairs, syntactic=syntactic, semantic=semantic)
    parts = []
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        scores = network.score(states, inputs[start : start + PAIRS_AT_ONCE])
        both = torch.stack([scores.apposed, scores.from_parse], 1)
        parts.append((both, scores.left_is_head.sigmoid(), scores.kinds.softmax(-1)))
    logits, left_is_head, kinds = (
        torch.cat(part).cpu().numpy() for part in zip(*parts, strict=True)
    )
    attr_kinds = kinds[:, 1] * left_is_head[:, None] + kinds[:, 0] * (1 - left_is_head[:, None])
    signals = gather_signals(index, pairs, inputs, logits, attr_kinds)
    return ScoredPairs(states, inputs, signals, left_is_head, kinds)


def run_network(analysis: Analysis, resources: Resources) -> list[Draft]:
    """Rules supply the plain ages, and the titles and kinds that the training data lacked."""
    settings, learned = resources.settings, network_of(resources.neural).learned_aspects
    surface = Surface(analysis.tokens)
    index = index_phrases(analysis, surface, syntactic=settings.syntactic_constraint)
    ages = find_ages(analysis, surface, index)
    pairs = find_pairs(surface, index)
    is_ruled_out = ends_at_possessor(surface, pairs) | holds_age(index, pairs, ages, learned)
    pairs = pairs[numpy.flatnonzero(~is_ruled_out)]
    drafts = []
    if len(pairs):
        scored = score_pairs(analysis, surface, index, pairs, resources)
        drafts = _decode(analysis, index, pairs, scored, resources)
    share_titles(surface, index, drafts)
    if settings.titles and "titles" not in learned:
        add_titles(analysis, drafts)
    add_ages(index, ages, drafts)
    for draft in drafts:
        draft.drop_overlaps()
    return [draft for draft in drafts if draft.attrs]


def _decode(
    analysis: Analysis, index: PhraseIndex, pairs: Pairs, scored: ScoredPairs, resources: Resources
) -> list[Draft]:
    settings, network = resources.settings, network_of(resources.neural)
    learned = network.learned_aspects
    logits = scored.signals @ network.calibration.cpu().numpy()
    # A corpus that marks aliases has few in lower case, and their letters leave little doubt.
    is_initials, is_short_first = find_initials(pairs, scored.inputs)
    is_short_form = is_initials & ("kinds" in learned)
    logits = favour(logits, pairs.junction, is_short_form)
    chosen, confidence = choose_pairs(index, pairs, share_probability(logits, pairs.junction))
    is_possible = numpy.ones_like(scored.kinds[chosen], dtype=bool)
    is_possible[..., ATTR_KINDS.index("age")] = "ages" in learned
    is_possible[..., TITLE] = numpy.outer(pairs.is_close[chosen], ["titles" in learned, False])
    kinds = (scored.kinds[chosen] * is_possible).argmax(axis=-1)
    kinds[is_short_form[chosen]] = ATTR_KINDS.index("alias")
    # Of two names, the fuller is the HEAD.
    left_is_head = numpy.where(is_short_form, ~is_short_first, scored.left_is_head)[chosen]
    is_title = (kinds[:, 0] == TITLE) & (left_is_head < 0.5)
    keep = (confidence >= settings.threshold) & (settings.titles | ~is_title)
    chosen, kinds = chosen[keep], kinds[keep]
    linked = list(link_pairs(pairs[chosen], left_is_head[keep], confidence[keep], is_title[keep]))

    labels = index.get(index.label, pairs.keys[chosen])
    for draft, places in linked:
        for member, place in places.items():
            draft.labels[member] = int(labels[place] or labels[places[draft.head]])
            kind = ATTR_KINDS[kinds[place]]
            if "kinds" in learned or kind in ("title", "age"):
                draft.kinds[member] = kind
        correct_attrs(analysis.tokens, draft)
    if "roles" in learned:
        add_roles(analysis, index, network, scored.states, scored.inputs[chosen], linked)
    return [draft for draft, _ in linked]


def update_network(
    model: Model,
    examples: Sequence[Example],
    settings: AppositionSettings,
    gazetteers: Mapping[str, int],
    annotated: Collection[str],
) -> float:
    """Backpropagates the loss. A listener's source waits for a gradient from every Doc."""
    docs = [example.predicted for example in examples]
    if not any(map(len, docs)):
        return 0.0
    options = {
        "mentions_key": settings.mentions_key,
        "gazetteers": gazetteers,
        **_switches(settings),
    }
    items = [prepare(example, annotated=annotated, **options) for example in examples]  # type: ignore[arg-type]
    vectors, backprop = model.begin_update(docs)
    is_annotated = numpy.repeat([item is not None for item in items], list(map(len, docs)))
    loss = vectors.sum() * 0
    if is_annotated.any():
        own = vectors[torch.from_numpy(is_annotated)]
        loss = network_of(model, training=True).loss(own, [item for item in items if item])
    backprop(loss)
    return loss.item()


def calibrate_network(
    examples: Iterable[Example],
    resources: Resources,
    gazetteers: Mapping[str, int],
    annotated: Collection[str] | None,
) -> dict[str, float]:
    settings = resources.settings
    parts = []
    n_pairs = n_junctions = 0
    for example in examples:
        if not has_appositions(example.reference):
            continue
        labelled = label_pairs(
            example,
            annotated,
            settings.mentions_key,
            gazetteers,
            syntactic=settings.syntactic_constraint,
            add_gold=False,
        )
        if not len(pairs := labelled.pairs):
            continue
        scored = score_pairs(labelled.analysis, labelled.surface, labelled.index, pairs, resources)
        junctions, junction = numpy.unique(pairs.junction, return_inverse=True)
        links = labelled.links
        parts.append((scored.signals, junction + n_junctions, links.pair + n_pairs, links.weight))
        n_pairs, n_junctions = n_pairs + len(pairs), n_junctions + len(junctions)
    if not any(len(weight) for *_, weight in parts):
        raise PipelineError("Calibrating appositions needs documents with gold appositions.")
    weights = fit_weights(*map(numpy.concatenate, zip(*parts, strict=True)))
    network_of(resources.neural).calibration.copy_(weights)
    return dict(zip(DEFAULT_WEIGHTS, weights.tolist(), strict=True))


def _switches(settings: AppositionSettings) -> dict[str, bool]:
    return {"syntactic": settings.syntactic_constraint, "semantic": settings.semantic_features}
