"""The English pipelines that ship in the package."""

from pathlib import Path

from spacy_nested.errors import PipelineError

PIPELINE_PATH = Path(__file__).parent / "pipeline"
MODELS = {"accurate": Path(__file__).parent / "accurate", "fast": PIPELINE_PATH}


def pipeline_path(model: str) -> Path:
    if model not in MODELS:
        raise PipelineError(f"The bundled pipelines are {' and '.join(MODELS)}, not {model!r}.")
    return MODELS[model]
