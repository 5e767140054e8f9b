"""The recipe for two CPU cores: both models learn from gold, and from drafts where it is silent.

`accurate` starts from its pretrained encoder, and `fast` from a trained small pipeline.
"""

from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language

from scripts import silver
from scripts.models import JointModel, read_sources
from scripts.passages import PassageMaker
from scripts.references import make_reference
from scripts.sources import GOLD_SOURCES
from scripts.students import Student, choose_students, train_student
from scripts.teacher import make_passages
from spacy_nested.encoders.torch_bridge import module_of

_DEPTH = 8
_ACCURATE: dict[str, Any] = {
    "steps": 4000,
    "batch_tokens": 500,
    "rate": 2e-4,
    "swapped_share": 0.2,
    "repeats": {"gum": 5, "news": 3.5, "litbank": 1.3, "gap": 0.7, "docred": 0.6}
    | {"uner": 0.6, "wikigold": 0.8, "lists": 1.5, "honorifics": 0.6},
}
_FAST: dict[str, Any] = {
    "steps": 3600,
    "batch_tokens": 2000,
    "rate": 1.5e-3,
    "swapped_share": 0.3,
    "repeats": {"gum": 1.5, "news": 3, "litbank": 1.2, "gap": 0.8, "docred": 1.2}
    | {"wikigold": 1.3, "lists": 1.5, "honorifics": 0.6},
}
_FAST_SYNTAX_WEIGHT = 0.2


def choose_student(name: str, encoder: str, steps: int | None) -> Student:
    design, schedule = choose_students(encoder, None)[name]
    if name == "accurate":
        # So few steps do not overfit, and dropout would take a tenth of their time.
        design = replace(design, encoder=design.encoder | {"depth": _DEPTH, "dropout": 0.0})
        schedule = replace(schedule, **_ACCURATE)
    else:
        weights = {**schedule.task_weights, "syntax": _FAST_SYNTAX_WEIGHT}
        schedule = replace(schedule, **_FAST, task_weights=weights)
    return design, replace(schedule, steps=steps or schedule.steps, seconds=inf, workers=0)


def tune(
    sources_path: Path, drafts_path: Path, output: Path, student: Student, small: Language
) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    design, schedule = student[0], replace(student[1], checkpoint=output.with_suffix(".pt"))
    sources = read_sources(sources_path, small.vocab, GOLD_SOURCES)
    labels = {
        source: silver.read_silver(drafts_path / f"{source}.npz.xz", docs)
        for source, docs in sources.items()
    }
    sample = [
        make_reference("gum", doc, own | silver.encode_pairs(doc) | silver.encode_entities(doc))
        for doc, own in zip(sources["gum"][:20], labels["gum"], strict=False)
    ]
    model = JointModel(design, sample, sources["gum"])
    drafted = {"mentions"}
    if model.is_pretrained:
        model.encoder.pieces.weight.requires_grad_(False)
    else:
        _start_from(model, small)
        drafted.add("syntax")
    mentions, syntax = model.nlp.get_pipe("nested_mentions"), model.heads["syntax"]
    make = PassageMaker(mentions, syntax, small, False, frozenset(drafted))
    train_student(model, make_passages(make, sources, labels), schedule, "cpu", output)


def _start_from(model: JointModel, small: Language) -> None:
    trained: Any = small.get_pipe("nested_mentions")
    encoder, network = (
        module_of(m.shims[0]) for m in (trained.model.get_ref("tok2vec"), trained.model)
    )
    model.encoder.load_state_dict(encoder.state_dict())
    # The start may have no name pointer.
    model.heads["mentions"].network.load_state_dict(network.state_dict(), strict=False)
