"""Distillation: a teacher labels plain text, and a small model learns from that and from gold."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from thinc.api import require_gpu

from spacy_nested.errors import InputError
from spacy_nested.formats import docbin
from spacy_nested.formats.files import atomic_output
from spacy_nested.formats.tally import Tally
from spacy_nested.formats.texts import TextReader, list_files
from spacy_nested.loading import load_pipeline

Corpus = Callable[[Language], Iterable[Example]]


@registry.readers("spacy_nested.DistillationCorpus.v1")
def create_distillation_corpus(gold: Corpus, silver: Corpus, gold_copies: int = 2) -> Corpus:
    """Gold data is read several times, so that the far larger silver data does not drown it."""

    def read(nlp: Language) -> Iterator[Example]:
        for corpus in [gold] * gold_copies + [silver]:
            yield from corpus(nlp)

    return read


def label_text(teacher: str, text: Path, output: Path, gpu_id: int = -1) -> None:
    """Write the teacher's predictions for a file or folder of text, with their confidences."""
    if gpu_id >= 0:
        require_gpu(gpu_id)
    nlp = load_pipeline(teacher)
    tally = Tally()
    texts = [each.text for each in TextReader().read(list_files([text], None, tally), tally)]
    if not texts:
        raise InputError("holds no text for the teacher to label", text)
    # A transformer pads each batch to its longest text.
    texts.sort(key=len)
    with atomic_output(output) as draft:
        docbin.write(map(_without_vectors, nlp.pipe(texts)), draft)
    print(f"Labelled {len(texts):,} documents.")
    for (what, reason), finding in tally.skipped.items():
        print(f"Skipped {finding.count:,} {what}: {reason}.")


def _without_vectors(doc: Doc) -> Doc:
    # A `transformer` component leaves its whole output here.
    doc.user_data.clear()
    return doc


if __name__ == "__main__":
    typer.run(label_text)
