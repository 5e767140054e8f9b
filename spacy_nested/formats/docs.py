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
from spacy_nested.formats.standoff import (
    CharBounds,
    Standoff,
    StandoffApposition,
    StandoffAttr,
    StandoffMention,
)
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


def make_doc(standoff: Standoff, nlp: Language, key: str, tally: Tally) -> Doc:
    """Build a Doc with the record's exact text, splitting tokens wherever an annotation needs."""
    with located(standoff.path, standoff.line):
        standoff = clean(standoff, tally)
        doc = _make_tokens(standoff, nlp, tally)
        starts = [start for start, _ in token_bounds(doc)]

        def in_tokens(bounds: CharBounds) -> CharBounds:
            return bisect_left(starts, bounds[0]), bisect_left(starts, bounds[1])

        def span(bounds: CharBounds) -> Span:
            return doc[slice(*in_tokens(bounds))]

        if standoff.mentions is not None:
            set_mentions(doc, key, [_moved(Mention(*m[:8]), in_tokens) for m in standoff.mentions])
        if standoff.appositions is not None:
            found = [*standoff.appositions, *_assign_roles(standoff, span)]
            set_appositions(doc, [_on_doc(apposition, span) for apposition in found])
    if standoff.id is not None:
        doc.user_data["id"] = standoff.id
    set_fields(doc, standoff.fields)
    return doc


def make_standoff(doc: Doc, key: str) -> Standoff:
    """The text, mentions and appositions of a Doc."""

    tokens = token_bounds(doc)

    def in_chars(bounds: CharBounds) -> CharBounds:
        return tokens[bounds[0]][0], tokens[bounds[1] - 1][1]

    standoff = Standoff(doc.text, doc_id(doc), fields=get_fields(doc))
    if key in doc.spans:
        standoff.mentions = [
            StandoffMention(*_moved(m, in_chars)) for m in get_mentions(doc, key) if m.start < m.end
        ]
    if has_appositions(doc):
        standoff.appositions = [
            StandoffApposition(
                _bounds(found.head),
                tuple(map(StandoffAttr, map(_bounds, found.attrs), found.kinds)),
                found.label_,
                found.confidence,
            )
            for found in get_appositions(doc)
        ]
    return standoff


def token_bounds(doc: Doc) -> list[CharBounds]:
    return [(start, start + length) for start, length in doc.to_array([IDX, LENGTH]).tolist()]


def _bounds(span: Span) -> CharBounds:
    return span.start_char, span.end_char


def _moved(mention: Mention, move: Callable[[CharBounds], CharBounds]) -> Mention:
    start, end = move((mention.start, mention.end))
    head, name = (part and move(part) for part in (mention.head, mention.name))
    return mention._replace(start=start, end=end, head=head, name=name)


def _on_doc(found: StandoffApposition, span: Callable[[CharBounds], Span]) -> Apposition:
    attrs, kinds = [span(a.bounds) for a in found.attrs], [a.kind for a in found.attrs]
    return Apposition(span(found.head), attrs, kinds, found.label, found.confidence)


def _make_tokens(standoff: Standoff, nlp: Language, tally: Tally) -> Doc:
    tokens = standoff.tokens
    if tokens is None:
        tokenized = nlp.tokenizer(standoff.text)
        if tokenized.text != standoff.text:
            raise InputError(f"spaCy's {nlp.lang} tokenizer changes this text; try --lang xx")
        tokens = token_bounds(tokenized)
    words, spaces = words_and_spaces(standoff.text, _split_tokens(standoff, tokens, tally))
    sentence_starts: list[bool | int | None] | None = None
    if standoff.sentence_starts is not None:
        wanted, offset, sentence_starts = {0, *standoff.sentence_starts}, 0, []
        for word, space in zip(words, spaces, strict=True):
            sentence_starts.append(offset in wanted)
            offset += len(word) + space
    return Doc(nlp.vocab, words, spaces, sent_starts=sentence_starts, **standoff.syntax)  # type: ignore[arg-type]


def _split_tokens(
    standoff: Standoff, tokens: list[CharBounds], tally: Tally
) -> Iterator[CharBounds]:
    token_edges = {edge for token in tokens for edge in token}
    needed: set[int] = set()
    for what, parts in _annotations(standoff):
        if inside := {edge for part in parts for edge in part} - token_edges:
            tally.adjust(what, "a token was split to fit", standoff.example(*parts[0]))
            needed |= inside
    cuts = sorted(needed)
    for start, end in tokens:
        yield from pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])


def _annotations(standoff: Standoff) -> Iterator[tuple[str, tuple[CharBounds, ...]]]:
    for mention in standoff.mentions or ():
        bounds = (mention.start, mention.end)
        yield "mentions", (bounds, mention.head or bounds)
    for apposition in standoff.appositions or ():
        yield "appositions", apposition.phrases
    for pair in standoff.apposed:
        yield "appositions", pair


def _assign_roles(
    standoff: Standoff, span: Callable[[CharBounds], Span]
) -> Iterator[StandoffApposition]:
    """Join pairs that share a phrase. The most specific phrase, then the leftmost, is the HEAD."""
    mentions = {(mention.start, mention.end): mention for mention in standoff.mentions or ()}
    for phrases in _connected(standoff.apposed):
        ranks = [specificity(span(p), mentions[p].kind if p in mentions else None) for p in phrases]
        head = phrases.pop(ranks.index(max(ranks)))
        label = mentions[head].label if head in mentions else ""
        yield StandoffApposition(head, tuple(map(StandoffAttr, phrases)), label=label)


def _connected(pairs: list[tuple[CharBounds, CharBounds]]) -> Iterator[list[CharBounds]]:
    neighbours: dict[CharBounds, list[CharBounds]] = {}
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
