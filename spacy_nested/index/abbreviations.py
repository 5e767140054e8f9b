"""The abbreviations that a text defines."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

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
    is_clipped = is_clipped and not (short.isupper() and _has_initials(words, letters))
    if not letters or len(short) < 2 or is_clipped or any(map(str.istitle, short.split()[1:])):
        return None
    for words_in_reach in (words, _reach_back(phrase) + words):
        for at, first in enumerate(words_in_reach):
            if _has_initials(words_in_reach[at:], letters):
                return phrase.doc[first.i : phrase.end]
    if is_person:
        return None
    for at, first in enumerate(words):
        if _spells(words[at:], letters):
            return phrase.doc[first.i : phrase.end]
    # The letters may be those of another language: "Kurdistan Workers' Party (PKK)".
    content = [word for word in words if word.lower_ not in FUNCTION_WORDS]
    is_name = 2 * sum(word.text[0].isupper() for word in content) > len(content)
    return phrase if is_name and capitals == len(short) >= 3 and len(words) >= 3 else None


def _reach_back(phrase: Span) -> list[Token]:
    """The capitalized words before a phrase, which may be a name that was cut at a comma."""
    before = phrase.doc[max(0, phrase.start - MAX_LONG_TOKENS) : phrase.start]
    run = takewhile(
        lambda token: token.is_title or token.text == "," or token.text in FUNCTION_WORDS,
        reversed(list(before)),
    )
    return [token for token in run if token.text[0].isalpha()][::-1]


def _has_initials(words: list[Token], letters: str) -> bool:
    content = [word for word in words if word.lower_ not in FUNCTION_WORDS]
    initials = ("".join(word.lower_[0] for word in each) for each in (words, content))
    return words[0].lower_[0] == letters[0] and letters in initials


def _spells(words: list[Token], letters: str) -> bool:
    """Whether the letters occur in order. In a long phrase some would do so by chance."""
    first, *later = (word.lower_ for word in words)
    remaining = iter(first + "".join(later))
    uses_later = len(later) < 3 or any(word[0] in letters[1:] for word in later)
    return first[0] == letters[0] and uses_later and all(each in remaining for each in letters)
