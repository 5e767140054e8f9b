"""The abbreviations that a text defines."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span

from spacy_nested.annotations import get_appositions, get_name
from spacy_nested.english.name_words import ARTICLES, FUNCTION_WORDS, PERSON_LABELS, QUOTES

MAX_SHORT_CHARS = 16
MAX_LONG_TOKENS = 30
_WRAPPERS = QUOTES | set("'‘’()[],")


class Definition(NamedTuple):
    short: Span
    long: Span


def find_definitions(doc: Doc) -> Iterator[Definition]:
    """Each alias that abbreviates its HEAD, or that its HEAD abbreviates."""
    for apposition in get_appositions(doc):
        for attr, kind in zip(apposition.attrs, apposition.kinds, strict=True):
            if kind != "alias":
                continue
            sides = (_unwrap(get_name(side) or side) for side in (apposition.head, attr))
            short, phrase = sorted(sides, key=lambda side: len(side.text))
            if len(short.text) > MAX_SHORT_CHARS or len(phrase) > MAX_LONG_TOKENS:
                continue
            is_person = apposition.label_.lower() in PERSON_LABELS
            if long := _find_long_form(short.text, phrase, is_person=is_person):
                yield Definition(short, long)


def _unwrap(phrase: Span) -> Span:
    while len(phrase) > 1 and (phrase[0].text in _WRAPPERS or phrase[0].lower_ in ARTICLES):
        phrase = phrase[1:]
    while len(phrase) > 1 and phrase[-1].text in _WRAPPERS:
        phrase = phrase[:-1]
    return phrase


def _find_long_form(short: str, phrase: Span, *, is_person: bool) -> Span | None:
    """The phrase from the word at which the long form starts, as after "popular" or "US"."""
    letters = "".join(filter(str.isalpha, short.lower()))
    capitals = sum(map(str.isupper, short))
    words = [token for token in phrase if token.text[0].isalpha()]
    # "Chris" and "Bell Labs" shorten a name, but do not abbreviate it.
    is_clipped = any(word.lower_.startswith(short.lower()) for word in words)
    if not letters or len(short) < 2 or is_clipped or any(map(str.istitle, short.split()[1:])):
        return None
    spelling = []
    for at, first in enumerate(words):
        rest = [word.lower_ for word in words[at:]]
        long = phrase[first.i - phrase.start :]
        content = [word for word in rest if word not in FUNCTION_WORDS]
        if first.lower_[0] != letters[0]:
            continue
        if letters in ("".join(word[0] for word in each) for each in (rest, content)):
            return long
        remaining = iter("".join(rest))
        if all(letter in remaining for letter in letters):
            spelling.append(long)
    if is_person:
        return None
    # The letters may be those of another language: "Kurdistan Workers' Party (PKK)".
    is_foreign = capitals == len(short) >= 3 and len(words) >= 3
    return spelling[0] if spelling else phrase if is_foreign else None
