"""The teacher's labels as stand-off tables: offsets and a checksum of the tokens, but no text."""

import io
import lzma
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from scripts.naming import Name
from scripts.sources import NAME_LABELS
from spacy_nested.annotations import (
    KINDS,
    Mention,
)
from spacy_nested.errors import InputError

LABELS = (
    *("abstract", "animal", "event", "object", "organization"),
    *("person", "place", "plant", "substance", "time"),
)
_STEPS = 50
# Each table's number of columns. A span is a start and a length; parts count from that start.
_COLUMNS = {"mentions": 8, "names": 3}

Tables = dict[str, np.ndarray]


def _table(name: str, rows: Iterable[Sequence[int]]) -> Tables:
    return {name: np.array(sorted(rows), dtype=np.int32).reshape(-1, _COLUMNS[name])}


def _steps(confidence: float | None) -> int:
    return round(_STEPS * (1 if confidence is None else confidence))


def encode_mentions(mentions: Sequence[Mention], near_misses: Sequence[Mention]) -> Tables:
    return _table(
        "mentions",
        (
            (
                *(row.start, row.end - row.start, LABELS.index(row.label)),
                *(row.head[0] - row.start, row.head[1] - row.head[0], KINDS.index(row.kind)),
                *(_steps(row.confidence), is_chosen),
            )
            for is_chosen, rows in ((True, mentions), (False, near_misses))
            for row in rows
        ),
    )


def decode_mentions(tables: Tables) -> tuple[list[Mention], list[Mention]]:
    found: tuple[list[Mention], list[Mention]] = [], []
    for start, size, label, head, head_size, kind, steps, is_chosen in tables["mentions"].tolist():
        bounds = start + head, start + head + head_size
        mention = Mention(start, start + size, LABELS[label], bounds, KINDS[kind], steps / _STEPS)
        found[not is_chosen].append(mention)
    return found


def encode_names(names: Sequence[Name]) -> Tables:
    return _table("names", ((at, end - at, NAME_LABELS.index(label)) for at, end, label in names))


def decode_names(tables: Tables) -> list[Name]:
    return [(at, at + size, NAME_LABELS[label]) for at, size, label in tables["names"].tolist()]


def write_silver(path: Path, docs: Sequence[Doc], labels: Sequence[Tables]) -> None:
    if path.exists() and len(_load(path)["checksums"]) > len(docs):
        raise InputError("has labels for more documents. Name another folder, or delete it.", path)
    arrays = {"checksums": _checksums(docs)}
    for name in labels[0]:
        joined = np.concatenate([tables[name] for tables in labels])
        # Starts rise slowly, so their differences compress well.
        joined[:, 0] = np.diff(joined[:, 0], prepend=0)
        arrays[name] = np.ascontiguousarray(joined.T, dtype=np.int16)
        arrays[f"{name}_counts"] = np.array([len(tables[name]) for tables in labels])
        if not np.array_equal(arrays[name], joined.T):
            raise InputError("a document is too long for 16-bit offsets", path)
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress(packed.getvalue()))


def read_silver(path: Path, docs: Sequence[Doc]) -> list[Tables]:
    """`docs` may be only the first few of the source."""
    arrays = _load(path)
    if not np.array_equal(arrays["checksums"][: len(docs)], _checksums(docs)):
        raise InputError("was made for other text or tokens. Run the teacher again.", path)
    labels: list[Tables] = [{} for _ in docs]
    for name in _COLUMNS:
        joined = arrays[name].T.astype(np.int64)
        joined[:, 0] = np.cumsum(joined[:, 0])
        parts = np.split(joined, np.cumsum(arrays[f"{name}_counts"]))
        for tables, part in zip(labels, parts, strict=False):
            tables[name] = part
    return labels


def _load(path: Path) -> Mapping[str, np.ndarray]:
    return np.load(io.BytesIO(lzma.decompress(path.read_bytes())))


def _checksums(docs: Sequence[Doc]) -> np.ndarray:
    return np.array([zlib.crc32(doc.to_array(ORTH).astype("<u8").tobytes()) for doc in docs])
