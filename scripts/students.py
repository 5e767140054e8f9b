"""The two bundled models, which learn from gold, and from the teacher where gold is silent.

`accurate` starts from its pretrained encoder, and `fast` from a trained small pipeline.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language

from scripts import silver
from scripts.joint import Schedule, name_checkpoint
from scripts.models import Design, JointModel, read_sources
from scripts.passages import PassageMaker, make_passages
from scripts.references import make_reference, with_gold_links
from scripts.sources import GOLD_SOURCES, SOURCES
from spacy_nested.encoders.torch_bridge import module_of

ENCODER = "intfloat/e5-small-v2"
_TASK_WEIGHTS = {"mentions": 1, "names": 0.5, "syntax": 0.3, "pairs": 3, "entities": 1}


@dataclass(frozen=True, slots=True)
class Student:
    design: Design
    schedule: Schedule
    sources: tuple[str, ...]


def _accurate(encoder: str) -> Student:
    # So few steps do not overfit, and need no dropout.
    settings = {"name": encoder, "depth": 8, "dropout": 0.0}
    design = Design(
        {"@architectures": "spacy_nested.PretrainedEncoder.v1", **settings},
        {"hidden_width": 256, "dropout": 0.1},
        entities={"hidden_width": 384, "pair_width": 128},
    )
    schedule = Schedule(
        steps=6000,
        batch_tokens=500,
        rate=3e-4,
        layer_decay=0.9,
        task_weights=_TASK_WEIGHTS,
        repeats={"gum": 2.2, "news": 2.2, "litbank": 1.1, "gap": 1, "docred": 0.8}
        | {"uner": 1, "wikigold": 0.8, "lists": 1.2, "honorifics": 0.4},
        swapped_share=0.25,
        for_int8=True,
    )
    return Student(design, schedule, GOLD_SOURCES)


def _fast(_: str) -> Student:
    rates = {"dropout": 0.2, "word_dropout": 0.12, "spelling_dropout": 0.06, "neighbour_loss": 0.05}
    running = {"window": 256, "context": 16, "int8": True}
    design = Design(
        {"@architectures": "spacy_nested.WindowLSTM.v1", **rates, **running}, {"dropout": 0.1}
    )
    schedule = Schedule(
        steps=6400,
        batch_tokens=2000,
        rate=2.5e-3,
        task_weights=_TASK_WEIGHTS | {"syntax": 0.2},
        repeats={"gum": 2, "news": 3, "litbank": 1.2, "docred": 1.2, "wikigold": 1.3}
        | {"lists": 1.5, "honorifics": 0.6, "wikipedia": 0.7, "wordnet": 0.6},
        swapped_share=0.4,
    )
    return Student(design, schedule, SOURCES)


STUDENTS = {"accurate": _accurate, "fast": _fast}


def learn(
    sources_path: Path,
    silver_path: Path,
    output: Path,
    student: Student,
    small: Language,
    steps: int | None,
) -> None:
    """Train it, or go on from its last checkpoint, and write it to the folder `output`."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    sources = read_sources(sources_path, small.vocab, student.sources)
    labels = {
        source: silver.read_silver(silver_path / f"{source}.npz.xz", docs)
        for source, docs in sources.items()
    }
    sample = [
        with_gold_links(make_reference("gum", doc, own, doc), doc)
        for doc, own in zip(sources["gum"][:20], labels["gum"], strict=False)
    ]
    model = JointModel(student.design, sample, sources["gum"])
    if model.is_pretrained:
        model.encoder.pieces.weight.requires_grad_(False)
    else:
        _start_from(model, small)
    mentions, syntax = model.nlp.get_pipe("nested_mentions"), model.heads["syntax"]
    # `accurate` parses better than the small pipeline does.
    make = PassageMaker(mentions, syntax, small, learns_small_parses=not model.is_pretrained)
    output.parent.mkdir(parents=True, exist_ok=True)
    schedule = replace(
        student.schedule,
        steps=steps or student.schedule.steps,
        checkpoint=name_checkpoint(output, student.design, sources_path, silver_path),
    )
    model.train(output.name, model.batches(make_passages(make, sources, labels), schedule))
    model.nlp.to_disk(output, exclude=["vocab"])


def _start_from(model: JointModel, small: Language) -> None:
    trained: Any = small.get_pipe("nested_mentions")
    encoder, network = (
        module_of(m.shims[0]) for m in (trained.model.get_ref("tok2vec"), trained.model)
    )
    model.encoder.load_state_dict(encoder.state_dict())
    # The start may have no name pointer.
    model.heads["mentions"].network.load_state_dict(network.state_dict(), strict=False)
