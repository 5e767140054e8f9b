"""What the bundled pipelines' `coreference` learns from each source."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from recipe.data.sources import read_source
from recipe.tasks.refitting import Refitting
from spacy_nested.coreference import targets
from spacy_nested.coreference.evidence.features import KIND
from spacy_nested.coreference.evidence.table import PRONOUN
from spacy_nested.coreference.gold import Coverage
from spacy_nested.training.readers.corpus import unannotated

SETTINGS: dict[str, Any] = {
    "model": {
        "@architectures": "spacy_nested.AntecedentRanker.v2",
        "hidden_width": 384,
        "pair_width": 128,
        "dropout": 0.2,
    }
}
COVERAGE: dict[str, Coverage] = {
    "gum": "all",
    "news": "chains",
    "litbank": "chains",
    "stories": "chains",
    "gap": "listed",
    "docred": "listed",
    "taught": "all",
}
# Twice as many steps overfit: GAP's dev set then loses two points.
REFITTING = Refitting(
    {"gum": 1.5, "news": 1.2, "litbank": 2, "gap": 1.5, "docred": 0.7, "stories": 1},
    1800,
    1500,
    8e-4,
    as_predicted=True,
)
# GAP marks one hard pronoun in a passage. A pronoun in the news is what users most need right.
_PRONOUN_WEIGHTS = {"gap": 6.0, "news": 1.5}
# In calibration, a mention of the smaller sources counts for more.
_DEV_WEIGHTS = {"gum": 0.5, "litbank": 0.5, "news": 2.0, "gap": 2.0, "docred": 2.0}


def prepare(source: str, gold: Doc, upstream: Doc) -> targets.Item | None:
    """`upstream` has the tokens of `gold`, and the mentions to link."""
    # Any other source may have quotations, and says nothing of links that it does not list.
    coverage = COVERAGE.get(source, "listed")
    if (item := targets.prepare(Example(upstream, gold), coverage=coverage)) is None:
        return None
    is_pronoun = item.mention_features[item.anaphors, KIND] == PRONOUN
    factors = np.where(is_pronoun, _PRONOUN_WEIGHTS.get(source, 1.0), 1.0)
    return replace(item, weights=(item.weights * factors).astype(np.float32))


def calibrate(nlp: Language, sources: Path) -> None:
    """Fit the choice among entities, and the links' confidences, to the `*-dev` sources."""
    resolver: Any = nlp.get_pipe("coreference")
    later = nlp.component_names[nlp.component_names.index("coreference") :]
    samples = []
    with nlp.select_pipes(disable=[name for name in later if name in nlp.pipe_names]):
        for source, weight in _DEV_WEIGHTS.items():
            for gold in read_source(sources, f"{source}-dev", nlp.vocab):
                example = Example(nlp(unannotated(gold)), gold)
                sample = resolver.read_sample(example)
                samples.append(sample._replace(coverage=COVERAGE[source], weight=weight))
                example.predicted.tensor = np.zeros((0,), dtype="float32")
    resolver.calibrate(samples)
