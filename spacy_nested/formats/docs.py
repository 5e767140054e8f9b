"""From a record to a Doc and back."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_nested.annotations import (
    Apposition,
    Mention,
    get_appositions,
    get_mentions,
    has_appositions,
    set_appositions,
    set_mentions,
)
from spacy_nested.english.specificity import specificity
from spacy_nested.errors import InputError
from spacy_nested.formats.checks import clean
from spacy_nested.formats.files import located
from spacy_nested.formats.record import AppositionBounds, Bounds, Record
from spacy_nested.formats.tally import Tally
from spacy_nested.formats.tokens import words_and_spaces

_FIELDS = "spacy_nested.fields"


def doc_id(doc: Doc) -> str | None:
    """The id of the document in its source, which is kept in `doc.user_data["id"]`."""
    value = doc.user_data.get("id")
    return None if value is None else str(value)


def get_fields(doc: Doc) -> dict[str, Any]:
    """The other fields of the record that the Doc was made from."""
    # Python reads and writes NaN and Infinity, but they are not JSON.
    return json.loads(doc.user_data.get(_FIELDS, "{}"), parse_constant=lambda _: None)


def set_fields(doc: Doc, fields: dict[str, Any]) -> None:
    if fields:
        # As JSON, because msgpack would turn lists into tuples and refuse large integers.
        doc.user_data[_FIELDS] = json.dumps(fields)


def other_user_data(doc: Doc) -> list[object]:
    """The keys of `doc.user_data` that a record does not hold."""
    return [key for key in doc.user_data if key not in ("id", _FIELDS)]


def make_doc(record: Record, nlp: Language, key: str, tally: Tally) -> Doc:
    """Build a Doc with the record's exact text, splitting tokens wherever an annotation needs."""
    with located(record.path, record.line):
        record = clean(record, tally)
        doc = _make_tokens(record, nlp, tally)
        starts = [start for start, _ in token_bounds(doc)]

        def in_tokens(bounds: Bounds) -> Bounds:
            return bisect_left(starts, bounds[0]), bisect_left(starts, bounds[1])

        def span(bounds: Bounds) -> Span:
            return doc[slice(*in_tokens(bounds))]

        if record.mentions is not None:
            set_mentions(doc, key, [_moved(mention, in_tokens) for mention in record.mentions])
        if record.appositions is not None:
            found = [*record.appositions, *_assign_roles(record, span)]
            set_appositions(doc, [_on_doc(apposition, span) for apposition in found])
    if record.id is not None:
        doc.user_data["id"] = record.id
    set_fields(doc, record.fields)
    return doc


def make_record(doc: Doc, key: str) -> Record:
    """The text, mentions and appositions of a Doc."""

    tokens = token_bounds(doc)

    def in_chars(bounds: Bounds) -> Bounds:
        return tokens[bounds[0]][0], tokens[bounds[1] - 1][1]

    record = Record(doc.text, doc_id(doc), fields=get_fields(doc))
    if key in doc.spans:
        record.mentions = [_moved(m, in_chars) for m in get_mentions(doc, key) if m.start < m.end]
    if has_appositions(doc):
        record.appositions = [
            AppositionBounds(
                _bounds(found.head),
                tuple(map(_bounds, found.attrs)),
                found.kinds,
                found.label_,
                found.confidence,
            )
            for found in get_appositions(doc)
        ]
    return record


def token_bounds(doc: Doc) -> list[Bounds]:
    return [(start, start + length) for start, length in doc.to_array([IDX, LENGTH]).tolist()]


def _bounds(span: Span) -> Bounds:
    return span.start_char, span.end_char


def _moved(mention: Mention, move: Callable[[Bounds], Bounds]) -> Mention:
    start, end = move((mention.start, mention.end))
    head, name = (part and move(part) for part in (mention.head, mention.name))
    return mention._replace(start=start, end=end, head=head, name=name)


def _on_doc(found: AppositionBounds, span: Callable[[Bounds], Span]) -> Apposition:
    attrs = tuple(map(span, found.attrs))
    return Apposition(span(found.head), attrs, found.kinds, found.label, found.confidence)


def _make_tokens(record: Record, nlp: Language, tally: Tally) -> Doc:
    tokens = record.tokens
    if tokens is None:
        tokenized = nlp.tokenizer(record.text)
        if tokenized.text != record.text:
            raise InputError(f"spaCy's {nlp.lang} tokenizer changes this text; try --lang xx")
        tokens = token_bounds(tokenized)
    words, spaces = words_and_spaces(record.text, _split_tokens(record, tokens, tally))
    sentence_starts: list[bool | int | None] | None = None
    if record.sentence_starts is not None:
        wanted, offset, sentence_starts = {0, *record.sentence_starts}, 0, []
        for word, space in zip(words, spaces, strict=True):
            sentence_starts.append(offset in wanted)
            offset += len(word) + space
    return Doc(nlp.vocab, words, spaces, sent_starts=sentence_starts, **record.syntax)  # type: ignore[arg-type]


def _split_tokens(record: Record, tokens: list[Bounds], tally: Tally) -> Iterator[Bounds]:
    token_edges = {edge for token in tokens for edge in token}
    needed: set[int] = set()
    for what, parts in _annotations(record):
        if inside := {edge for part in parts for edge in part} - token_edges:
            tally.adjust(what, "a token was split to fit", record.example(*parts[0]))
            needed |= inside
    cuts = sorted(needed)
    for start, end in tokens:
        yield from pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])


def _annotations(record: Record) -> Iterator[tuple[str, tuple[Bounds, ...]]]:
    for mention in record.mentions or ():
        bounds = (mention.start, mention.end)
        yield "mentions", (bounds, mention.head or bounds)
    for apposition in record.appositions or ():
        yield "appositions", (apposition.head, *apposition.attrs)
    for pair in record.apposed:
        yield "appositions", pair


def _assign_roles(record: Record, span: Callable[[Bounds], Span]) -> Iterator[AppositionBounds]:
    """Join pairs that share a phrase. The most specific phrase, then the leftmost, is the HEAD."""
    mentions = {(mention.start, mention.end): mention for mention in record.mentions or ()}
    for phrases in _connected(record.apposed):
        ranks = [specificity(span(p), mentions[p].kind if p in mentions else None) for p in phrases]
        head = phrases.pop(ranks.index(max(ranks)))
        label = mentions[head].label if head in mentions else ""
        yield AppositionBounds(head, tuple(phrases), label=label)


def _connected(pairs: list[tuple[Bounds, Bounds]]) -> Iterator[list[Bounds]]:
    neighbours: dict[Bounds, list[Bounds]] = {}
    for left, right in pairs:
        neighbours.setdefault(left, []).append(right)
        neighbours.setdefault(right, []).append(left)
    for first in sorted(neighbours):
        group, waiting = [], [first]
        while waiting:
            if (phrase := waiting.pop()) in neighbours:
                group.append(phrase)
                waiting += neighbours.pop(phrase)
        if group:
            yield sorted(group)
