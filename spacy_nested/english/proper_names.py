"""How names are written, and whether two can belong to one person or thing.

Coreference, the index and the report all compare names here, so they cannot disagree.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from spacy_nested.english import name_words as lexicon
from spacy_nested.english.acronyms import LetterMatch, match_letters
from spacy_nested.english.honorifics import Gender, gender_of, match_honorifics, read_honorific
from spacy_nested.english.name_lists import Words, countries, demonyms, is_nickname, legal_forms
from spacy_nested.english.reference_words import common_label
from spacy_nested.english.spelling import spell_name, strip_accents

# "+" and "#" stay, since "C++" and "C#" are names of their own.
_WORD = re.compile(r"[^\s!-\"$-*,-/:-@\[-`{-~]+")
_POSSESSIVE = re.compile(r"\s*'[sS]?$")
_NICKNAME = re.compile(r"""(?<=\s)["“‘'(]([^"“”‘’'()]{2,30})["”’')](?=\s)""")
_DOTTED_LETTERS = re.compile(r"\b(?:[^\W\d_]\.){1,11}[^\W\d_]\b")
_DOTTED_DEGREE = re.compile(r"(?<=\w),? (?:Ph\.D|M\.D|M\.P|[KQ]\.C)\.?$")
_LINKS = lexicon.words("the of and for")
_GENERATIONS = {"junior": "jr", "jnr": "jr", "senior": "sr", "snr": "sr"}
_GENERATIONS |= {word: word for word in lexicon.words("jr sr ii iii iv vi vii viii ix")}
_POST_NOMINALS = lexicon.words("cbe esq kc mbe md mep mp obe phd qc")
_TITLES = (lexicon.TITLES - lexicon.GIVEN_NAME_TITLES) | lexicon.words("prime vice the")
_JOB_TITLES = lexicon.ROLE_WORDS - lexicon.SURNAME_TITLES
# These stand before a surname, where "Sir" and "Miss" may stand before a given name.
SURNAME_HONORIFICS = lexicon.words("mr mrs ms mx dr")
_CHAMBERS = lexicon.words("lower state states upper")
_MAX_WORDS = 24
_MAX_COUNTRY_WORDS = 4
_CACHED_NAMES = 2**14


class Name(NamedTuple):
    """What is left of a name without the ways in which writers vary it.

    `words` are in lower case and have no accents. A person's are in the order of speech, without
    titles and particles. Other names lose "the", "of" and their legal form, and a country has the
    words of its usual name.
    """

    words: Words
    is_person: bool = False
    honorific: str = ""
    generation: str = ""  # "jr", "iii"
    nickname: str = ""  # Given inside the name, in quotes or brackets.
    is_acronym: bool = False

    @property
    def key(self) -> str:
        """Equal for two spellings of one name, whatever their honorifics."""
        return " ".join((*self.words, self.generation)).rstrip()

    @property
    def block(self) -> str:
        """Equal for names that texts which share nothing else could use for one entity.

        That is a person's surname, or the words of any other name in any order.
        """
        return self.words[-1] if self.is_person else " ".join(sorted(self.words))

    @property
    def is_full(self) -> bool:
        """False for a person who is known by one name, as "Mr Reed Jr" and "van Gogh" are."""
        return len(self.words) > 1 or not self.is_person

    @property
    def gender(self) -> Gender | None:
        """From the honorific alone. A given name is no safe guide."""
        return gender_of(self.honorific)

    @property
    def is_country(self) -> bool:
        return not self.is_person and self.words in countries()


class NameMatch(IntEnum):
    CONFLICT = 0  # "Tom Reed" and "Ann Reed"
    UNRELATED = 1  # "Tom" and "Reed": the spelling says nothing
    RELATED = 2  # "Tom Reed" and "Reed": one may be short for the other
    SAME = 3  # "Tom Reed" and "Mr REED, Tom"


@lru_cache(_CACHED_NAMES)
def parse_name(text: str, label: str) -> Name:
    """`label` is that of the name's mention, in any scheme. The text may have an honorific."""
    spelt, kind = spell_name(text), common_label(label)
    name = _parse_person(spelt) if kind == "person" else _parse_other(spelt, kind)
    return name if name.words else name._replace(words=(text.lower(),))


