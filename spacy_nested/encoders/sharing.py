"""Encoders with equal weights run once a Doc.

A component that holds its own copy of an encoder works alone, and can be sourced and trained. In
a pipeline whose `tok2vec` has the same weights, it takes that component's `doc.tensor`.
"""

from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary, ref

from spacy.tokens import Doc
from thinc.types import Floats2d

_last: WeakKeyDictionary[Doc, tuple[Hashable, ref]] = WeakKeyDictionary()


def remember(docs: Sequence[Doc], arrays: Sequence[Floats2d], source: Hashable) -> None:
    for doc, array in zip(docs, arrays, strict=True):
        # A `tok2vec` may be about to store it. If not, it is freed as it would have been.
        if _tensor_source(doc) is None:
            _last[doc] = source, ref(array)


def recall(docs: Sequence[Doc], source: Hashable) -> list[Floats2d] | None:
    """The Docs' tensors, if `source` made them all."""
    if all(_tensor_source(doc) == source for doc in docs):
        return [doc.tensor for doc in docs]  # type: ignore[misc]
    return None


def _tensor_source(doc: Doc) -> Hashable | None:
    source, array = _last.get(doc, (None, None))
    return source if array and array() is doc.tensor and len(doc.tensor) == len(doc) else None
