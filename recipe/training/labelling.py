"""A trained model's annotations and vectors for each source, kept on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.util import filter_spans

from recipe.data.docs import NAME_LABELS, NAMES_KEY
from recipe.training.models import JointModel
from recipe.training.references import KEY
from spacy_nested.annotations import get_mentions
from spacy_nested.encoders.layout import read_layout
from spacy_nested.formats.io.atomic import atomic_output
from spacy_nested.scoring.metrics import score_mentions
from spacy_nested.training.assessment.tasks import DOWNSTREAM
from spacy_nested.training.readers.corpus import unannotated

# Gives a Doc its sentences, mentions, flat names and tensor.
Labeller = Callable[[Doc], Doc]


def find_unlabelled(sources: Iterable[str], folder: Path) -> list[str]:
    return [source for source in sources if not (folder / f"{source}.spacy").exists()]


def label_source(label: Labeller, golds: Sequence[Doc], source: str, folder: Path) -> None:
    """Write the labelled Docs to SOURCE.spacy, and their words' vectors to SOURCE.npy."""
    folder.mkdir(parents=True, exist_ok=True)
    labelled, rows = DocBin(), []
    for gold in golds:
        labelled.add(doc := label(unannotated(gold)))
        rows.append(np.asarray(doc.tensor)[_word_rows(doc)].astype(np.float16))
    with atomic_output(folder / f"{source}.npy") as draft, draft.open("wb") as file:
        np.save(file, np.concatenate(rows))
    with atomic_output(folder / f"{source}.spacy") as draft:
        labelled.to_disk(draft)
    print(f"Labelled {source}.", flush=True)


def pipeline_labeller(nlp: Language) -> Labeller:
    """A packed pipeline has no tagger of flat names, so they are its mentions' outermost names."""

    def label(doc: Doc) -> Doc:
        doc = nlp(doc, disable=DOWNSTREAM)
        doc.spans[NAMES_KEY] = filter_spans(_names_of_mentions(doc))
        return doc

    return label


def _names_of_mentions(doc: Doc) -> Iterator[Span]:
    for mention in get_mentions(doc, KEY, names=False):
        if mention.name:
            yield Span(
                doc, *mention.name, mention.label if mention.label in NAME_LABELS else "other"
            )


def draft_labeller(model: JointModel) -> Labeller:
    read, heads = model.reader(), model.heads.eval()

    @torch.no_grad()
    def label(doc: Any) -> Doc:
        vectors, places = read(read_layout([doc])), _word_rows(doc)
        set_tensor(doc, vectors.numpy(force=True))
        starts = np.full(len(doc), -1)
        starts[places] = 2 * heads["syntax"].opens(vectors).argmax(1).numpy(force=True) - 1
        starts[0] = 1
        doc.from_array([SENT_START], starts.astype(np.uint64))
        doc = model.nlp.get_pipe("nested_mentions")(doc)
        doc.spans[NAMES_KEY] = [
            Span(doc, places[start], places[end - 1] + 1, label)
            for start, end, label in heads["names"].find(vectors)
        ]
        return doc

    return label


def report_dev(model: JointModel, golds: Sequence[Doc]) -> str:
    label = draft_labeller(model)
    scores = score_mentions([Example(label(unannotated(gold)), gold) for gold in golds], KEY)
    return f"dev F1 {scores[f'spans_{KEY}_f']:.4f}"


def set_tensor(doc: Any, vectors: np.ndarray) -> int:
    """Give the Doc's words the first of the `vectors`, and return how many they took."""
    places = _word_rows(doc)
    doc.tensor = np.zeros((len(doc), vectors.shape[1]), dtype=np.float32)
    doc.tensor[places] = vectors[: len(places)]
    return len(places)


def _word_rows(doc: Doc) -> list[int]:
    return [token.i for token in doc if not token.is_space]
