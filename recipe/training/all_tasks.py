"""The passages of a model that learns every task, from gold and from an earlier model's labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed

from recipe.data.sources import read_source
from recipe.tasks import appositions, claims, coreference
from recipe.training import extras
from recipe.training.batches import TAUGHT, Passage
from recipe.training.passages import SHORT, cut_bounds, make_passage, word_places
from recipe.training.references import CommonWords, make_reference, make_upstream
from recipe.training.side_tasks import SyntaxHeads
from recipe.training.teaching import list_taught_tasks, taught_folder
from spacy_nested.annotations import Bounds, has_appositions, has_claims, has_entities, slice_many

# Coreference needs long passages.
_LONG = 800
# On stored vectors it can afford whole documents.
_WHOLE = 2500
_TASKS = {
    "pairs": (has_appositions, appositions.prepare),
    "entities": (has_entities, coreference.prepare),
    "claims": (has_claims, claims.prepare),
}
_LISTED_SOURCES = ("news", "docred", "wikigold")

# The bounds of each passage, and whether it is long enough to teach coreference.
Cuts = dict[Bounds, bool]


class _Views(NamedTuple):
    """One text: as its corpus has it, with mentions, as later components read it, and as taught."""

    gold: Doc
    reference: Doc
    upstream: Doc
    labelled: Doc


def read_passages(
    nlp: Language,
    seed: int,
    golds: Mapping[str, Sequence[Doc]],
    labels: Path,
    tasks: Collection[str],
    syntax: SyntaxHeads | None = None,
    *,
    as_predicted: bool = False,
) -> list[Passage]:
    """With the targets of `tasks` alone. `labels` is the folder that `label_source` filled.

    `as_predicted` is as in `Refitting`.
    """
    is_common = CommonWords(gold for docs in golds.values() for gold in docs)
    passages: list[Passage] = []
    for source, docs in golds.items():
        fix_random_seed(seed)
        vectors, offset = np.load(labels / f"{source}.npy", mmap_mode="r"), 0
        # A taught Doc is the labelled one with more layers.
        folder = taught_folder(labels) if _taught_tasks(source, tasks) else labels
        for gold, labelled in zip(docs, read_source(folder, source, nlp.vocab), strict=True):
            reference = make_reference(source, gold, labelled, is_common)
            rows = {"vectors": vectors[offset:]}
            if syntax and source == "gum":
                rows["syntax"] = syntax.prepare(gold)
            if as_predicted:
                upstream, cuts = labelled, _cut_documents(reference)
            else:
                upstream = make_upstream(reference, labelled)
                cuts = _cut_passages(source, gold, reference, tasks)
            views = _Views(gold, reference, upstream, labelled)
            passages += _make_passages(nlp, source, views, cuts, rows, tasks)
            offset += word_places(gold)[-1]
            if "mentions" not in tasks:
                continue
            if source in _LISTED_SOURCES:
                passages += extras.as_list(nlp, reference, gold)
            if source == "news":
                parts = slice_many(reference, cut_bounds(reference, SHORT // 2))
                short = (
                    make_passage(nlp, source, part, part) for part in parts if part.text.strip()
                )
                passages += filter(None, map(extras.with_honorifics, short))
    return passages


def _cut_documents(reference: Doc) -> Cuts:
    return dict.fromkeys(cut_bounds(reference, _even_size(len(reference), _WHOLE)), True)


def _cut_passages(source: str, gold: Doc, reference: Doc, tasks: Collection[str]) -> Cuts:
    """GUM is cut both long and short, since mentions learn best from varied batches."""
    has_links = source in coreference.COVERAGE or "entities" in _taught_tasks(source, tasks)
    size = _even_size(len(gold), _LONG)
    long = cut_bounds(reference, size) if has_links or has_claims(gold) else []
    short = cut_bounds(reference, SHORT) if source == "gum" or not long else []
    return {bounds: bounds in long for bounds in (*long, *short)}


def _make_passages(
    nlp: Language,
    source: str,
    views: _Views,
    cuts: Cuts,
    rows: Mapping[str, np.ndarray],
    tasks: Collection[str],
) -> Iterator[Passage]:
    """`rows` has the targets that hold a row for each word."""
    gold, taught, places = views.gold, _taught_tasks(source, tasks), word_places(views.gold)
    # Slicing is slow, and only a taught source needs its last view.
    slices = (slice_many(doc, list(cuts)) for doc in (views if taught else views[:-1]))
    for (start, end), own_gold, reference, upstream, *teacher in zip(cuts, *slices, strict=True):
        words = slice(places[start], places[end])
        if words.start == words.stop:
            continue
        passage = make_passage(nlp, source, own_gold, reference, has_mentions="mentions" in tasks)
        passage.weight = len(gold) / sum(end - start for start, end in cuts)
        passage.vectors = rows["vectors"][words]
        passage.targets |= {task: own[words] for task, own in rows.items()}
        has_links = source in coreference.COVERAGE and cuts[start, end]
        for task, (is_annotated, prepare) in _TASKS.items():
            is_wanted = task in tasks and (task != "entities" or has_links)
            if is_wanted and is_annotated(gold) and (item := prepare(source, own_gold, upstream)):
                passage.targets[task] = item
        for task in taught:
            if item := _TASKS[task][1]("taught", *teacher, upstream):
                passage.targets[TAUGHT + task] = item
        passage.targets = {task: each for task, each in passage.targets.items() if task in tasks}
        yield passage


def _taught_tasks(source: str, tasks: Collection[str]) -> list[str]:
    return [task for task in list_taught_tasks(source) if TAUGHT + task in tasks]


def _even_size(length: int, limit: int) -> int:
    """A size that cuts no short tail off a document."""
    return length // -(-length // limit) + 100
