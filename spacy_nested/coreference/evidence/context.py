"""The features of pairs that only `AntecedentRanker.v2` reads. Trained weights depend on them."""

import numpy as np
from numpy.typing import NDArray

from spacy_nested.annotations import KINDS
from spacy_nested.arrays import Ints
from spacy_nested.coreference.evidence.features import Bytes, PairFeatures, buckets, combine
from spacy_nested.coreference.evidence.table import PRONOUN, MentionTable
from spacy_nested.english.proper_names import Name, match_names
from spacy_nested.english.tokens import Agreement

N_CONTEXT_FEATURES = 4
_STEM_LETTERS = 4
# A word's uses are counted this many mentions to each side, as far as a training text reaches.
_USES, _USE_REACH = buckets(2, 3, 5, 8), 150
# By agreement: "he" or "she", "it", "they", or anything else.
_PRONOUN_GROUPS = np.zeros(len(Agreement), dtype=np.uint8)
_PRONOUN_GROUPS[[Agreement.HE, Agreement.SHE, Agreement.IT, Agreement.THEY]] = 1, 1, 2, 3


class ContextFeatures(PairFeatures):
    """Adds how names match, number, place in the text, and how much a candidate is talked of."""

    def __init__(self, table: MentionTable):
        super().__init__(table)
        heads = table.tokens.texts(table.heads)
        self.stems = _number([head[:_STEM_LETTERS] for head in heads])
        has_s = np.array([head.endswith("s") and not head.endswith("ss") for head in heads])
        self.numbers = combine(has_s & (table.kinds != PRONOUN), (table.is_list, 2))
        self.paragraphs = np.cumsum(table.tokens.ends_paragraph)[table.starts]
        firsts = np.full(table.sentences.max() + 1, table.starts.max())
        np.minimum.at(firsts, table.sentences, table.starts)
        self.opens_sentence = table.starts == firsts[table.sentences]
        self.opens_text = table.sentences == table.sentences[table.doc_starts]
        self.uses = _USES.take(_count_uses(table), mode="clip")
        self.name_of, self.names = _number(table.names), list(dict.fromkeys(table.names))

    def __call__(self, run: slice | Ints, candidates: NDArray[np.int32]) -> Bytes:
        table, rows = self.table, self.rows[run, None]
        earlier = np.where(candidates < 0, rows, candidates).astype(np.intp)
        columns = [
            self._match_names(np.broadcast_to(rows, earlier.shape), earlier),
            combine(
                self.stems[rows] == self.stems[earlier],
                (self.numbers[rows], 4),
                (self.numbers[earlier], 4),
                (_PRONOUN_GROUPS[self.agreements[rows]], 4),
            ),
            combine(
                np.abs(self.paragraphs[rows] - self.paragraphs[earlier]).clip(0, 3),
                (self.opens_sentence[rows], 2),
                (self.opens_sentence[earlier], 2),
                (table.is_nested[earlier], 2),
                (self.opens_text[earlier], 2),
                (self.kinds[rows], len(KINDS)),
            ),
            combine(
                self.uses[earlier],
                (self.agreements[rows], len(Agreement)),
                (self.kinds[earlier], len(KINDS)),
            ),
        ]
        return np.concatenate([super().__call__(run, candidates), np.stack(columns, 2)], 2)

    def _match_names(self, later: np.ndarray, earlier: np.ndarray) -> Bytes:
        """0 unless both are named. Each pair of different names is compared once."""
        are_named = self.table.is_named[later] & self.table.is_named[earlier]
        keys = self.name_of[later[are_named]] * len(self.names) + self.name_of[earlier[are_named]]
        keys, places = np.unique(keys, return_inverse=True)
        pairs = (divmod(key, len(self.names)) for key in keys.tolist())
        values = [_compare_names(self.names[own], self.names[other]) for own, other in pairs]
        column = np.zeros(earlier.shape, dtype=np.uint8)
        column[are_named] = np.array(values, dtype=np.uint8)[places]
        return column


def _compare_names(name: Name | None, other: Name | None) -> int:
    if name is None or other is None:
        return 0
    surplus = len(name.words) - len(other.words)
    sizes = 0 if name.words == other.words else 2 + (surplus > 0) - (surplus < 0)
    honorifics = bool(name.honorific) + bool(other.honorific)
    people = name.is_person + other.is_person
    return 1 + ((match_names(name, other) * 4 + sizes) * 3 + honorifics) * 3 + people


def _number(values: list) -> Ints:
    """Equal values get one number, in the order in which they first come."""
    numbers: dict = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _count_uses(table: MentionTable) -> Ints:
    """How many mentions nearby, in the same document, have each one's head word."""
    rows = np.arange(len(table))
    words = np.unique(table.head_words, return_inverse=True)[1] * len(table)
    places = np.sort(words + rows)
    firsts = np.maximum(rows - _USE_REACH, table.doc_starts)
    ends = np.minimum(rows + _USE_REACH, np.searchsorted(table.docs, table.docs, "right"))
    return np.searchsorted(places, words + ends) - np.searchsorted(places, words + firsts)
