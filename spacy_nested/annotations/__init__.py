"""How mentions, their attributes and appositions live on a Doc. Knows no model."""

from spacy_nested.annotations.appositions import (
    ATTR_KINDS,
    Apposition,
    get_appositions,
    has_appositions,
    set_appositions,
)
from spacy_nested.annotations.extensions import register_extensions
from spacy_nested.annotations.groups import is_companion
from spacy_nested.annotations.mentions import (
    KINDS,
    Mention,
    get_confidence,
    get_head,
    get_kind,
    get_mentions,
    get_name,
    get_near_misses,
    set_head,
    set_kind,
    set_mentions,
)
from spacy_nested.annotations.nesting import get_children, get_depth, get_parent

__all__ = [
    "ATTR_KINDS",
    "KINDS",
    "Apposition",
    "Mention",
    "get_appositions",
    "get_children",
    "get_confidence",
    "get_depth",
    "get_head",
    "get_kind",
    "get_mentions",
    "get_name",
    "get_near_misses",
    "get_parent",
    "has_appositions",
    "is_companion",
    "register_extensions",
    "set_appositions",
    "set_head",
    "set_kind",
    "set_mentions",
]
