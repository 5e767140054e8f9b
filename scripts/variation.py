"""Other names, letter case and layout for a passage. Its tokens keep their places and labels."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from scripts.naming import Name
from spacy_nested.encoders.layout import BLANK_LINE, JOINED, LINE_BREAK, SPACE

_WRAPPED, _RELAID, _LOWER, _UPPER = 0.12, 0.4, 0.025, 0.01
_FOREIGN, _RETYPED = 0.75, 0.15
_TYPES = ("person", "organization", "place")
_FINAL_MARKS = frozenset(".!?:;\"'”’)")


class NamePool:
    """Names to swap in, by type and by which of their words are joined to the one before."""

    def __init__(self, people: Iterable[Sequence[str]], seen: Iterable[tuple[str, tuple, tuple]]):
        self.people, self.seen = defaultdict(list), defaultdict(list)
        for words in people:
            for part in {tuple(words), tuple(words[-1:])}:
                self.people[(False,) * (len(part) - 1)].append(part)
        for label, words, joins in sorted(set(seen)):
            self.seen[label, joins].append(words)

    def swap(self, words: list[str], gaps: np.ndarray, names: Sequence[Name]) -> None:
        """A name changes in the same way each time, and a surname follows its full name."""
        changes: dict[tuple[str, ...], Sequence[str]] = {}
        for start, end, label in sorted(names, key=lambda name: name[0] - name[1]):
            old = tuple(words[start:end])
            if old not in changes:
                choices = self._choices(label, joins_of(gaps, start, end))
                # A longer name of a body or a place says what it is, and may hold other mentions.
                is_plain = label == "person" or (label != "other" and end - start == 1)
                changes[old] = random.choice(choices) if choices and is_plain else old
                changes.setdefault(old[-1:], changes[old][-1:])
            words[start:end] = changes[old]

    def _choices(self, label: str, joins: tuple[bool, ...]) -> list | None:
        # Some words change type, or a model would guess an unknown name's type from its spelling.
        if not joins and random.random() < _RETYPED:
            label = random.choice(_TYPES)
        is_foreign = label == "person" and random.random() < _FOREIGN
        return self.people.get(joins) if is_foreign else self.seen.get((label, joins))


def joins_of(gaps: np.ndarray, start: int, end: int) -> tuple[bool, ...]:
    return tuple((gaps[start + 1 : end] == JOINED).tolist())


def vary_layout(words: list[str], gaps: np.ndarray, sentence_starts: np.ndarray) -> None:
    """Headings always end their line. Other sentences may, and lines may wrap at a margin."""
    style = random.random()
    if style < _RELAID:
        breaks = random.choice(([LINE_BREAK], [BLANK_LINE], [LINE_BREAK, BLANK_LINE]))
        for start in sentence_starts[gaps[sentence_starts] != JOINED].tolist():
            is_heading = words[start - 1] not in _FINAL_MARKS
            if is_heading or random.random() < 0.3:
                gaps[start] = random.choice(breaks)
            else:
                gaps[start] = SPACE
    if style < _WRAPPED:
        margin, column = random.randint(45, 100), 0
        for at, word in enumerate(words):
            if gaps[at] == SPACE and column + len(word) > margin:
                gaps[at] = LINE_BREAK
            column = len(word) + 1 + (0 if gaps[at] >= LINE_BREAK else column)


def vary_case(words: list[str]) -> list[str]:
    draw = random.random()
    if draw < _LOWER + _UPPER:
        return list(map(str.lower if draw < _LOWER else str.upper, words))
    return words