def match_names(first: Name, second: Name) -> NameMatch:
    """A thing may have two unlike names, so only people, countries and numbers conflict."""
    is_swapped = (len(second.words), second) < (len(first.words), first)
    short, long = (second, first) if is_swapped else (first, second)
    if first.is_person and second.is_person:
        return _match_people(short, long)
    if short.words == long.words:
        return NameMatch.SAME
    own, other = _read_thing(short), _read_thing(long)
    have_like_numbers = own.numbers <= other.numbers or other.numbers <= own.numbers
    if (own.is_country and other.is_country) or not have_like_numbers:
        return NameMatch.CONFLICT
    # A country is no short form of "South Australia" or "Air France".
    is_part = not own.is_country and own.words <= other.words
    # "The House" is a chamber, and any other "House" at a name's end is a building or a firm.
    if short.words == long.words[-1:] == ("house",):
        is_part = long.words[-2] in _CHAMBERS
    is_related = is_part or own.letters == other.letters or _abbreviates(short, long)
    return NameMatch.RELATED if is_related else NameMatch.UNRELATED


def fullest_name(texts: Iterable[str], label: str) -> str:
    """The spelling that says most: "Ann Reed" over "Mrs Reed" and "A. Reed"."""

    def fullness(text: str) -> tuple[int, ...]:
        name = parse_name(text, label)
        written = name.words if name.is_person else _split(text)
        whole = [word for word in written if len(word) > 1 and word.lower() not in _LINKS]
        letters = sum(map(len, name.words))
        # A headline's capitals are the last spelling to choose, and accents the first.
        style = not text.isupper(), "," not in text, not spell_name(text).isascii()
        return name.is_full, len(whole), letters + len(name.generation), *style

    return spell_name(max(texts, key=fullness))


def find_country(text: str) -> str | None:
    """The `key` of the country with which a phrase opens: "the French Interior Ministry"."""
    parts = [_POSSESSIVE.sub("", part) for part in strip_accents(text).split()]
    words = _parse_other(" ".join(parts), "place").words
    for end in range(min(len(words), _MAX_COUNTRY_WORDS), 0, -1):
        if country := countries().get(words[:end]) or demonyms().get(words[:end]):
            return (
                None if country == ("united", "states") and parts[0] == "us" else " ".join(country)
            )
    return None


class _Thing(NamedTuple):
    words: frozenset[str]
    numbers: frozenset[str]
    letters: str
    is_country: bool


@lru_cache(_CACHED_NAMES)
def _read_thing(name: Name) -> _Thing:
    """Once for each name, since a text's names are compared in dozens of pairs."""
    # Writers differ over spaces, hyphens and plurals: "G-7" and "G7".
    letters = "".join(name.words).removesuffix("s")
    numbers = frozenset(filter(str.isdecimal, name.words))
    return _Thing(frozenset(name.words), numbers, letters, name.is_country)


def _split(text: str) -> list[str]:
    plain = _POSSESSIVE.sub("", strip_accents(text)).replace("'", "")
    return _WORD.findall(plain)[:_MAX_WORDS]


def _parse_person(text: str) -> Name:
    nickname = ""
    if found := _NICKNAME.search(text):
        nickname, text = "".join(_split(found[1])).lower(), text.replace(found[0], "")
    honorific = read_honorific(first := text.partition(" ")[0]) if " " in text else ""
    text = text.removeprefix(first) if honorific else text
    parts = [_split(part) for part in _DOTTED_DEGREE.sub("", text).split(",")]
    written = [word for part in parts for word in part]
    generation, suffixes = "", 0
    for word in map(str.lower, reversed(written[1:])):
        if word not in _GENERATIONS and word not in _POST_NOMINALS:
            break
        generation, suffixes = _GENERATIONS.get(word, generation), suffixes + 1
    written = written[: len(written) - suffixes]
    if len(parts) > 1 and sum(word.lower() not in lexicon.PARTICLES for word in parts[0]) == 1:
        written = written[len(parts[0]) :] + parts[0]
    # All that stands before a job title describes the job: "US President Holm".
    jobs = [at for at, word in enumerate(written[:-1]) if word.lower() in _JOB_TITLES]
    written = written[max(jobs, default=0) :]
    while len(written) > 1 and (written[0].lower() in _TITLES or read_honorific(written[0])):
        honorific = read_honorific(written.pop(0)) or honorific
    is_acronym = len(written) == 1 and written[0].isupper()
    given = [part for word in written[:-1] for part in _read_given_name(word, written[-1])]
    words = tuple(word.casefold() for word in (*given, *written[-1:]))
    return Name(words, True, honorific, generation, nickname, is_acronym)


