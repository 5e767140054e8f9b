"""What can take part in a claim, and which pairs of those are scored.

A *unit* is a mention, or a word that may be the head of a value. A candidate is a mention as the
subject with one *partner*: another mention as the object, a word for the value, or the subject
itself for a claim that has neither.
"""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from spacy.attrs import IS_SPACE, LOWER, SENT_START
from spacy.tokens import Doc

from spacy_nested.annotations import KINDS, Mention
from spacy_nested.arrays import Bools, Ints, unroll
from spacy_nested.claims import cues
from spacy_nested.claims.cues import Cue

NOTHING = -1
N_LABELS = 32
PERSON, ORGANIZATION, PLACE, OTHER_LABEL = range(4)
NAME, NOMINAL, PRONOUN = map(KINDS.index, ("name", "nominal", "pronoun"))
# A word's kind is its part in the smallest mention that holds it.
HEAD_WORD, NAME_WORD, INNER_WORD, FREE_WORD = range(len(KINDS), len(KINDS) + 4)
# On each side of a subject. These bounds keep time linear in a sentence of any length.
MENTION_REACH, WORD_REACH = 16, 28


class Words:
    """The tokens of some Docs that are not white space, laid end to end. A *place* counts these."""

    def __init__(self, docs: Sequence[Doc]):
        columns = np.concatenate([doc.to_array([LOWER, IS_SPACE, SENT_START]) for doc in docs])
        is_visible = columns[:, 1] == 0
        self.n_tokens = len(columns)
        self.offsets = np.cumsum([0, *map(len, docs)])
        self.tokens = np.flatnonzero(is_visible)
        self.places = np.append(0, np.cumsum(is_visible))
        self.docs = np.searchsorted(self.offsets, self.tokens, "right") - 1
        strings = docs[0].vocab.strings
        distinct, rows = np.unique(columns[:, 0], return_inverse=True)
        texts = [strings[word] for word in distinct.tolist()]
        self.cues = np.array([cues.read_cue(text) for text in texts], int)[rows[is_visible]]
        is_blank_line = np.array([text.count("\n") > 1 for text in texts], bool)[rows]
        has_sentences = np.array([doc.has_annotation(SENT_START) for doc in docs])[self.docs]
        is_start = np.append(self._follow_full_stops() & ~has_sentences, True)
        is_start[self.places[:-1][is_blank_line | (columns[:, 2] == 1)]] = True
        is_start[self.places[self.offsets]] = True
        self.sentences = np.cumsum(is_start[:-1]) - 1
        self.sentence_bounds = np.flatnonzero(is_start)
        self.is_content = self.cues <= Cue.NUMBER
        self._stops = np.append(np.flatnonzero(np.isin(self.cues, cues.POSTMODIFIERS)), len(self))
        self._last_contents = np.maximum.accumulate(
            np.where(self.is_content, np.arange(len(self)), -1)
        )

    def __len__(self) -> int:
        return len(self.tokens)

    def stay_in_doc(self, places: Ints, origins: Ints) -> Ints:
        """The nearest place in each origin's Doc, so that no Doc reads its neighbour's words."""
        docs, bounds = self.docs[origins], self.places[self.offsets]
        return places.clip(bounds[docs], bounds[docs + 1] - 1)

    def _follow_full_stops(self) -> Bools:
        is_stop = np.isin(self.cues, cues.SENTENCE_ENDS)
        closes = np.isin(self.cues[1:], cues.CLOSING_MARKS) & (self.docs[1:] == self.docs[:-1])
        is_stop[1:] |= is_stop[:-1] & closes
        return np.roll(is_stop, 1) & ~is_stop

    def guess_heads(self, starts: Ints, ends: Ints) -> Ints:
        """Each phrase's last content word before a preposition or a clause."""
        stops = self._stops[np.searchsorted(self._stops[:-1], starts, "right")]
        lasts = np.minimum(stops, ends) - 1
        contents = self._last_contents[lasts]
        return np.where(contents >= starts, contents, lasts)


