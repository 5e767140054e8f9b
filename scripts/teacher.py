"""The teacher: a large encoder that learns every corpus's gold, and then labels all the text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from scripts import silver
from scripts.joint import Schedule
from scripts.models import Design, JointModel, load_small, read_sources
from scripts.parallel import map_forked
from scripts.passages import Passage, PassageMaker
from scripts.references import make_reference, make_upstream
from scripts.sources import GOLD_SOURCES
from spacy_nested.annotations import Apposition, get_appositions, set_appositions
from spacy_nested.encoders.layout import read_layout
from spacy_nested.encoders.torch_bridge import spread
from spacy_nested.training.readers.corpus import unannotated

TEACHER = "FacebookAI/roberta-large"
# Links are learned between mentions, which most of these corpora get only from the first round.
_FIRST = Schedule(
    steps=700,
    seconds=70,
    batch_tokens=4000,
    rate=4e-5,
    layer_decay=0.96,
    task_weights={"mentions": 1, "names": 1, "syntax": 0.3},
    repeats={"gum": 5, "news": 2},
    swapped_share=0.15,
    workers=6,
)
_SECOND = replace(
    _FIRST,
    steps=2200,
    seconds=230,
    batch_tokens=6000,
    task_weights=_FIRST.task_weights | {"pairs": 3, "entities": 1},
    repeats={"gum": 4, "news": 2.5, "litbank": 1.5, "gap": 0.7, "docred": 0.4},
)
# The students learn from the confidences of doubtful pairs too.
_PAIR_THRESHOLDS = (0.6, 0.3, 0.1)

Labels = dict[str, list[silver.Tables]]


def teach(sources_path: Path, output: Path, encoder: str, device: str, steps: int | None) -> None:
    torch.set_num_threads(1)
    small = load_small()
    sources = read_sources(sources_path, small.vocab)
    design = Design(
        {"@architectures": "spacy_nested.PretrainedEncoder.v1", "name": encoder, "window": 384},
        {"hidden_width": 512, "arc_threshold": 0.05},
        {},
        {"hidden_width": 768, "pair_width": 256, "kept": 16},
    )
    model = JointModel(design, sources["gum"][:20], sources["gum"])
    make = PassageMaker(model.nlp.get_pipe("nested_mentions"), model.heads["syntax"], small, False)
    gold = {source: sources[source] for source in GOLD_SOURCES}
    first, second = (replace(each, steps=steps or each.steps) for each in (_FIRST, _SECOND))

    model.train("teacher 1", make_passages(make, gold, None), first, device)
    labels = _label(model, gold, None)
    model.train("teacher 2", make_passages(make, gold, labels), second, device)
    for source, tables in _label(model, sources, small).items():
        silver.write_silver(output / f"{source}.npz.xz", sources[source], tables)


def make_passages(
    make: PassageMaker, sources: Mapping[str, Sequence[Doc]], labels: Labels | None
) -> list[Passage]:
    places = [(source, at) for source, docs in sources.items() for at in range(len(docs))]

    def work(index: int) -> list[Passage]:
        source, at = places[index]
        return make(source, sources[source][at], labels and labels[source][at])

    return list(chain.from_iterable(map_forked(work, len(places))))


@torch.no_grad()
def _label(
    model: JointModel, sources: Mapping[str, Sequence[Doc]], small: Language | None
) -> Labels:
    """Without `small`, appositions and entities are left out."""
    named = [(source, doc) for source, docs in sources.items() for doc in docs]
    batches = minibatch_by_words([doc for _, doc in named], size=40000, tolerance=0)
    vectors = list(chain.from_iterable(map(partial(_encode, model), batches)))
    tables = iter(
        map_forked(lambda at: _label_doc(model, *named[at], vectors[at], small), len(named))
    )
    return {source: [next(tables) for _ in docs] for source, docs in sources.items()}


def _encode(model: JointModel, docs: list[Doc]) -> list[np.ndarray]:
    layout = read_layout(docs)
    with torch.autocast("cuda", torch.bfloat16, enabled=model.encoder.norm.weight.is_cuda):
        vectors = spread(model.encoder(model.shim.read(layout)), layout.visible)
    return np.split(vectors.half().cpu().numpy(), np.cumsum([len(doc) for doc in docs[:-1]]))


@torch.no_grad()
def _label_doc(
    model: JointModel, source: str, gold: Doc, vectors: np.ndarray, small: Language | None
) -> silver.Tables:
    doc: Any = unannotated(gold)
    doc.tensor = tensor = vectors.astype(np.float32)
    words = torch.from_numpy(tensor[read_layout([doc]).visible])
    places = [token.i for token in doc if not token.is_space]
    names = [
        (places[start], places[end - 1] + 1, label)
        for start, end, label in model.heads["names"].find(words)
    ]
    (found,) = model.nlp.get_pipe("nested_mentions").predict([doc])
    tables = silver.encode_mentions(*found) | silver.encode_names(names)
    tables["syntax"] = model.heads["syntax"].find(words)
    if small is not None:
        doc = make_upstream(make_reference(source, gold, tables), small)
        doc.tensor = tensor
        _find_pairs(model.nlp.get_pipe("appositions"), doc)
        tables |= silver.encode_pairs(doc)
        # Doubtful appositions would join entities.
        set_appositions(doc, [each for each in get_appositions(doc) if each.confidence > 0.5])
        tables |= silver.encode_entities(model.nlp.get_pipe("coreference")(doc))
    return tables


def _find_pairs(appositions: Any, doc: Doc) -> None:
    """A chain has one confidence, so doubtful links are kept out of the chains of sure ones."""
    found, taken = [], set()
    for threshold, ceiling in zip(_PAIR_THRESHOLDS, (1, *_PAIR_THRESHOLDS), strict=False):
        appositions.cfg["threshold"] = threshold
        for each in get_appositions(appositions(doc)):
            for parts in zip(each.attrs, each.kinds, each.roles, each.organizations, strict=True):
                attr, kind, role, body = ([part] for part in parts)
                if (parts[0].start, parts[0].end) not in taken:
                    taken.add((parts[0].start, parts[0].end))
                    confidence = min(each.confidence, ceiling)
                    found.append(Apposition(each.head, attr, kind, "", confidence, role, body))
    set_appositions(doc, found)
