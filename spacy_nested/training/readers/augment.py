"""Text as people have it: hard-wrapped, in paragraphs, in capitals or all in lower case."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

_WRAP_COLUMNS = (50, 100)
_BREAK_AFTER_SENTENCE = 0.3


@registry.augmenters("spacy_nested.EverydayText.v1")
def create_everyday_text(
    lower: float = 0.08, upper: float = 0.04, line_breaks: float = 0.25
) -> Callable[[Language, Example], Iterator[Example]]:
    """Each setting is the share of examples that change in that way.

    Only the predicted Doc changes. Alignment ignores case and white space, so every annotation
    of the reference still applies.
    """
    return partial(_augment, lower=lower, upper=upper, line_breaks=line_breaks)


def _augment(
    nlp: Language, example: Example, *, lower: float, upper: float, line_breaks: float
) -> Iterator[Example]:
    draw, wrap = random.random(), random.random() < line_breaks
    change = str.lower if draw < lower else str.upper if draw < lower + upper else None
    if change is None and not wrap:
        yield example
        return
    tokens = [(token.text, bool(token.whitespace_)) for token in example.predicted]
    if change is not None:
        tokens = [(_recase(word, change), space) for word, space in tokens]
    if wrap:
        starts = {token.idx for token in example.reference if token.is_sent_start}
        tokens = list(_break_lines(tokens, starts))
    words, spaces = [word for word, _ in tokens], [space for _, space in tokens]
    yield Example(Doc(nlp.vocab, words=words, spaces=spaces), example.reference)


def _recase(word: str, change: Callable[[str], str]) -> str:
    changed = change(word)
    # "ß" and "İ" change length, which would defeat alignment.
    return changed if len(changed) == len(word) and changed.lower() == word.lower() else word


def _break_lines(
    tokens: list[tuple[str, bool]], sentence_starts: set[int]
) -> Iterator[tuple[str, bool]]:
    """Turn some spaces into line breaks: between sentences, and in half the texts at a margin."""
    margin = random.randint(*_WRAP_COLUMNS) if random.random() < 0.5 else float("inf")
    column = offset = 0
    for word, space in tokens:
        column += len(word) + space
        offset += len(word) + space
        gap = "\n" if column > margin else ""
        if offset in sentence_starts and random.random() < _BREAK_AFTER_SENTENCE:
            gap = random.choice(("\n", "\n\n"))
        if space and gap:
            yield from ((word, False), (gap, False))
            column = 0
        else:
            yield word, space
