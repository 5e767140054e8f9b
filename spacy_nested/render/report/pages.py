"""A document's sentences and pages. The browser draws one page at a time, however long the text."""

import base64
import gzip
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from spacy_nested.errors import InputError
from spacy_nested.render.boxes import Box
from spacy_nested.render.picture import draw_figure, figure

PAGE_CHARACTERS = 20_000
_AFTER_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


def find_sentence_starts(doc: Doc) -> list[int]:
    """Character offsets. Punctuation decides if no component has, and a blank line always does."""
    if doc.has_annotation("SENT_START"):
        are_starts = (doc.to_array("SENT_START") == 1).tolist()
    else:
        [are_starts] = Sentencizer().predict([doc])
    starts = compress(doc.to_array("IDX").tolist(), are_starts)
    return sorted({0, *starts, *(match.end() for match in _AFTER_BLANK_LINE.finditer(doc.text))})


def find_page_edges(text: str, sentence_starts: Sequence[int]) -> list[int]:
    """From 0 to the text's length. A page ends with a paragraph, a sentence or a word if it can."""
    edges = [0]
    while len(text) - edges[-1] > PAGE_CHARACTERS:
        earliest, latest = edges[-1] + PAGE_CHARACTERS // 2, edges[-1] + PAGE_CHARACTERS
        sentences = sentence_starts[
            bisect_left(sentence_starts, earliest) : bisect_right(sentence_starts, latest)
        ]
        paragraphs = [start for start in sentences if text[start - 1] == "\n"]
        last_word = text.rfind(" ", earliest, latest) + 1
        edges.append(max(paragraphs or sentences or [last_word or latest]))
    return [*edges, len(text)]


def draw_pages(text: str, boxes: Sequence[Box], edges: Sequence[int]) -> Iterator[str]:
    """Each page's picture, gzipped and in base 64, since it is many times as long as its text."""
    on_page: list[list[Box]] = [[] for _ in edges[1:]]
    for box in boxes:
        for page in range(bisect_right(edges, box.start) - 1, bisect_left(edges, box.end)):
            on_page[page].append(box.shifted(-edges[page]))
    for (start, end), own_boxes in zip(pairwise(edges), on_page, strict=True):
        try:
            picture = draw_figure([(text[start:end], own_boxes)])
        except InputError as error:
            picture = figure(f"This page has no picture: {error}.", "")
        yield base64.b64encode(gzip.compress(picture.encode(), 6, mtime=0)).decode()
