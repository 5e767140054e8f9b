"""How mentions, appositions and entities live on a Doc. Knows no model."""

from spacy_nested.annotations.annotated_labels import get_annotated_labels, set_annotated_labels
from spacy_nested.annotations.appositions import (
    ATTR_KINDS,
    Apposition,
    get_appositions,
    has_appositions,
    set_appositions,
)
from spacy_nested.annotations.entities import (
    Entity,
    get_entities,
    get_entity,
    has_entities,
    set_entities,
)
from spacy_nested.annotations.extensions import register_extensions
from spacy_nested.annotations.groups import Bounds, is_companion
from spacy_nested.annotations.linking import link_names
from spacy_nested.annotations.mentions import (
    get_confidence,
    get_head,
    get_kind,
    get_mentions,
    get_name,
    get_parts,
    set_head,
    set_kind,
    set_mentions,
    set_name,
    set_parts,
)
from spacy_nested.annotations.near_misses import get_near_misses
from spacy_nested.annotations.nesting import get_children, get_depth, get_parent
from spacy_nested.annotations.slicing import join_docs, realign, slice_doc, slice_many
from spacy_nested.annotations.values import KINDS, Mention

__all__ = [
    "ATTR_KINDS",
    "KINDS",
    "Apposition",
    "Bounds",
    "Entity",
    "Mention",
    "get_annotated_labels",
    "get_appositions",
    "get_children",
    "get_confidence",
    "get_depth",
    "get_entities",
    "get_entity",
    "get_head",
    "get_kind",
    "get_mentions",
    "get_name",
    "get_near_misses",
    "get_parent",
    "get_parts",
    "has_appositions",
    "has_entities",
    "is_companion",
    "join_docs",
    "link_names",
    "realign",
    "register_extensions",
    "set_annotated_labels",
    "set_appositions",
    "set_entities",
    "set_head",
    "set_kind",
    "set_mentions",
    "set_name",
    "set_parts",
    "slice_doc",
    "slice_many",
]
