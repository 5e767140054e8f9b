"""Nested entity mentions and appositions for spaCy."""

from importlib.metadata import version
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_path

from spacy_nested.annotations import Apposition, Entity, register_extensions
from spacy_nested.bundled import PIPELINE_PATH

# The subpackage is imported before this name is bound, so `spacy_nested.render` stays the function.
from spacy_nested.render.notebook import render

__all__ = ["Apposition", "Entity", "__version__", "load", "register_extensions", "render"]
__version__ = version("spacy-nested")


def load(**overrides: Any) -> Language:
    """The bundled English pipeline. Takes the arguments of `spacy.load`, which calls this."""
    register_extensions()
    return load_model_from_path(PIPELINE_PATH, **overrides)
