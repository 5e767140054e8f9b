"""Loading the pipeline that a user names, on the device that they name."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_nested.bundled import PIPELINE_PATH
from spacy_nested.errors import PipelineError


def use_gpu(gpu_id: int) -> None:
    """A negative number leaves the work on the CPU."""
    try:
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise PipelineError(f"GPU {gpu_id}: {error}. Give -1 for the CPU.") from error


def load_pipeline(model: str | Path | None) -> Language:
    """An installed pipeline or one in a folder, or else the bundled one."""
    source = PIPELINE_PATH if model is None else model
    try:
        return spacy.load(source)
    except PipelineError:
        raise
    except Exception as error:
        # spaCy raises all manner of errors for a folder or package that is not a sound pipeline.
        raise PipelineError(
            f"Cannot load the pipeline '{source}': {str(error).strip() or type(error).__name__}\n"
            "Name an installed pipeline, or the folder that holds a pipeline's config.cfg."
        ) from error
