"""A new pair scorer on a pipeline's frozen vectors, which takes a CPU about a minute."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from spacy_nested.appositions.neural.examples import prepare
from spacy_nested.appositions.neural.model import network_of
from spacy_nested.encoders.sublayer import reset_network

EPOCHS, DOCS_IN_A_BATCH, RATE = 8, 4, 2e-3


@contextmanager
def retrain(
    component: Any, examples: Sequence[Example], dev: Sequence[Example], *, has_vectors: bool
) -> Iterator[None]:
    """The component has its own network again afterwards."""
    fix_random_seed(0)
    model, (shim,) = component.model, component.model.shims
    reset_network(model, model.get_dim("nI"))
    network = network_of(model, training=True)
    if not has_vectors:
        network.project.requires_grad_(False)[-1].weight.zero_()
    lessons = [(torch.from_numpy(each.predicted.tensor), prepare(each)) for each in examples]
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.03)
    steps = EPOCHS * -(-len(lessons) // DOCS_IN_A_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in minibatch(random.sample(lessons, len(lessons)), DOCS_IN_A_BATCH):
            vectors, items = zip(*batch, strict=True)
            network.loss(torch.cat(vectors), items).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    component.calibrate(dev)
    try:
        yield
    finally:
        model.shims[:] = [shim]
