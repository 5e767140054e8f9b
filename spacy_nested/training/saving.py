"""Writing a pipeline in place of another."""

from pathlib import Path

from spacy.language import Language

from spacy_nested.errors import InputError
from spacy_nested.formats.files import atomic_output


def save_pipeline(nlp: Language, path: Path, keep_old_at: Path | None = None) -> None:
    """The old pipeline goes only once the new one is whole, and none of its files stay behind."""
    if path.exists() and not (path / "config.cfg").is_file() and any(path.iterdir()):
        raise InputError("is not a pipeline, so it is not replaced. Name another folder.", path)
    with atomic_output(path) as draft:
        nlp.to_disk(draft)
        if path.exists():
            old = keep_old_at or draft.with_name(f"{draft.name}-old")
            old.parent.mkdir(parents=True, exist_ok=True)
            path.rename(old)
