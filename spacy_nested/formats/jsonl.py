"""JSON Lines with character offsets: our own layout, and Prodigy's."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy_nested.errors import InputError
from spacy_nested.formats.checks import check_quote
from spacy_nested.formats.files import located, read_json_objects
from spacy_nested.formats.standoff import (
    DEFAULT_ATTR_KIND,
    CharBounds,
    Standoff,
    StandoffApposition,
    StandoffAttr,
    StandoffMention,
    place,
)
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.values import (
    bounds,
    each,
    identifier,
    optional,
    other_fields,
    present,
    required,
)

OWN_KEYS = ("text", "spans", "appositions", "tokens")
_SPAN_KEYS = {*StandoffMention._fields[:8], "text", "token_start", "token_end", "answer"}


def read(path: Path, encoding: str, tally: Tally) -> Iterator[Standoff]:
    for line, item in read_json_objects(path, encoding):
        with located(path, line):
            if not _is_accepted(item):
                tally.skip("documents", "the answer is reject or ignore", place(path, line))
                continue
            standoff = from_json(_accepted_spans(item, tally, place(path, line)))
        standoff.path, standoff.line = path, line
        yield standoff


def _is_accepted(item: dict[str, Any]) -> bool:
    # Outside Prodigy, an "answer" may be anything.
    return str(item.get("answer")).strip().lower() not in ("reject", "ignore")


def _accepted_spans(item: dict[str, Any], tally: Tally, where: str) -> dict[str, Any]:
    spans = []
    for span in each(item, "spans", dict):
        if not _is_accepted(span):
            tally.skip("mentions", "the answer is reject or ignore", where)
            continue
        for key in sorted(span.keys() - _SPAN_KEYS):
            tally.skip("span fields", "a mention has no place for them", f"{quote(key)} in {where}")
        spans.append(span)
    return item if item.get("spans") is None else item | {"spans": spans}


def from_json(item: dict[str, Any]) -> Standoff:
    text = required(item, "text", str)
    standoff = Standoff(text, identifier(item), fields=other_fields(item, *OWN_KEYS))
    tokens = _tokens(item, text)
    standoff.tokens = [token for token in tokens if token[0] < token[1]] or None
    if item.get("spans") is not None:
        standoff.mentions = [_mention(span, text, tokens) for span in each(item, "spans", dict)]
    if item.get("appositions") is not None:
        standoff.appositions = [_apposition(one, text) for one in each(item, "appositions", dict)]
    return standoff


def write(standoffs: Iterable[Standoff], path: Path, tally: Tally) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for standoff in standoffs:
            print(json.dumps(to_json(standoff), ensure_ascii=False), file=file)


def _tokens(item: dict[str, Any], text: str) -> list[CharBounds]:
    tokens: list[CharBounds] = []
    offset = 0
    for token in optional(item, "tokens", list) or ():
        if isinstance(token, dict):
            start, end = _quoted_bounds(token, text, "token")
        elif isinstance(token, str) and (start := text.find(token, offset)) >= 0:
            end = start + len(token)
        else:
            raise InputError(f"token {quote(token)} is not in the text after character {offset}")
        if start < offset:
            raise InputError(f"token {start}-{end} starts before the previous token ends")
        _check_blank(text[offset:start])
        tokens.append((start, end))
        offset = end
    if tokens:
        _check_blank(text[offset:])
    return tokens


def _check_blank(gap: str) -> None:
    if gap.strip():
        raise InputError(f'"tokens" leaves out {quote(gap.strip())}')


def _quoted_bounds(item: dict[str, Any], text: str, what: str) -> CharBounds:
    found = bounds(item)
    check_quote(text, found, optional(item, "text", str), what)
    return found


def _mention(span: dict[str, Any], text: str, tokens: list[CharBounds]) -> StandoffMention:
    if "start" not in span and "token_start" in span:
        first, last = bounds(span, "token_start", "token_end")
        if not 0 <= first <= last < len(tokens):
            raise InputError(f"tokens {first}-{last} are outside the {len(tokens)} tokens")
        span = {**span, "start": tokens[first][0], "end": tokens[last][1]}
    head, kind = optional(span, "head", dict), optional(span, "kind", str)
    return StandoffMention(
        *_quoted_bounds(span, text, "span"),
        required(span, "label", str),
        head=None if head is None else _quoted_bounds(head, text, "head"),
        kind=kind.strip().lower() if kind else None,
        confidence=optional(span, "confidence", float),
        kb_id=identifier(span, "kb_id") or "",
    )


def _apposition(item: dict[str, Any], text: str) -> StandoffApposition:
    attrs = each(item, "attrs", dict)
    if not attrs:
        raise InputError('an apposition has no "attrs"')
    return StandoffApposition(
        _quoted_bounds(required(item, "head", dict), text, "HEAD"),
        tuple(
            StandoffAttr(
                _quoted_bounds(attr, text, "ATTR"), optional(attr, "kind", str) or DEFAULT_ATTR_KIND
            )
            for attr in attrs
        ),
        optional(item, "label", str) or "",
        optional(item, "confidence", float),
    )


def to_json(standoff: Standoff) -> dict[str, Any]:
    item: dict[str, Any] = {} if standoff.id is None else {"id": standoff.id}
    item["text"] = standoff.text
    item |= {key: value for key, value in standoff.fields.items() if key not in OWN_KEYS}
    if standoff.mentions is not None:
        item["spans"] = [_mention_json(mention) for mention in standoff.mentions]
    if standoff.appositions is not None:
        item["appositions"] = [_apposition_json(found) for found in standoff.appositions]
    if standoff.tokens is not None:
        item["tokens"] = [
            {"text": standoff.text[start:end], "start": start, "end": end, "id": i}
            | {"ws": standoff.text[end : end + 1] == " "}
            for i, (start, end) in enumerate(standoff.tokens)
        ]
    return item


def _bounds_json(found: CharBounds | None) -> dict[str, Any] | None:
    return None if found is None else {"start": found[0], "end": found[1]}


def _mention_json(mention: StandoffMention) -> dict[str, Any]:
    return {"start": mention.start, "end": mention.end, "label": mention.label} | present(
        head=_bounds_json(mention.head),
        kind=mention.kind,
        confidence=mention.confidence,
        name=_bounds_json(mention.name),
        kb_id=mention.kb_id,
    )


def _apposition_json(found: StandoffApposition) -> dict[str, Any]:
    # Gold data seldom has kinds, and is written as it was read. A prediction names every kind.
    unstated = DEFAULT_ATTR_KIND if found.confidence is None else None
    attrs = [
        present(start=start, end=end, kind=None if kind == unstated else kind)
        for (start, end), kind, *_ in found.attrs
    ]
    head = _bounds_json(found.head)
    return present(head=head, attrs=attrs, label=found.label, confidence=found.confidence)
