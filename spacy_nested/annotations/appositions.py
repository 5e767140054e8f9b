"""Appositions, as pairs of rows in one companion group: each HEAD, then its ATTRs.

The first row is the span as it was given. The second has the same bounds. For a HEAD it holds
the apposition's label, and the confidence as its `kb_id`; for an ATTR, the kind and "attr".
"""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from spacy_nested.annotations.groups import (
    APPOSITIONS_KEY,
    Row,
    decode_confidence,
    encode_confidence,
    read_rows,
    to_span,
)

ATTR_KINDS = ("description", "alias", "age", "title", "other")


@dataclass(frozen=True, slots=True, init=False)
class Apposition:
    """A HEAD and the ATTRs that describe it. Each ATTR's kind is "description" unless given."""

    head: Span
    attrs: tuple[Span, ...]
    kinds: tuple[str, ...]
    label_: str
    confidence: float | None

    def __init__(
        self,
        head: Span,
        attrs: Iterable[Span],
        kinds: Iterable[str] | None = None,
        label_: str = "",
        confidence: float | None = None,
    ):
        attrs = tuple(attrs)
        kinds = (ATTR_KINDS[0],) * len(attrs) if kinds is None else tuple(kinds)
        if not attrs or not all(isinstance(part, Span) and len(part) for part in (head, *attrs)):
            raise ValueError(
                "An apposition takes a Span and a list of one or more Spans, none of them empty, "
                "as in Apposition(doc[0:2], [doc[3:8]])."
            )
        if len(kinds) != len(attrs) or not set(kinds) <= set(ATTR_KINDS):
            raise ValueError(
                f"An apposition takes one kind per ATTR, from {', '.join(ATTR_KINDS)}. "
                f"Got {list(kinds)} for {len(attrs)}."
            )
        values = (head, attrs, kinds, label_, confidence)
        for field, value in zip(self.__dataclass_fields__, values, strict=True):
            object.__setattr__(self, field, value)


def has_appositions(doc: Doc) -> bool:
    """Whether the Doc is annotated for appositions, even if it has none."""
    return APPOSITIONS_KEY in doc.spans


def set_appositions(doc: Doc, appositions: Iterable[Apposition]) -> None:
    rows = []
    for apposition in appositions:
        details = [(apposition.label_, encode_confidence(apposition.confidence))]
        details += [(kind, "attr") for kind in apposition.kinds]
        for span, (label, kb_id) in zip((apposition.head, *apposition.attrs), details, strict=True):
            rows += [span, Span(doc, span.start, span.end, label, kb_id=kb_id)]
    doc.spans[APPOSITIONS_KEY] = rows


def get_appositions(doc: Doc) -> list[Apposition]:
    """The Doc's appositions, less any HEAD or ATTR that retokenizing has cut through."""
    strings = doc.vocab.strings
    rows = read_rows(doc.spans[APPOSITIONS_KEY]) if has_appositions(doc) else []
    stored: list[tuple[Span | None, Row, list[Span], list[str]]] = []
    for row, details in zip(rows[::2], rows[1::2], strict=False):
        span = to_span(doc, row)
        if strings[details.kb_id] != "attr":
            stored.append((span, details, [], []))
        elif span is not None and stored:
            *_, attrs, kinds = stored[-1]
            attrs.append(span)
            kinds.append(strings[details.label])
    return [
        Apposition(
            head, attrs, kinds, strings[details.label], decode_confidence(strings[details.kb_id])
        )
        for head, details, attrs, kinds in stored
        if head is not None and attrs
    ]
