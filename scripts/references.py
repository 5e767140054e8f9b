"""A source's gold and the teacher's labels, joined into what a model should predict."""

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span

from scripts import silver
from scripts.naming import Name, attach_names
from scripts.sources import NAME_LABELS, NAMES_KEY
from spacy_nested.annotations import (
    get_mentions,
    get_near_misses,
    set_appositions,
    set_entities,
    set_mentions,
)
from spacy_nested.training.readers.corpus import unannotated

KEY = "sc"
# The types that each flat corpus marks as our guidelines do.
_TRUSTED_NAMES = {"uner": NAME_LABELS[:3], "wikigold": NAME_LABELS[:3], "docred": NAME_LABELS[:1]}


def gold_names(gold: Doc) -> list[Name]:
    return [(span.start, span.end, span.label_) for span in gold.spans[NAMES_KEY]]


def corrected_names(source: str, gold: Doc, tables: silver.Tables) -> list[Name]:
    if source == "news":
        return gold_names(gold)
    found = silver.decode_names(tables)
    if source not in _TRUSTED_NAMES:
        return found
    trusted = [name for name in gold_names(gold) if name[2] in _TRUSTED_NAMES[source]]
    taken = {token for start, end, _ in trusted for token in range(start, end)}
    return sorted(trusted + [name for name in found if taken.isdisjoint(range(*name[:2]))])


def make_reference(source: str, gold: Doc, tables: silver.Tables) -> Doc:
    """Named mentions, flat names and sentences; and the teacher's links, once it has them."""
    doc, names = unannotated(gold), corrected_names(source, gold, tables)
    is_gold = source == "gum"
    found = (
        (get_mentions(gold, KEY, names=False), []) if is_gold else silver.decode_mentions(tables)
    )
    set_mentions(doc, KEY, *attach_names(doc, *found, names, is_gold=is_gold))
    doc.spans[NAMES_KEY] = [Span(doc, *name) for name in names]
    if "pairs" in tables:
        set_appositions(doc, silver.decode_appositions(tables, doc))
        set_entities(doc, silver.decode_entities(tables, doc))
    opens = np.full(len(doc), -1)
    opens[np.flatnonzero(doc.to_array(IS_SPACE) == 0)[tables["syntax"][:, 1] == 1]] = 1
    return doc.from_array(
        [SENT_START], gold.to_array(SENT_START) if is_gold else opens.astype("u8")
    )


def make_upstream(reference: Doc, small: Language) -> Doc:
    """What the later components are given to read.

    The teacher is too sure of text that it has learned, so a small pipeline adds its parse, and
    its mentions as further near misses.
    """
    doc = small(unannotated(reference))
    mentions = get_mentions(reference, KEY, names=False)
    near_misses = get_near_misses(reference, KEY)
    known = {mention[:2] for mention in (*mentions, *near_misses)}
    near_misses += [
        mention._replace(confidence=mention.confidence / 4)
        for mention in get_mentions(doc, KEY)
        if mention[:2] not in known
    ]
    set_mentions(doc, KEY, mentions, near_misses)
    doc.tensor = np.zeros((0,), dtype="float32")
    return doc
