"""What every step of the recipe is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab

from recipe.data.sources import read_source
from spacy_nested.errors import InputError
from spacy_nested.formats.io.atomic import atomic_output


@dataclass(frozen=True, slots=True)
class Run:
    """Each step leaves its result in `work`, and is skipped if that is there already."""

    work: Path
    encoders: Mapping[str, str]
    device: str = "cpu"
    seed: int = 0
    # The share of each schedule's steps to take. Less than 1 is for trying the recipe out.
    scale: float = 1.0

    @property
    def sources(self) -> Path:
        return self.work / "sources"

    def claim_folder(self) -> None:
        """Going on with other settings would mix two runs."""
        path = self.work / "run.json"
        settings = {"encoders": dict(self.encoders), "seed": self.seed, "scale": self.scale}
        if path.exists() and (saved := srsly.read_json(path)) != settings:
            raise InputError(f"holds a run with {saved}. Name another folder.", self.work)
        self.sources.mkdir(parents=True, exist_ok=True)
        # The two students may start at the same time.
        with atomic_output(path) as draft:
            srsly.write_json(draft, settings)

    def read(self, source: str, vocab: Vocab) -> list[Doc]:
        return read_source(self.sources, source, vocab)

    def scaled(self, steps: int) -> int:
        return max(round(steps * self.scale), 1)
