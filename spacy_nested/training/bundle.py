"""Pack a trained pipeline as the one that ships in the package."""

import shutil
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from spacy_nested.encoders.torch_bridge import round_weights
from spacy_nested.errors import InputError
from spacy_nested.formats.files import atomic_output
from spacy_nested.loading import load_pipeline
from spacy_nested.messages import run_command

MAX_BYTES = 20_000_000
META = {
    "name": "nested",
    "description": "Nested mentions and appositions in English. See MODEL_CARD.md.",
    "license": "CC BY-SA 4.0",
}


def write_bundle(pipeline: str, output: Path) -> None:
    """Write PIPELINE to OUTPUT at half precision, without its training paths and strings."""
    trained = load_pipeline(pipeline)
    nlp = spacy.blank(str(trained.lang), meta=META)
    for name in trained.pipe_names:
        _copy_component(trained, nlp, name)
    with atomic_output(output) as draft:
        nlp.to_disk(draft)
        size = sum(file.stat().st_size for file in draft.rglob("*") if file.is_file())
        if size > MAX_BYTES:
            raise InputError(f"takes {size:,} bytes, and the limit is {MAX_BYTES:,}", pipeline)
        shutil.rmtree(output, ignore_errors=True)
    print(f"Wrote {size:,} bytes to {output}.")


def _copy_component(source: Language, target: Language, name: str) -> None:
    settings = source.config.interpolate()["components"][name]
    # Only the distilling run reads confidences as targets; fine-tuning the result must not.
    settings.pop("soft_targets", None)
    trained: Any = source.get_pipe(name)
    component: Any = target.add_pipe(settings.pop("factory"), name, config=settings)
    component.from_bytes(trained.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    round_weights(component.model)
    for label in getattr(component, "labels", ()):
        target.vocab.strings.add(label)


if __name__ == "__main__":
    run_command(write_bundle)
