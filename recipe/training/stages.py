"""Training a model on every task, from gold and from its teacher's labels."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from spacy.vocab import Vocab
from torch import nn

from recipe.data.sources import read_source
from recipe.data.tokenizer import blank_english
from recipe.run import Run
from recipe.training.all_tasks import read_passages
from recipe.training.batches import TAUGHT, Batches, Passage
from recipe.training.designs import (
    FIRST_TASKS,
    IMITATION_WEIGHTS,
    TASK_WEIGHTS,
    Plan,
    stored_sources,
)
from recipe.training.imitation import VectorImitation
from recipe.training.labelling import report_dev
from recipe.training.loop import Schedule, stored_vectors, train
from recipe.training.models import JointModel
from recipe.training.references import CommonWords, make_reference
from recipe.training.teaching import TAUGHT_SOURCES
from spacy_nested.training.readers.corpus import unannotated

_HEAD_RATE, _SAMPLE_DOCS = 1e-3, 12


def train_model(run: Run, name: str, plan: Plan, labels: Path) -> JointModel:
    """Takes only the steps that `run.work` does not hold yet."""
    if not (path := run.work / f"{name}.pt").exists():
        model = build_model(run, plan, labels)
        model.load(imitate(run, name, plan, labels) if plan.is_student else run.work / "draft.pt")
        _fit(run, name, plan, model, labels)
        model.save(path)
    return load_model(run, plan, labels, path)


def imitate(run: Run, name: str, plan: Plan, labels: Path) -> Path:
    """A student's first stage. Its rate stays level, so more steps can follow while dev rises."""
    if not (path := run.work / f"{name}-imitated.pt").exists():
        model = build_model(run, plan, labels)
        passages = _read(run, plan.imitated, model, labels, FIRST_TASKS)
        steps, seed = run.scaled(plan.imitation_steps), run.seed + 4
        schedule = Schedule(steps, plan.batch_words, IMITATION_WEIGHTS, seed, is_level=True)
        heads = nn.ModuleDict({task: model.heads[task] for task in FIRST_TASKS})
        groups = [*model.encoder_groups(plan.rate), (list(heads.parameters()), _HEAD_RATE)]
        batches = Batches(passages, plan.imitated, plan.swapped_share)
        checkpoint = run.work / f"{name}-imitation-steps.pt"
        train(model.encode, heads, groups, batches, schedule, checkpoint, _reporter(run, model))
        model.save(path, heads)
    return path


def load_model(run: Run, plan: Plan, labels: Path, path: Path) -> JointModel:
    """From GUM, `nested_mentions` notes which labels have names and whether mentions cross."""
    model = build_model(run, plan, labels)
    references = _references(run, "gum", labels, model.nlp.vocab)
    mentions: Any = model.nlp.get_pipe("nested_mentions")
    mentions.gold_arrays(Example(unannotated(doc), doc) for doc in references)
    model.load(path)
    return model


def build_model(run: Run, plan: Plan, labels: Path) -> JointModel:
    """The news has gold for every later task, so it shows the components what they will learn."""
    fix_random_seed(run.seed)
    vocab = blank_english().vocab
    sample = _references(run, "news", labels, vocab, _SAMPLE_DOCS)
    model = JointModel(plan.design, sample, run.read("gum", vocab), run.device)
    if plan.is_student:
        stored = [np.load(labels / f"{source}.npy", mmap_mode="r") for source in ("gum", "news")]
        model.heads["vectors"] = VectorImitation(model.width, stored).to(run.device)
    return model


def _references(
    run: Run, source: str, labels: Path, vocab: Vocab, limit: int | None = None
) -> list[Doc]:
    """With every gold layer of the source."""
    golds, references = run.read(source, vocab)[:limit], []
    is_common = CommonWords(golds)
    for gold, labelled in zip(golds, read_source(labels, source, vocab), strict=False):
        references.append(reference := make_reference(source, gold, labelled, is_common))
        for key in gold.spans.keys() - reference.spans.keys():
            reference.spans[key] = gold.spans[key].copy(reference)
    return references


def _read(
    run: Run, repeats: Mapping[str, float], model: JointModel, labels: Path, tasks: Collection[str]
) -> list[Passage]:
    golds = {source: run.read(source, model.nlp.vocab) for source in stored_sources(repeats)}
    return read_passages(model.nlp, run.seed, golds, labels, tasks, model.heads["syntax"])


def _fit(run: Run, name: str, plan: Plan, model: JointModel, labels: Path) -> None:
    taught = [TAUGHT + task for task in TAUGHT_SOURCES] if plan.is_student else []
    passages = _read(run, plan.repeats, model, labels, [*model.heads, *taught])
    schedule = Schedule(run.scaled(plan.steps), plan.batch_words, TASK_WEIGHTS, run.seed + 1)
    heads = list(model.heads.parameters()), _HEAD_RATE
    if plan.head_steps:
        # Fit the new heads first, because a step through the encoder costs far more.
        stored = Batches([each for each in passages if each.vectors is not None], plan.repeats, 0)
        first = replace(schedule, steps=run.scaled(plan.head_steps), is_varied=False)
        encode, checkpoint = stored_vectors(run.device), run.work / f"{name}-head-steps.pt"
        train(encode, model.heads, [heads], stored, replace(first, seed=run.seed + 2), checkpoint)
    groups = [*model.encoder_groups(plan.rate, plan.n_frozen), heads]
    batches = Batches(passages, plan.repeats, plan.swapped_share)
    checkpoint = run.work / f"{name}-steps.pt"
    train(model.encode, model.heads, groups, batches, schedule, checkpoint, _reporter(run, model))


def _reporter(run: Run, model: JointModel) -> Callable[[], str]:
    return partial(report_dev, model, run.read("gum-dev", model.nlp.vocab))
