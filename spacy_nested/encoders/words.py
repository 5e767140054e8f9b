"""What the encoder reads of a batch: each distinct word's hashed features, and the gaps."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, ORTH, SPACY
from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc

from spacy_nested.hypergraph.ranges import Ints

# Hashes per word: the whole word, then four each for its start, end, middle and shape.
N_WORD_HASHES = 2
N_PIECE_GROUPS = 4
PIECES_PER_GROUP = 4
_HASHES = Struct(f"<{N_WORD_HASHES + N_PIECE_GROUPS * PIECES_PER_GROUP}I")
# How far each piece gives its word away, and so how often training should hide it.
TELLTALE = np.array([0, 0.5, 1, 1.5, 0, 0.5, 1, 1.5, 1.5, 1.5, 1.5, 1.5, 0.2, 0, 0, 0.5])

SPACE, JOINED, LINE_BREAK, BLANK_LINE = range(4)
N_GAPS = 4

_MAX_CHARACTERS = 48
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛`", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‐‑", "-")
)
_ZEROS = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True, slots=True)
class Words:
    """The tokens of a batch that are not white space, laid end to end."""

    hashes: Ints  # (distinct words, hashes)
    rows: Ints  # (tokens,): each token's row of `hashes`
    gaps: Ints  # (tokens,): what separates it from the token before
    lengths: Ints  # (documents,)
    visible: NDArray[np.bool_]  # (tokens with white space,)


def read_words(docs: Sequence[Doc]) -> Words:
    strings = docs[0].vocab.strings
    table = np.concatenate([doc.to_array([ORTH, IS_SPACE, SPACY]) for doc in docs])
    orths, visible = table[:, 0], table[:, 1] == 0
    owners = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])
    same_doc = np.diff(owners, prepend=-1) == 0

    gaps = np.where(np.roll(visible & (table[:, 2] == 0), 1) & same_doc, JOINED, SPACE)
    for blank in np.flatnonzero(~visible[:-1] & same_doc[1:]).tolist():
        breaks = strings[orths[blank]].count("\n")
        gaps[blank + 1] = (SPACE, LINE_BREAK, BLANK_LINE)[min(breaks, 2)]

    distinct, rows = np.unique(orths[visible], return_inverse=True)
    packed = b"".join([_hash_word(strings[orth][:_MAX_CHARACTERS]) for orth in distinct.tolist()])
    hashes = np.frombuffer(packed, dtype="<u4").astype(np.int64).reshape(-1, _HASHES.size // 4)
    lengths = np.bincount(owners[visible], minlength=len(docs))
    return Words(hashes, rows, gaps[visible], lengths, visible)


@lru_cache(maxsize=1 << 15)
def _hash_word(text: str) -> bytes:
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).replace("''", '"')
    lower = text.lower().translate(_ZEROS)
    padded, shape = f"<{lower}>", word_shape(text)
    last_gram = max(len(padded) - 4, 0)
    features = (
        lower,
        lower[::-1] + "<",
        *(padded[:size] for size in (2, 3, 4, 6)),
        *(padded[-size:] for size in (2, 3, 4, 5)),
        *(padded[last_gram * fifth // 5 :][:4] + "|" for fifth in (1, 2, 3, 4)),
        f"shape {shape}",
        f"first {shape[:1]}",
        f"last {shape[-2:]}",
        f"length {min(len(text), 12)}",
    )
    return _HASHES.pack(*[crc32(feature.encode("utf-8", "replace")) for feature in features])
