"""Ages and titles, by rule: GUM has almost no ages and does not link titles."""

from collections.abc import Iterator

import numpy

from spacy_nested.appositions.links import Chain
from spacy_nested.appositions.syntax.analysis import Analysis
from spacy_nested.appositions.syntax.arrays import (
    Array,
    RowRange,
    next_where,
    previous_where,
    reduce_ranges,
    shift,
)
from spacy_nested.appositions.syntax.labels import EntityType, Pause, WordClass
from spacy_nested.appositions.syntax.mentions import ScoredSpans, unpack
from spacy_nested.appositions.syntax.tokens import Tokens
from spacy_nested.english.apposition_words import TALLY_NOUNS, TALLY_VERBS
from spacy_nested.english.names import find_name

MAX_TITLED_LENGTH = 16


def find_ages(analysis: Analysis) -> Iterator[tuple[RowRange, RowRange]]:
    """Each person with the age that follows: "Irène Curie, 38,"."""
    tokens = analysis.tokens
    is_age = tokens.pause == Pause.AGE
    starts = numpy.flatnonzero(is_age & ~shift(is_age, -1))
    if not len(starts):
        return
    ends, lasts = next_where(~is_age)[starts], starts - 2
    following = tokens.next_word[ends]
    counts = tokens.reads(*TALLY_NOUNS) & tokens.is_nominal | tokens.reads(*TALLY_VERBS)
    is_tally = numpy.isin(tokens.sentence_start[starts], tokens.sentence_start[counts])
    # A list of scores does not stop to describe someone.
    is_tally &= ~tokens.reads("who", "whose", "a", "an")[following]
    is_bare = ends - starts == 1
    keep = is_person(analysis, lasts) & ~(is_tally & is_bare)
    # Brackets after a surname alone hold a citation or a score more often than an age.
    is_bracketed = tokens.pause[starts - 1] == Pause.OPEN
    keep &= ~(is_bracketed & is_bare) | (tokens.word[lasts - 1] == WordClass.NAME)
    is_date = analysis.to_entities(analysis.label_of_head[following]) == EntityType.TIME
    is_date &= tokens.word[following] == WordClass.NAME
    is_series = (tokens.word[following] == WordClass.NUMBER) | is_date
    keep &= ~(is_series & (tokens.pause[ends] == Pause.COMMA) & is_bare)
    firsts = find_person_starts(analysis, lasts)
    for first, last, start, end in numpy.stack([firsts, lasts, starts, ends])[:, keep].T.tolist():
        yield (first, last + 1), (start, end)


def is_person(analysis: Analysis, heads: Array) -> Array:
    entity = analysis.to_entities(analysis.label_of_head[heads])
    is_role = analysis.heads.is_role[heads] & (analysis.tokens.word[heads] == WordClass.NOUN)
    return (entity == EntityType.PERSON) | (is_role & (entity == EntityType.NONE))


def find_person_starts(analysis: Analysis, lasts: Array) -> Array:
    """Where the phrase that each of these words heads and ends begins."""
    tokens = analysis.tokens
    is_name = tokens.word[lasts] == WordClass.NAME
    before_phrase = (
        WordClass.NAME,
        WordClass.NOUN,
        WordClass.ADJECTIVE,
        WordClass.HYPHEN,
        WordClass.POSSESSIVE,
    )
    starts = previous_where(~numpy.isin(tokens.word, before_phrase))[lasts]
    starts += tokens.word[starts] != WordClass.DETERMINER
    return numpy.where(is_name, previous_where(~in_names(tokens))[lasts] + 1, starts)


def in_names(tokens: Tokens) -> Array:
    """Proper nouns, and what a hyphen joins to one: "Wong Pik-wan"."""
    is_name = tokens.word == WordClass.NAME
    is_joint = (tokens.word == WordClass.HYPHEN) & shift(is_name, -1)
    return is_name | is_joint | shift(is_joint, -1)


