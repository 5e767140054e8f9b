"""Cutting, joining and realigning Docs without losing their annotations."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from spacy.attrs import DEP, ENT_IOB, HEAD, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, Span

from spacy_nested.annotations import groups
from spacy_nested.annotations.annotated_labels import AnnotatedLabelsLayer
from spacy_nested.annotations.appositions import AppositionLayer
from spacy_nested.annotations.attributes import PairLayer
from spacy_nested.annotations.entities import EntityLayer
from spacy_nested.annotations.groups import (
    Bounds,
    RealigningGroup,
    TokenFinder,
    forget_index,
    is_companion,
)
from spacy_nested.annotations.layers import Layer, Slicer
from spacy_nested.annotations.mentions import SpanLayer
from spacy_nested.annotations.near_misses import NearMissLayer

_INSIDE_ENTITY = 1
_COMPANION_LAYERS: tuple[Layer, ...] = (
    PairLayer(groups.ATTRIBUTES_KEY),
    PairLayer(groups.SUBSPANS_KEY),
    AppositionLayer(groups.APPOSITIONS_KEY),
    EntityLayer(groups.ENTITIES_KEY),
    AnnotatedLabelsLayer(groups.ANNOTATED_LABELS_KEY),
)


def read_layers(doc: Doc) -> dict[Layer, list]:
    """Every layer that the Doc has, with its items."""
    keys = [key for key in doc.spans if not is_companion(key)]
    layers: list[Layer] = [kind(key) for kind in (SpanLayer, NearMissLayer) for key in keys]
    layers += [layer for layer in _COMPANION_LAYERS if layer.key in doc.spans]
    tokens = TokenFinder(doc)
    return {layer: layer.read(doc, tokens) for layer in layers}


def realign(doc: Doc) -> Doc:
    """After tokens were merged or split, move every span group to the tokens that now hold it.

    A span that now starts or ends inside a token is dropped, and so are all near misses.
    """
    stale = dict(doc.spans)
    for group in stale.values():
        if isinstance(group, RealigningGroup):
            group.n_tokens = len(doc)
    # spaCy may be looping over the groups, so they change in place and their container does not.
    container, doc.spans.data = doc.spans.data, dict(stale)
    try:
        for layer, items in read_layers(doc).items():
            layer.write(doc, items)
    finally:
        fresh, doc.spans.data = doc.spans.data, container
    for key, group in stale.items():
        if fresh.get(key) is not group:
            replacement = fresh.get(key) or RealigningGroup(doc)
            name, attrs = group.name, group.attrs
            if "scores" in attrs and key in fresh:
                attrs["scores"] = fresh[key].attrs.get("scores", attrs["scores"])
            group.from_bytes(replacement.to_bytes())
            group.name, group.attrs = name, attrs
            forget_index(doc, key)
    return doc


def slice_doc(doc: Doc, start: int, end: int) -> Doc:
    """Like `doc[start:end].as_doc()`, with the span groups and all our annotations that fit."""
    return next(slice_many(doc, [(start, end)]))


def slice_many(doc: Doc, bounds: Iterable[Bounds]) -> Iterator[Doc]:
    """`slice_doc` for each (start, end), reading the whole Doc only once."""
    slicers = [Slicer(layer, items) for layer, items in read_layers(doc).items()]
    columns = list(Doc._get_array_attrs())
    tokens = doc.to_array(columns)
    for start, end in bounds:
        span = doc[start:end]
        piece = _slice_tokens(span, columns, tokens)
        for slicer in slicers:
            slicer.write_slice(piece, span.start)
        yield piece


def _slice_tokens(span: Span, columns: list, tokens: Any) -> Doc:
    rows = tokens[span.start : span.end]
    heads = rows[:, columns.index(HEAD)].astype("int64") + numpy.arange(len(rows))
    edges = tokens[span.start : span.end + 1 : len(span) or 1, columns.index(ENT_IOB)]
    if ((heads < 0) | (heads >= len(rows))).any() or _INSIDE_ENTITY in edges:
        # This mends cut arcs and entities, but reads the whole Doc to do so.
        return span.as_doc()
    words, spaces = (rows[:, columns.index(column)].tolist() for column in (ORTH, SPACY))
    return Doc(span.doc.vocab, words=words, spaces=spaces).from_array(columns, rows)


def join_docs(docs: Iterable[Doc], *, words: Sequence[str] | None = None) -> Doc:
    """The inverse of `slice_many`: the texts end to end, with no space added.

    Each Doc is read once and let go, and tensors and `user_data` are left behind. Entities of
    different Docs stay apart. `words` spells every token anew, such as with its carriage returns.
    """
    columns = list(Doc._get_array_attrs())
    # Pickled items take far less memory, and a book has hundreds of thousands.
    layers: dict[Layer, list[bytes]] = {}
    arrays, n_tokens, vocab = [], 0, None
    for doc in docs:
        if vocab is not None and doc.vocab is not vocab:
            raise ValueError("The Docs to join must share one vocab.")
        for layer, items in read_layers(doc).items():
            moved = [layer.move(item, n_tokens) for item in items]
            layers.setdefault(layer, []).append(pickle.dumps(moved))
        arrays.append(doc.to_array(columns))
        n_tokens, vocab = n_tokens + len(doc), doc.vocab
    if vocab is None:
        raise ValueError("Give one or more Docs to join.")
    tokens: Any = numpy.concatenate(arrays)
    orths, spaces = (tokens[:, columns.index(column)].tolist() for column in (ORTH, SPACY))
    joined = Doc(vocab, words=orths if words is None else list(words), spaces=spaces)
    # A parse decides where sentences start, and without one the heads mean nothing.
    unused = (SENT_START,) if tokens[:, columns.index(DEP)].any() else (HEAD, DEP)
    kept = [at for at, column in enumerate(columns) if column not in (ORTH, SPACY, *unused)]
    joined.from_array([columns[at] for at in kept], tokens[:, kept])
    del arrays, tokens, orths, spaces
    for layer, packed in layers.items():
        layer.write(joined, [item for piece in packed for item in pickle.loads(piece)])
    return joined
