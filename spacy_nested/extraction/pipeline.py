"""A pipeline for a long run: with the user's settings, and with memory that stays flat."""

import gc
from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_config

from spacy_nested.errors import PipelineError
from spacy_nested.loading import load_pipeline
from spacy_nested.scoring.prediction import MENTION_FACTORIES, mention_components

# About 30 MB. Loading the pipeline again takes far less time than reading this many new words.
MAX_NEW_STRINGS = 100_000


class Pipeline:
    """`settings` maps the name of a factory to overrides for each component that it made."""

    def __init__(self, model: str | None, settings: Mapping[str, Mapping[str, Any]] | None = None):
        self.model = model
        self._nlp = load_pipeline(model)
        self._max_strings = len(self._nlp.vocab.strings) + MAX_NEW_STRINGS
        # Overrides of `spacy.load` need the components' names, which only loading tells.
        self._config = self._nlp.config.interpolate()
        changed = {factory: values for factory, values in (settings or {}).items() if values}
        for factory, values in changed.items():
            for name in self.require(factory):
                self._config["components"][name].update(values)
        if changed:
            self._reload()

    def components(self, factory: str) -> list[str]:
        nlp = self._nlp
        return [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == factory]

    def require(self, factory: str) -> list[str]:
        """The names of the factory's components, of which there must be one."""
        if not (names := self.components(factory)):
            raise PipelineError(
                f"These options need a pipeline with the component {factory}, and this one has "
                f"only: {', '.join(self._nlp.pipe_names) or 'a tokenizer'}."
            )
        return names

    def list_labels(self) -> list[str]:
        """Every label that the pipeline can give to a mention or an entity."""
        labels = []
        for name in self._nlp.pipe_names:
            factory = self._nlp.get_pipe_meta(name).factory
            if factory in (*MENTION_FACTORIES, "ner", "entity_ruler"):
                renames = self._nlp.get_pipe_config(name).get("label_map") or {}
                labels += [
                    renames.get(label, label) for label in self._nlp.pipe_labels.get(name, ())
                ]
        return sorted(set(labels))

    def find_spans_key(self, wanted: str | None = None) -> str:
        """The key that the pipeline writes mentions to: `wanted`, or else the first."""
        keys = list(mention_components(self._nlp))
        if wanted is not None and wanted not in keys:
            listed = ", ".join(keys) or "none"
            raise PipelineError(f"The pipeline has no spans key '{wanted}'. Its keys: {listed}.")
        if not keys and not self.components("appositions"):
            raise PipelineError(
                f"The pipeline '{self.model}' has no nested_mentions, spancat or appositions "
                "component. Add one and save the pipeline, or use the bundled one."
            )
        return wanted or next(iter(keys), "sc")

    def get(self) -> Language:
        """The pipeline, loaded again if its vocabulary, which keeps every word, has grown large.

        `nlp.memory_zone` would turn off the tokenizer's cache, and not every component allows it.
        """
        if len(self._nlp.vocab.strings) > self._max_strings:
            self._reload()
        return self._nlp

    def _reload(self) -> None:
        path, meta = self._nlp.path, self._nlp.meta
        del self._nlp
        gc.collect()
        self._nlp = load_model_from_config(self._config, meta=meta).from_disk(path)
