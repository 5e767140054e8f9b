"""From a stream of texts to a stream of results."""

from collections.abc import Collection, Generator, Iterable
from dataclasses import dataclass, replace
from typing import Any

from spacy.tokens import Doc

from spacy_nested.annotations import get_appositions, has_appositions, set_appositions
from spacy_nested.extraction.outputs import Output
from spacy_nested.extraction.pieces import annotate_texts
from spacy_nested.extraction.pipeline import Pipeline
from spacy_nested.extraction.workers import make_batches, map_in_order
from spacy_nested.formats.texts.stream import InputText


@dataclass(frozen=True, slots=True)
class Result:
    """One document as its `Output` encoded it, and how much it held."""

    encoded: Any
    characters: int
    mentions: int
    appositions: int


@dataclass(frozen=True, slots=True)
class Runner:
    """Empty `apposition_labels` or `attr_kinds` keep everything."""

    pipeline: Pipeline
    output: Output
    apposition_labels: Collection[str] = ()
    attr_kinds: Collection[str] = ()

    def run(self, texts: Iterable[InputText], n_process: int = 1) -> Generator[Result, None, None]:
        batches = make_batches(texts, lambda text: len(text.text))
        for results in map_in_order(self._run_batch, batches, n_process):
            yield from results

    def _run_batch(self, texts: list[InputText]) -> list[Result]:
        # Workers encode too, so that no Doc crosses to the parent, which then has little to do.
        results = []
        for text, doc in zip(texts, annotate_texts(self.pipeline.get(), texts), strict=True):
            appositions = self._filter_appositions(doc)
            mentions = len(doc.spans.get(self.output.key, ()))
            encoded = self.output.encode(text, doc)
            results.append(Result(encoded, len(text.text), mentions, appositions))
        return results

    def _filter_appositions(self, doc: Doc) -> int:
        """Returns how many are left."""
        kept = []
        for apposition in get_appositions(doc):
            attrs = [
                (attr, kind)
                for attr, kind in zip(apposition.attrs, apposition.kinds, strict=True)
                if not self.attr_kinds or kind in self.attr_kinds
            ]
            labels = self.apposition_labels
            if attrs and (not labels or apposition.label_ in labels):
                spans, kinds = zip(*attrs, strict=True)
                kept.append(replace(apposition, attrs=spans, kinds=kinds))
        if has_appositions(doc) and (self.apposition_labels or self.attr_kinds):
            set_appositions(doc, kept)
        return len(kept)
