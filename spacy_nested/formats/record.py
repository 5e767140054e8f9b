"""The plain record that every format is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy_nested.annotations import ATTR_KINDS, Mention
from spacy_nested.formats.tally import quote

Bounds = tuple[int, int]
DEFAULT_ATTR_KIND = ATTR_KINDS[0]


@dataclass(frozen=True, slots=True)
class AppositionBounds:
    head: Bounds
    attrs: tuple[Bounds, ...]
    kinds: tuple[str, ...] | None = None
    label: str = ""
    confidence: float | None = None

    def attrs_with_kinds(self) -> list[tuple[Bounds, str]]:
        kinds = self.kinds or [DEFAULT_ATTR_KIND] * len(self.attrs)
        return list(zip(self.attrs, kinds, strict=True))


@dataclass(slots=True)
class Record:
    """One document. Every offset counts characters here, even those of a `Mention`.

    None stands for "not annotated". `apposed` holds pairs of phrases from corpora that do not say
    which is the HEAD. `syntax` holds per-token keyword arguments of `Doc`, such as `tags`.
    """

    text: str = ""
    id: str | None = None
    mentions: list[Mention] | None = None
    appositions: list[AppositionBounds] | None = None
    apposed: list[tuple[Bounds, Bounds]] = field(default_factory=list)
    tokens: list[Bounds] | None = None
    sentence_starts: list[int] | None = None
    syntax: dict[str, list[Any]] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    path: Path | None = None
    line: int | None = None

    def example(self, start: int, end: int) -> str:
        return f"{quote(self.text[start : min(end, start + 100)])} in {place(self.path, self.line)}"


def place(path: Path | None, line: int | None = None) -> str:
    return f"{path}:{line}" if line else str(path)


def join_sentences(sentences: Iterable[list[str]]) -> tuple[Record, list[list[Bounds]]]:
    """A record of words with single spaces between them, and each sentence's token bounds."""
    words: list[str] = []
    bounds: list[list[Bounds]] = []
    offset = 0
    for sentence in sentences:
        words += sentence
        bounds.append([])
        for word in sentence:
            bounds[-1].append((offset, offset + len(word)))
            offset += len(word) + 1
    record = Record(
        " ".join(words),
        tokens=[token for sentence in bounds for token in sentence],
        sentence_starts=[sentence[0][0] for sentence in bounds if sentence],
    )
    return record, bounds