def _read_given_name(word: str, surname: str) -> list[str]:
    if word.isupper() and len(word) <= 3 and not surname.isupper():
        return list(word)  # "JK Rowling"
    # With its capital, "Al" is a given name.
    is_particle = word.lower() in lexicon.PARTICLES and word != "Al"
    return [] if is_particle or word.lower() in _LINKS else [word]


def _parse_other(text: str, kind: str) -> Name:
    written = _split(_DOTTED_LETTERS.sub(lambda letters: letters[0].replace(".", ""), text))
    # "The Who" is not the WHO.
    is_plain = lexicon.FUNCTION_WORDS.issuperset(map(str.lower, written))
    if not is_plain or written[-1:] == [text.split(" ")[-1].upper()]:
        written = [word for word in written if word.lower() not in _LINKS] or written
    words = tuple(word.casefold() for word in written)
    if kind in ("organization", "place"):
        words = _drop_legal_form(words) if written[-1:] != ["Spa"] else words
        if words in countries():
            return Name(countries()[words])
        if words and written[0].isupper():
            words = countries().get(words[:1], words[:1]) + words[1:]  # "US Treasury"
    return Name(words, is_acronym=len(words) == 1 and written[0].removesuffix("s").isupper())


def _drop_legal_form(words: Words) -> Words:
    for start in range(1, len(words)):
        if words[start:] in legal_forms():
            return _drop_legal_form(words[:start])
    return words


def _abbreviates(short: Name, long: Name) -> bool:
    return short.is_acronym and match_letters(short.words, long.words) == LetterMatch.INITIALS


def _match_people(short: Name, long: Name) -> NameMatch:
    generations = {short.generation, long.generation}
    if len(generations - {""}) > 1 or not match_honorifics(short.honorific, long.honorific):
        return NameMatch.CONFLICT
    if short.words == long.words:
        return NameMatch.SAME if len(generations) == 1 else NameMatch.RELATED
    if "".join(short.words) == "".join(long.words):
        return NameMatch.RELATED  # "Pik-wan" and "Pikwan"
    if short.key.isascii() != long.key.isascii():
        return NameMatch.UNRELATED  # They are in different scripts.
    if short.is_full:
        fits = _is_shortened(short, long) or sorted(short.words) == sorted(long.words)
        fits = fits or (len(short.words) == len(long.words) and _is_shortened(long, short))
        return NameMatch.RELATED if fits else NameMatch.CONFLICT
    [word] = short.words
    if word in long.words or word == long.nickname or _abbreviates(short, long):
        return NameMatch.RELATED
    if short.honorific in SURNAME_HONORIFICS:
        has_surname = long.is_full or long.honorific in SURNAME_HONORIFICS
        return NameMatch.CONFLICT if has_surname else NameMatch.UNRELATED
    given = long.words[0]
    is_form = long.honorific not in SURNAME_HONORIFICS or long.is_full
    is_form = is_form and (is_nickname(word, given) or is_nickname(given, word))
    return NameMatch.RELATED if is_form else NameMatch.UNRELATED


def _is_shortened(short: Name, long: Name) -> bool:
    """Whether leaving out words of `long`, or shortening its given names, can give `short`."""
    *given, surname = short.words
    for end, word in enumerate(long.words):
        if word != surname and not (word[0] == surname and given[0] in long.words):
            continue
        # Someone may go by a middle name, but not by a middle initial.
        for start, first in enumerate(long.words[:end]):
            is_first = given[0] in (first, long.nickname) and len(given[0]) > 1
            if is_first or (start == 0 and _is_form_of(given[0], first)):
                middle = long.words[start + 1 : end]
                if all(map(_is_form_of, given[1:], middle)) and len(given) - 1 <= len(middle):
                    return True
    return False


def _is_form_of(first: str, second: str) -> bool:
    is_initial = first == second[0] or second == first[0]
    return first == second or is_initial or is_nickname(first, second) or is_nickname(second, first)
