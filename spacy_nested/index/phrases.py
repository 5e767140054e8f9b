"""Phrases and sentences as tables show them."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from spacy.attrs import IS_PUNCT, ORTH, SPACY
from spacy.tokens import Doc, Span

from spacy_nested.annotations import get_entity, get_head, get_kind, get_name
from spacy_nested.english.apposition_words import LESSENING_MODIFIERS, RELATIVES
from spacy_nested.english.name_words import ARTICLES, TITLES, words
from spacy_nested.english.punctuation import SENTENCE_ENDS

# Text without punctuation is one sentence, which every row would otherwise repeat whole.
MAX_CONTEXT_TOKENS = 100
_MAX_ROLE_MODIFIERS = 4
# spaCy's tokenizer splits the full stop off these, but it ends no sentence.
_SHORT_TITLES = words(
    "amb asst atty brig capt cdr cllr cmdr col cpl det fr hon insp lt maj mme pres pte pvt rt sec "
    "sgt supt"
)


def one_line(text: str) -> str:
    """A phrase that wraps, with a space for each line break and the white space around it."""
    lines = text.splitlines()
    return text if lines == [text] else " ".join(filter(None, map(str.strip, lines)))


def fold_phrase(phrase: str) -> str:
    """Equal for "The Vice-President" and "vice president"."""
    words = phrase.casefold().replace("’", "'").replace("-", " ").split()
    return " ".join(words[1:] if len(words) > 1 and words[0] in ARTICLES else words)


def distinct(phrases: Iterable[str]) -> list[str]:
    """The first spelling of each phrase."""
    first: dict[str, str] = {}
    for phrase in phrases:
        first.setdefault(fold_phrase(phrase), phrase)
    return list(first.values())


def other_names(name: str, names: Iterable[str]) -> list[str]:
    """Less the name itself, also behind a title, and its words in a headline's capitals."""
    own = fold_phrase(name) or name
    shouted = set(name.upper().split()).difference(name.split())

    def is_other(text: str) -> bool:
        before, found, after = fold_phrase(text).rpartition(own)
        is_own = (
            found
            and not after
            and (not before or (before.endswith(" ") and before.split()[-1] in TITLES))
        )
        return not is_own and text not in shouted

    return list(filter(is_other, names))


def name_organization(mention: Span | None) -> str | None:
    """The name of its entity if that is known, or else its own words, unless it is a pronoun."""
    if mention is None:
        return None
    entity = get_entity(mention) or get_entity(mention.doc[mention.start : mention.end])
    if entity and entity.name:
        return entity.name
    return None if get_kind(mention) == "pronoun" else short_wording(mention)


def short_wording(mention: Span) -> str:
    """Its name, or else its words up to any relative clause."""
    if name := get_name(mention):
        return one_line(name.text)
    after_head = mention.doc[(get_head(mention) or mention[:1]).end : mention.end]
    openers = (
        t
        for t in after_head
        if t.lower_ in RELATIVES or (t.text, t.i) == ("that", after_head.start)
    )
    end = next((token.i for token in openers), mention.end)
    return one_line(mention.doc[mention.start : end].text).rstrip(" ,")


def whole_role(role: Span) -> str:
    """With a word such as "acting", also where a name stands between: "acting Oslo mayor"."""
    before = reversed(role.doc[max(role.start - _MAX_ROLE_MODIFIERS, 0) : role.start])
    lessening: list[str] = []
    for token in before:
        if token.lower_ in LESSENING_MODIFIERS:
            lessening.insert(0, token.text)
        elif not token.text[0].isupper() or (token.is_stop and not token.is_upper):
            break
    return " ".join([*lessening, one_line(role.text)])


def _is_short_title(word: str) -> bool:
    return word.istitle() and word.lower() in _SHORT_TITLES


class Quote(NamedTuple):
    """Whole sentences on one line, with "…" where they are cut, and their character offsets."""

    text: str
    start: int
    end: int


class Sentences:
    """Found by punctuation and never by the parser, so a Doc from JSON Lines has the same ones."""

    def __init__(self, doc: Doc):
        self._doc, self.edges = doc, [0]
        orths, puncts, spaces = doc.to_array([ORTH, IS_PUNCT, SPACY]).T.tolist()
        self.words: list[str] = list(map(doc.vocab.strings.__getitem__, orths))
        has_ended = is_apart = False
        for at, (word, is_punct, has_space) in enumerate(
            zip(self.words, puncts, spaces, strict=True)
        ):
            if word.isspace():
                is_apart = True
                if word.count("\n") > 1 or (has_ended and "\n" in word):
                    self.edges.append(at + 1)
                    has_ended = False
                continue
            if has_ended and is_apart and not word[0].islower():
                self.edges.append(at)
                has_ended = False
            if word == "." and not is_apart and at and _is_short_title(self.words[at - 1]):
                is_apart = has_space
                continue
            # A closing quotation mark or bracket may follow the stop.
            is_closer = has_ended and is_punct and word != ","
            has_ended, is_apart = is_closer or word in SENTENCE_ENDS, has_space
        self.edges.append(len(doc))

    def find(self, token: int) -> int:
        """The number of the sentence that holds a token."""
        return bisect_right(self.edges, token) - 1

    def quote(self, start: int, end: int) -> Quote:
        """The sentences around these tokens."""
        first, last = self.edges[self.find(start)], self.edges[self.find(end - 1) + 1]
        span = self._doc[
            max(first, start - MAX_CONTEXT_TOKENS) : min(last, end + MAX_CONTEXT_TOKENS)
        ]
        text = span.text.rstrip()
        marked = ["…"] * (span.start > first) + text.split() + ["…"] * (span.end < last)
        return Quote(" ".join(marked), span.start_char, span.start_char + len(text))