class Units:
    """Mentions in the order of their heads, and then words. Bounds are places in `words`.

    A unit's core runs from `cores` to its head: it is the bare name, or else the head alone.
    """

    def __init__(self, docs: Sequence[Doc], mentions: Sequence[Sequence[Mention]]):
        self.words = words = Words(docs)
        flat = [mention for own in mentions for mention in own]
        offsets = np.repeat(words.offsets[:-1], list(map(len, mentions)))
        bounds = [(m.start, m.end, *(m.name or m.head or (0, 0))) for m in flat]
        places = words.places[np.array(bounds, int).reshape(-1, 4) + offsets[:, None]]
        visible = np.flatnonzero(places[:, 0] < places[:, 1])
        starts, ends, cores, core_ends = places[visible].T
        heads = np.where(cores < core_ends, core_ends - 1, words.guess_heads(starts, ends))
        cores = np.where(cores < core_ends, cores, heads)
        order = np.lexsort((starts - ends, heads))
        # For each mention, its position among those given.
        self.sources = visible[order]
        self.n_mentions = len(order)
        anchors = np.flatnonzero(words.is_content)
        self.starts, self.cores, self.heads = (
            np.concatenate([column[order], anchors]) for column in (starts, cores, heads)
        )
        self.ends = np.concatenate([ends[order], anchors + 1])
        self.sentences = words.sentences[self.heads]
        self.parents = self._find_parents()
        self._read_traits([flat[source] for source in self.sources.tolist()])

    def __len__(self) -> int:
        return len(self.heads)

    def contain(self, outer: Ints, inner: Ints) -> Bools:
        return (self.starts[outer] <= self.starts[inner]) & (self.ends[inner] <= self.ends[outer])

    def sentence_bounds(self, units: Ints) -> tuple[Ints, Ints]:
        sentences = self.sentences[units]
        return self.words.sentence_bounds[sentences], self.words.sentence_bounds[sentences + 1]

    def pair(self, subjects: Ints, anchors: Ints) -> tuple[Ints, Ints]:
        """Each subject with the nearest mentions of its sentence, and the nearest of `anchors`."""
        found = []
        starts, ends = self.sentence_bounds(subjects)
        for partners, reach in ((np.arange(self.n_mentions), MENTION_REACH), (anchors, WORD_REACH)):
            wanted = [starts, self.heads[subjects], ends]
            firsts, middles, lasts = np.searchsorted(self.heads[partners], wanted)
            firsts = np.maximum(firsts, middles - reach)
            rows, steps = unroll(np.minimum(lasts, middles + reach + 1) - firsts)
            found.append((subjects[rows], partners[firsts[rows] + steps]))
        return tuple(np.concatenate(found, 1))

    def nearby_mentions(self, mentions: Ints, reach: int, groups: Ints) -> tuple[Ints, Bools]:
        """(mentions, 2 * reach + 1): those around each, and whether they are in its group."""
        around = mentions[:, None] + np.arange(-reach, reach + 1)
        nearby = around.clip(0, self.n_mentions - 1)
        return nearby, (nearby == around) & (groups[nearby] == groups[mentions, None])

    def _find_parents(self) -> Ints:
        """The smallest other mention that holds each unit."""
        count = self.n_mentions
        starts, ends = self.starts[:count].tolist(), self.ends[:count].tolist()
        owners, parents = np.full(len(self.words), NOTHING), np.full(len(self), NOTHING)
        for row in np.lexsort((-self.ends[:count], self.starts[:count])).tolist():
            parents[row] = owners[ends[row] - 1]
            owners[starts[row] : ends[row]] = row
        parents[count:] = owners[self.heads[count:]]
        return parents

    def _read_traits(self, mentions: Sequence[Mention]) -> None:
        """A word takes its parent's label. A missing kind is guessed from the head."""
        labels = np.array([*(_label_code(m.label) for m in mentions), N_LABELS - 1])
        kinds = np.array([KINDS.index(m.kind) if m.kind else NOTHING for m in mentions], int)
        is_pronoun = np.isin(self.words.cues[self.heads[: self.n_mentions]], cues.PRONOUNS)
        kinds = np.where(kinds >= 0, kinds, np.where(is_pronoun, PRONOUN, KINDS.index("other")))
        parents, places = self.parents[self.n_mentions :], self.heads[self.n_mentions :]
        in_core = (self.cores[parents] <= places) & (places <= self.heads[parents])
        in_name = in_core & (np.append(kinds, NOTHING)[parents] == NAME)
        parts = [parents == NOTHING, in_name, places == self.heads[parents]]
        word_kinds = np.select(parts, [FREE_WORD, NAME_WORD, HEAD_WORD], INNER_WORD)
        self.labels = np.concatenate([labels[:-1], labels[parents]])
        self.kinds = np.concatenate([kinds, word_kinds])


@lru_cache(maxsize=1000)
def _label_code(label: str) -> int:
    for code, spellings in enumerate(cues.LABEL_GROUPS):
        if label.lower() in spellings:
            return code
    return OTHER_LABEL + crc32(label.encode()) % (N_LABELS - OTHER_LABEL - 1)


def focus_of(subjects: Ints, objects: Ints, anchors: Ints) -> Ints:
    """The unit where each claim is made: its value's head, or else its object, or its subject."""
    return np.where(anchors >= 0, anchors, np.where(objects >= 0, objects, subjects))
