"""The three bundled models: their shapes, their data and their schedules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from recipe.tasks import appositions, claims, coreference
from recipe.training import draft
from recipe.training.models import Design
from recipe.training.naming import MENTION_LABELS

ENCODERS = {"large": "FacebookAI/roberta-base", "accurate": "intfloat/e5-small-v2"}
TASK_WEIGHTS = {
    "mentions": 1,
    "names": 0.5,
    "syntax": 0.3,
    "pairs": 3,
    "entities": 1,
    "claims": 2,
    "vectors": 0.5,
    "taught pairs": 2,
    "taught entities": 0.7,
    "taught claims": 1.5,
}
# What a student learns before the later components join in.
FIRST_TASKS = ("mentions", "names", "syntax", "vectors")
IMITATION_WEIGHTS = TASK_WEIGHTS | {"vectors": 3}
# How often each source is drawn, relative to its size.
_REPEATS = {
    **{"gum": 3, "news": 3, "litbank": 1, "gap": 1.2, "docred": 0.6, "stories": 1},
    **{"written": 4, "written-alone": 2, "news-claims": 2.5, "knowledgenet": 2},
    **{"fewrel": 0.6, "gum-claims": 1, "gap-claims": 3},
    **{"uner": 0.4, "wikigold": 0.4, "lists": 0.5, "honorifics": 0.5},
}
_OPEN_TEXT = {"wikipedia": 0.7, "wordnet": 0.5, "interviews": 0.7, "biographies": 0.8}
_IMITATED = _OPEN_TEXT | {
    **{"gum": 2.5, "news": 2, "litbank": 1, "gap": 0.8, "docred": 0.8, "stories": 0.4},
    **{"written": 2, "knowledgenet": 0.8, "fewrel": 0.8, "uner": 1.2, "wikigold": 0.8},
    **{"lists": 0.5, "honorifics": 0.4},
}
_MADE_OF_OTHERS = ("lists", "honorifics")
# With a transformer this scores on dev as the default does, and finds more long mentions.
_MENTION_THRESHOLD = 0.35


@dataclass(frozen=True, slots=True)
class Plan:
    """`steps` train every task. Before them, `large` takes `head_steps` on stored vectors, and a
    student takes `imitation_steps`. `n_frozen` counts the encoder's lowest layers.
    """

    design: Design
    repeats: Mapping[str, float]
    steps: int
    batch_words: int
    rate: float
    swapped_share: float
    head_steps: int = 0
    n_frozen: int = 0
    imitation_steps: int = 0
    imitated: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_student(self) -> bool:
        return self.imitation_steps > 0

    @property
    def sources(self) -> list[str]:
        return stored_sources({**self.repeats, **self.imitated})


def stored_sources(repeats: Mapping[str, float]) -> list[str]:
    return [source for source in repeats if source not in _MADE_OF_OTHERS]


def _design(encoder: dict[str, Any], models: Mapping[str, dict], **settings: float) -> Design:
    """`models` has each task's departures from the model of `large`."""
    components = {
        "mentions": {"soft_targets": True, "model": draft.MENTIONS, **settings},
        "pairs": appositions.SETTINGS,
        "entities": coreference.SETTINGS,
        "claims": claims.SETTINGS,
    }
    components = {
        task: own | {"model": own["model"] | models.get(task, {})}
        for task, own in components.items()
    }
    return Design(encoder, components, {"mentions": MENTION_LABELS, "claims": claims.LABELS})


def _large(encoder: str) -> Plan:
    design = _design(draft.encoder_config(encoder), {}, threshold=_MENTION_THRESHOLD)
    return Plan(design, _REPEATS, 3000, 400, 5e-4, 0.3, head_steps=800, n_frozen=4)


def _accurate(encoder: str) -> Plan:
    # So few steps do not overfit, and need no dropout.
    settings = {"name": encoder, "depth": 7, "overlap": 48, "dropout": 0.0, "skip_stops": True}
    design = _design(
        {"@architectures": "spacy_nested.PretrainedEncoder.v1", **settings},
        {
            "mentions": {"hidden_width": 256, "arc_threshold": 0.1},
            "entities": {"hidden_width": 256, "pair_width": 96},
            "claims": {"hidden_width": 192, "pair_width": 96},
        },
        threshold=_MENTION_THRESHOLD,
    )
    return Plan(
        design,
        _REPEATS | _OPEN_TEXT,
        2500,
        1000,
        3e-4,
        0.25,
        imitation_steps=6000,
        imitated=_IMITATED,
    )


def _fast(_: str) -> Plan:
    rates = {"dropout": 0.2, "word_dropout": 0.12, "spelling_dropout": 0.06, "neighbour_loss": 0.05}
    running = {"window": 256, "context": 16, "int8": True}
    design = _design(
        {"@architectures": "spacy_nested.WindowLSTM.v1", **rates, **running},
        {
            "mentions": {"hidden_width": 160, "arc_threshold": 0.1},
            "entities": {"hidden_width": 160, "pair_width": 64},
            "claims": {"hidden_width": 128, "pair_width": 64},
        },
    )
    return Plan(
        design,
        _REPEATS | _OPEN_TEXT,
        3000,
        2000,
        2.5e-3,
        0.4,
        # Dev has stopped rising by then.
        imitation_steps=6400,
        imitated=_IMITATED,
    )


PLANS = {"large": _large, "accurate": _accurate, "fast": _fast}