def find_titles(analysis: Analysis) -> Iterator[tuple[RowRange, RowRange]]:
    """Each name with the title before it: "[Home Secretary] [Suella Braverman]"."""
    tokens = analysis.tokens
    is_name, is_role = in_names(tokens), analysis.heads.is_role
    ends = numpy.flatnonzero(shift(is_name, -1) & ~is_name)
    likely = analysis.mentions.likely()
    starts = find_title_starts(analysis, likely, ends)
    next_role = next_where(is_role & tokens.is_nominal)
    keep = (next_role[starts] < ends - 1) & (ends - starts <= MAX_TITLED_LENGTH)
    keep &= is_person(analysis, ends - 1) & ~is_role[ends - 1]
    for start, end in zip(starts[keep].tolist(), ends[keep].tolist(), strict=True):
        nested = [
            tokens.span(*inner) for inner in likely.inside(start, end) if inner[:2] != (start, end)
        ]
        phrase = tokens.span(start, end, "person")
        # With no head to go by, the first name is taken, and that may be an employer's.
        names = (find_name(phrase, head, nested) for head in (None, (phrase.end - 1, phrase.end)))
        if name := next((name for name in names if name and name.end == phrase.end), None):
            first = int(tokens.rows(tokens.doc_number(start), numpy.array(name.start)))
            # In "the chairman of Acme", Acme is no name of the chairman's.
            if next_role[start] < first and tokens.is_nominal[first - 1]:
                yield (first, end), (start, first)


def find_title_starts(analysis: Analysis, likely: ScoredSpans, ends: Array) -> Array:
    """Where the modifiers before each end begin, reading through "Secretary of State"."""
    tokens = analysis.tokens
    is_hyphen = tokens.word == WordClass.HYPHEN
    is_modifier = numpy.isin(
        tokens.word, (WordClass.NAME, WordClass.NOUN, WordClass.ADJECTIVE, WordClass.POSSESSIVE)
    )
    is_modifier &= analysis.to_entities(analysis.label_of_head) != EntityType.TIME
    is_modifier |= is_hyphen | shift(is_hyphen, 1) | shift(is_hyphen, -1)
    is_modifier &= tokens.word != WordClass.BREAK
    run_starts = previous_where(~is_modifier)
    is_link = tokens.reads("of", "for") & shift(
        analysis.heads.is_role & (tokens.word == WordClass.NAME), -1
    )
    before = run_starts[ends - 1]
    starts = numpy.where(is_link[before], run_starts[before - 1], before) + 1
    # A title keeps all of an employer's name, as in "[Bank of England] governor Ann Lee".
    is_employer = analysis.to_entities(likely.labels) == EntityType.ORGANIZATION
    firsts, lasts = (side[is_employer] for side in unpack(likely.keys))
    employer_starts = numpy.arange(len(tokens))
    numpy.minimum.at(employer_starts, lasts, firsts)
    inside = numpy.minimum(starts + 1, ends - 1), ends
    return numpy.minimum(starts, reduce_ranges(numpy.minimum, employer_starts, *inside))


def add_titles(analysis: Analysis, chains: list[Chain]) -> None:
    """Splits each title from its name, unless an apposition already links the two."""
    attr_ends = {attr[1] for chain in chains for attr in chain.attrs}
    by_head_end = {chain.head[1]: chain for chain in chains}
    for name, title in find_titles(analysis):
        if title[1] in attr_ends or name[1] in attr_ends:
            continue
        if (chain := by_head_end.get(name[1])) is None:
            chains.append(chain := Chain(name, []))
        chain.head = name
        chain.attrs.append(title)
        chain.kinds[title] = "title"


def add_ages(analysis: Analysis, chains: list[Chain]) -> None:
    """An age joins the apposition of the phrase before it, or else makes one."""
    by_end = {attr[1]: chain for chain in chains for attr in chain.attrs}
    by_end |= {chain.head[1]: chain for chain in chains}
    for person, age in find_ages(analysis):
        if (chain := by_end.get(person[1])) is None:
            chains.append(chain := Chain(person, []))
        chain.attrs.append(age)
        chain.kinds[age] = "age"
