"""Ages and titles, by rule: GUM has almost no ages and does not link titles."""

from collections.abc import Iterator

import numpy

from spacy_nested.appositions.arrays import Array, next_where, previous_where, shift
from spacy_nested.appositions.labels import Entity, Pause, Word
from spacy_nested.appositions.links import Bounds
from spacy_nested.appositions.mentions import unpack
from spacy_nested.appositions.text import Text
from spacy_nested.appositions.tokens import Form

# In a sentence with one of these, a bare number after a name is more likely a score or a count.
TALLY_WORDS = [
    "assists",
    "balls",
    "birdies",
    "caps",
    "carded",
    "goals",
    "innings",
    "medals",
    "points",
    "polled",
    "rebounds",
    "runs",
    "score",
    "scored",
    "scorer",
    "scorers",
    "scores",
    "scoring",
    "seats",
    "strokes",
    "tally",
    "top-scored",
    "votes",
    "wickets",
    "yards",
]
MAX_NAME_LENGTH = 8
MAX_TITLE_LENGTH = 10


def find_ages(text: Text) -> Iterator[tuple[Bounds, Bounds]]:
    """Each person with the age that follows: "Irène Curie, 38,"."""
    tokens = text.tokens
    is_age = tokens.pause == Pause.AGE
    starts = numpy.flatnonzero(is_age & ~shift(is_age, -1))
    if not len(starts):
        return
    ends, lasts = next_where(~is_age)[starts], starts - 2
    is_tally = numpy.isin(
        tokens.sentence_start[starts], tokens.sentence_start[tokens.reads(*TALLY_WORDS)]
    )
    is_bare = ends - starts == 1
    keep = is_person(text, lasts) & ~(is_tally & is_bare)
    # Brackets after a surname alone hold a citation or a score more often than an age.
    is_bracketed = tokens.pause[starts - 1] == Pause.OPEN
    keep &= ~(is_bracketed & is_bare) | (tokens.word[lasts - 1] == Word.NAME)
    firsts = find_person_starts(text, lasts)
    for first, last, start, end in numpy.stack([firsts, lasts, starts, ends])[:, keep].T.tolist():
        yield (first, last + 1), (start, end)


def is_person(text: Text, heads: Array) -> Array:
    entity = text.to_entities(text.label_of_head[heads])
    is_role = text.heads.is_role[heads] & (text.tokens.word[heads] == Word.NOUN)
    return (entity == Entity.PERSON) | (is_role & (entity == Entity.NONE))


def find_person_starts(text: Text, lasts: Array) -> Array:
    """Where the phrase that each of these words heads and ends begins."""
    tokens = text.tokens
    is_name = tokens.word[lasts] == Word.NAME
    before_phrase = (Word.NAME, Word.NOUN, Word.ADJECTIVE, Word.HYPHEN, Word.POSSESSIVE)
    starts = previous_where(~numpy.isin(tokens.word, before_phrase))[lasts]
    starts += tokens.word[starts] != Word.DETERMINER
    return numpy.where(is_name, previous_where(~in_names(text))[lasts] + 1, starts)


def in_names(text: Text) -> Array:
    is_name = text.tokens.word == Word.NAME
    is_name |= (text.tokens.word == Word.HYPHEN) & shift(is_name, -1)
    return is_name | shift(is_name & (text.tokens.word == Word.HYPHEN), -1)


def find_titles(text: Text) -> Iterator[tuple[Bounds, Bounds]]:
    """Each name with the title before it: "[Home Secretary] [Suella Braverman]"."""
    tokens = text.tokens
    is_name = in_names(text)
    is_title = text.heads.is_role & tokens.is_nominal
    can_start = is_name & tokens.has(Form.CAPITALIZED) & ~is_title
    name_ends = next_where(~is_name)
    starts = numpy.flatnonzero(can_start & shift(is_title, -1))
    ends = name_ends[starts]
    # In "Attorney General Office Director Kim" the last title is the one that ends the phrase.
    is_last = next_where(is_title & shift(can_start, 1))[starts] >= ends
    keep = is_last & is_person(text, ends - 1) & ~is_title[ends - 1]
    keep &= ends - starts <= MAX_NAME_LENGTH
    starts, ends = starts[keep], ends[keep]
    for first, start, end in zip(find_title_starts(text, starts, ends), starts, ends, strict=True):
        yield (int(start), int(end)), (int(first), int(start))


def find_title_starts(text: Text, name_starts: Array, name_ends: Array) -> Array:
    """The start of the run of modifiers, or of a likely mention that reaches further back."""
    tokens = text.tokens
    is_modifier = numpy.isin(tokens.word, (Word.NAME, Word.NOUN, Word.ADJECTIVE, Word.POSSESSIVE))
    is_modifier |= (tokens.word == Word.HYPHEN) | shift(tokens.word == Word.HYPHEN, 1)
    is_modifier &= text.to_entities(text.label_of_head) != Entity.TIME
    starts = previous_where(~is_modifier)[name_starts - 2] + 1
    earliest = numpy.arange(len(tokens))
    likely_starts, likely_ends = unpack(text.mentions.keys[text.mentions.confidences >= 0.4])
    numpy.minimum.at(earliest, likely_ends, likely_starts)
    reach = earliest[name_ends]
    is_near = name_starts - reach <= MAX_TITLE_LENGTH
    return numpy.where(is_near, numpy.minimum(starts, reach), starts)
