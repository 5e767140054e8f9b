"""What every record must satisfy, whatever format it came from."""

import re
from dataclasses import replace
from itertools import accumulate

from spacy_nested.annotations import ATTR_KINDS, KINDS
from spacy_nested.errors import InputError
from spacy_nested.formats.files import MAX_NESTING
from spacy_nested.formats.standoff import CharBounds, Standoff, StandoffMention
from spacy_nested.formats.tally import Tally, quote

MAX_DOCUMENT_CHARS = 10_000_000
# spaCy's tokenizer peels signs off one at a time, which is quadratic in the length of a run.
MAX_SIGNS_IN_A_ROW = 2000
_SIGNS = re.compile(r"(?:[^\w\s]|_)++")


def check_bounds(text: str, bounds: CharBounds, what: str = "span") -> None:
    start, end = bounds
    if start > end:
        raise InputError(f"{what} {start}-{end} ends before it starts")
    if start < 0 or end > len(text):
        raise InputError(f"{what} {start}-{end} is outside the text of {len(text)} characters")


def check_quote(text: str, bounds: CharBounds, quoted: str | None, what: str = "span") -> None:
    check_bounds(text, bounds, what)
    if not matches_quote(text, bounds, quoted):
        start, end = bounds
        found = quote(text[start:end])
        raise InputError(f"{what} {start}-{end} covers {found} but is quoted as {quote(quoted)}")


def matches_quote(text: str, bounds: CharBounds, quoted: str | None) -> bool:
    """Tools disagree on how to quote line breaks and outer spaces, so white space is ignored."""
    return quoted is None or text[slice(*bounds)].split() == quoted.split()


def clean(standoff: Standoff, tally: Tally) -> Standoff:
    """Refuse what is wrong; trim white space, and skip what is blank or doubled, with a count."""
    if len(standoff.text) > MAX_DOCUMENT_CHARS:
        raise InputError(f"a document has over {MAX_DOCUMENT_CHARS:,} characters, the limit")
    if any(len(run) > MAX_SIGNS_IN_A_ROW for run in _SIGNS.findall(standoff.text)):
        raise InputError(f"the text has over {MAX_SIGNS_IN_A_ROW:,} signs in a row, the limit")
    mentions = (
        None if standoff.mentions is None else _clean_mentions(standoff, standoff.mentions, tally)
    )
    appositions = []
    for apposition in standoff.appositions or ():
        _check_confidence(apposition.confidence)
        for attr in apposition.attrs:
            _check_kind(attr.kind, ATTR_KINDS)
        if phrases := _clean_phrases(standoff, apposition.phrases, tally):
            attrs = (
                a._replace(bounds=b) for a, b in zip(apposition.attrs, phrases[1:], strict=True)
            )
            appositions.append(replace(apposition, head=phrases[0], attrs=tuple(attrs)))
    apposed = [
        (phrases[0], phrases[1])
        for pair in standoff.apposed
        if (phrases := _clean_phrases(standoff, pair, tally))
    ]
    return replace(
        standoff,
        mentions=mentions,
        appositions=None if standoff.appositions is None else appositions,
        apposed=apposed,
    )


def _clean_mentions(
    standoff: Standoff, mentions: list[StandoffMention], tally: Tally
) -> list[StandoffMention]:
    for mention in mentions:
        _check_mention(standoff.text, mention)
    _check_depth(mentions)
    kept: dict[tuple[int, int, str], StandoffMention] = {}
    for mention in mentions:
        mention = mention._replace(label=mention.label.strip())
        bounds = (mention.start, mention.end)
        trimmed = _trim(standoff.text, bounds)
        if trimmed is None:
            tally.skip("mentions", "blank", standoff.example(*bounds))
        elif (*trimmed, mention.label) in kept:
            tally.skip("mentions", "same span and label as another", standoff.example(*bounds))
        else:
            if trimmed != bounds:
                tally.adjust("mentions", "white space trimmed", standoff.example(*bounds))
            head = mention.head and _trim(standoff.text, mention.head)
            if mention.head and not head:
                tally.skip("heads", "blank", standoff.example(*bounds))
            start, end = trimmed
            kept[start, end, mention.label] = mention._replace(start=start, end=end, head=head)
    return list(kept.values())


def _check_mention(text: str, mention: StandoffMention) -> None:
    start, end = mention.start, mention.end
    check_bounds(text, (start, end))
    if not mention.label.strip():
        raise InputError(f"span {start}-{end} has no label")
    if (head := mention.head) and not start <= head[0] <= head[1] <= end:
        raise InputError(f"head {head[0]}-{head[1]} is outside its mention {start}-{end}")
    _check_kind(mention.kind, KINDS)
    _check_confidence(mention.confidence)


def _check_kind(kind: str | None, known: tuple[str, ...]) -> None:
    if kind not in (None, *known):
        raise InputError(f"kind {quote(kind)} is not one of {', '.join(known)}")


def _check_confidence(confidence: float | None) -> None:
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f"confidence {confidence} is not between 0 and 1")


def _check_depth(mentions: list[StandoffMention]) -> None:
    edges = sorted([(m.start, 1) for m in mentions] + [(m.end, -1) for m in mentions])
    if max(accumulate(step for _, step in edges), default=0) > MAX_NESTING:
        raise InputError(f"spans are nested over {MAX_NESTING} deep, the limit")


def _clean_phrases(
    standoff: Standoff, phrases: tuple[CharBounds, ...], tally: Tally
) -> list[CharBounds]:
    for phrase in phrases:
        check_bounds(standoff.text, phrase, "apposed phrase")
    example = standoff.example(min(phrases)[0], max(phrases)[1])
    trimmed = [bounds for phrase in phrases if (bounds := _trim(standoff.text, phrase))]
    if len(set(trimmed)) < max(len(phrases), 2):
        tally.skip("appositions", "a phrase is missing, blank or repeated", example)
        return []
    if tuple(trimmed) != phrases:
        tally.adjust("appositions", "white space trimmed", example)
    return trimmed


def _trim(text: str, bounds: CharBounds) -> CharBounds | None:
    start, end = bounds
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return (start, end) if start < end else None
