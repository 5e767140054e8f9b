"""The two bundled models, which learn from the teacher's labels and from gold."""

import multiprocessing
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from scripts import silver
from scripts.joint import Schedule
from scripts.models import Design, JointModel, load_small, read_sources
from scripts.passages import Passage, PassageMaker
from scripts.references import make_reference
from scripts.teacher import make_passages
from spacy_nested.encoders.pretrained import quantize
from spacy_nested.encoders.torch_bridge import round_weights

STUDENT = "intfloat/e5-small-v2"
_ACCURATE = Schedule(
    steps=8000,
    seconds=480,
    batch_tokens=12000,
    rate=3e-4,
    layer_decay=0.9,
    task_weights={"mentions": 1, "names": 0.5, "syntax": 0.3, "pairs": 3, "entities": 1},
    repeats={"gum": 1.5, "news": 2.5, "litbank": 1.3, "wordnet": 0.5, "lists": 1},
    for_int8=True,
)
_FAST = replace(_ACCURATE, rate=6e-3, batch_tokens=16000, swapped_share=0.35, for_int8=False)

Student = tuple[Design, Schedule]


def choose_students(encoder: str, steps: int | None) -> dict[str, Student]:
    accurate = Design(
        {"@architectures": "spacy_nested.PretrainedEncoder.v1", "name": encoder},
        {"hidden_width": 256, "dropout": 0.1},
        {},
        {"hidden_width": 384, "pair_width": 128},
    )
    rates = {"dropout": 0.2, "word_dropout": 0.12, "spelling_dropout": 0.06, "neighbour_loss": 0.05}
    running = {"window": 256, "context": 16, "int8": True}
    fast = Design(
        {"@architectures": "spacy_nested.WindowLSTM.v1", **rates, **running},
        {"dropout": 0.1},
        {},
        {},
    )
    return {
        name: (design, replace(schedule, steps=steps or schedule.steps))
        for name, design, schedule in (("accurate", accurate, _ACCURATE), ("fast", fast, _FAST))
    }


def learn(
    sources_path: Path,
    silver_path: Path,
    output: Path,
    students: Mapping[str, Student],
    device: str,
) -> None:
    """The students train side by side, since one does not fill a GPU."""
    torch.set_num_threads(1)
    small = load_small()
    sources = read_sources(sources_path, small.vocab)
    sources = {source: docs for source, docs in sources.items() if not source.endswith("-dev")}
    labels = {
        source: silver.read_silver(silver_path / f"{source}.npz.xz", docs)
        for source, docs in sources.items()
    }
    sample = [
        make_reference("gum", *each)
        for each in zip(sources["gum"][:20], labels["gum"], strict=False)
    ]
    models = {
        name: JointModel(design, sample, sources["gum"]) for name, (design, _) in students.items()
    }
    first = next(iter(models.values()))
    make = PassageMaker(first.nlp.get_pipe("nested_mentions"), first.heads["syntax"], small, True)
    passages = make_passages(make, sources, labels)
    runs = [
        multiprocessing.get_context("fork").Process(
            target=train_student,
            args=(models[name], passages, schedule, device, output / name),
            name=name,
        )
        for name, (_, schedule) in students.items()
    ]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    if failed := [run.name for run in runs if run.exitcode]:
        raise SystemExit(f"Training failed for {', '.join(failed)}.")


def train_student(
    model: JointModel, passages: Sequence[Passage], schedule: Schedule, device: str, output: Path
) -> None:
    model.train(output.name, passages, schedule, device)
    model.encoder.cpu()
    for _, component in model.nlp.pipeline:
        quantize(component.model)
        round_weights(component.model)
    output.parent.mkdir(parents=True, exist_ok=True)
    model.nlp.to_disk(output, exclude=["vocab"])
