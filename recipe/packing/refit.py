"""The last training of a later component: on the packed pipeline's own mentions and vectors.

It learned from an earlier model's mentions while its encoder was still moving. With the encoder
fixed, a step costs little, so it can also take many more.
"""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from torch import nn

from recipe.run import Run
from recipe.tasks import claims, coreference
from recipe.tasks.refitting import Refitting
from recipe.training.all_tasks import read_passages
from recipe.training.batches import Batches
from recipe.training.labelling import find_unlabelled, label_source, pipeline_labeller
from recipe.training.loop import Schedule, stored_vectors, train
from recipe.training.models import COMPONENTS
from spacy_nested.encoders.torch_bridge import module_of, round_weights

TASKS: Mapping[str, Any] = {"entities": coreference, "claims": claims}


def refit(run: Run, name: str, nlp: Language, task: str) -> None:
    """Train the task's component further, and fit its confidences to dev."""
    plan: Refitting = TASKS[task].REFITTING
    labels = run.work / f"{name}-labels"
    for source in find_unlabelled(plan.repeats, labels):
        label_source(pipeline_labeller(nlp), run.read(source, nlp.vocab), source, labels)
    golds = {source: run.read(source, nlp.vocab) for source in plan.repeats}
    passages = read_passages(nlp, run.seed, golds, labels, [task], as_predicted=plan.as_predicted)
    model = nlp.get_pipe(COMPONENTS[task]).model  # type: ignore[attr-defined]
    heads = nn.ModuleDict({task: module_of(model.shims[0])}).to(run.device)
    train(
        stored_vectors(run.device),
        heads,
        [(list(heads.parameters()), plan.rate)],
        Batches([each for each in passages if each.targets], plan.repeats, 0),
        Schedule(run.scaled(plan.steps), plan.batch_words, {task: 1}, run.seed + 3, False),
        run.work / f"{name}-{task}-steps.pt",
    )
    heads.cpu().eval()
    round_weights(model)
    TASKS[task].calibrate(nlp, run.sources)
