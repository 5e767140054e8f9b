"""What both components share: batching, saving what was learned, and the bundled weights."""

import multiprocessing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import srsly
import torch
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from spacy_nested.bundled import PIPELINE_PATH
from spacy_nested.errors import PipelineError

LEARNED_FILE = "learned.msgpack"
# spaCy's own batches are 1,000 documents, of any length.
BATCH_TOKENS = 16000


class BundledPipe(TrainablePipe):
    """A component that takes the bundled weights unless it was initialized or loaded.

    Only what was learned is saved, so settings always come from the config. A subclass calls
    `ensure_weights` before it uses its model, and sets `has_weights` in `initialize`.
    """

    factory_name: ClassVar[str]
    format_version: ClassVar[int]
    has_weights = False

    def get_learned(self) -> dict[str, Any]:
        """Everything that training produced, as values that MessagePack can hold."""
        raise NotImplementedError

    def set_learned(self, learned: dict[str, Any]) -> None:
        """The inverse of `get_learned`. Raises `ValueError` if it does not fit the model."""
        raise NotImplementedError

    def ensure_weights(self) -> None:
        if self.has_weights:
            return
        untrained = PipelineError(
            f"The component '{self.name}' is not trained, and the bundled weights fit only its "
            "default model in an English pipeline. Train it with `spacy train` "
            "(`spacy-nested init DIR --data PATH` writes a project for that), or call "
            "`nlp.initialize(get_examples)` and then `nlp.update`."
        )
        if self.vocab.lang != "en":
            raise untrained
        try:
            self.from_disk(PIPELINE_PATH / self.factory_name)
        except PipelineError as error:
            raise untrained from error

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Batches hold at most `batch_size` documents, and end once they pass `BATCH_TOKENS`."""
        if multiprocessing.parent_process():
            # Torch's threads do not survive a fork, and the other workers need the cores.
            torch.set_num_threads(1)
        docs: list[Doc] = []
        n_tokens = 0
        for doc in stream:
            docs.append(doc)
            n_tokens += len(doc)
            if n_tokens >= BATCH_TOKENS or len(docs) >= batch_size:
                yield from super().pipe(docs, batch_size=batch_size)
                docs, n_tokens = [], 0
        yield from super().pipe(docs, batch_size=batch_size)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.ensure_weights()
        return srsly.msgpack_dumps({"format": self.format_version, "learned": self.get_learned()})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._restore(bytes_data, f"The saved component '{self.name}'")
        return self

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        saved = self.to_bytes()
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, LEARNED_FILE).write_bytes(saved)

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, LEARNED_FILE)
        if not file.is_file():
            raise PipelineError(f"{file} is missing. Copy or install the pipeline again.")
        self._restore(file.read_bytes(), str(file))
        return self

    def _restore(self, data: bytes, source: str) -> None:
        try:
            saved = srsly.msgpack_loads(data)
            version, learned = int(saved["format"]), saved["learned"]
        except (ValueError, KeyError, TypeError) as error:
            raise PipelineError(
                f"{source} is truncated or damaged. Copy or install the pipeline again."
            ) from error
        if version > self.format_version:
            raise PipelineError(
                f"{source} has format {version}, and this release reads up to format "
                f"{self.format_version}. Upgrade spacy-nested."
            )
        try:
            self.set_learned(learned)
        except (ValueError, KeyError, TypeError) as error:
            raise PipelineError(
                f"{source} does not fit the model in [components.{self.name}]: {error}. "
                "Load it with the model settings that it was trained with, or train it again."
            ) from error
        self.has_weights = True
