"""The bare proper name inside a mention."""

from collections.abc import Sequence

from spacy.tokens import Span


def find_name(
    mention: Span, head: tuple[int, int] | None = None, nested: Sequence[Span] = ()
) -> Span | None:
    start, end = mention.start, mention.end
    doc = mention.doc
    if end - start > 1 and doc[start].lower_ == "the":
        start += 1
    if end - start > 1 and doc[end - 1].lower_ in ("'s", "’s"):
        end -= 1
    return doc[start:end]
