"""The `._.` attributes, which only forward to plain functions."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from spacy_nested.annotations.appositions import get_appositions, set_appositions
from spacy_nested.annotations.entities import get_entities, get_entity, set_entities
from spacy_nested.annotations.mentions import (
    get_confidence,
    get_head,
    get_kind,
    get_name,
    get_parts,
    set_head,
    set_kind,
    set_name,
    set_parts,
)
from spacy_nested.annotations.nesting import get_children, get_parent

# The owner, the name, the getter and the setter.
EXTENSIONS: tuple[tuple[Any, str, Callable, Callable | None], ...] = (
    (Span, "head", get_head, set_head),
    (Span, "kind", get_kind, set_kind),
    (Span, "confidence", get_confidence, None),
    (Span, "name", get_name, set_name),
    (Span, "parts", get_parts, set_parts),
    (Span, "entity", get_entity, None),
    (Span, "parent", get_parent, None),
    (Span, "children", get_children, None),
    (Doc, "appositions", get_appositions, set_appositions),
    (Doc, "entities", get_entities, set_entities),
)


def _refuse(name: str, span: Span, value: Any) -> None:
    # Without a setter, spaCy would store the value where no one reads it.
    raise AttributeError(
        f"span._.{name} is read-only. Only `head`, `kind`, `name` and `parts` can be set."
    )


def register_extensions() -> None:
    """Add `span._.head`, `doc._.appositions` and the rest. Calling it again does nothing."""
    for owner, name, getter, setter in EXTENSIONS:
        if not owner.has_extension(name):
            owner.set_extension(name, getter=getter, setter=setter or partial(_refuse, name))
        elif getter not in owner.get_extension(name):
            warnings.warn(
                f"{owner.__name__}._.{name} is already registered, so spacy-nested leaves it "
                f"alone. Use spacy_nested.annotations.{getter.__name__} in its place.",
                stacklevel=2,
            )
