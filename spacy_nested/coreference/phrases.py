"""What the shape of a phrase says of the mentions in it: owners, lists and shared names."""

from collections.abc import Iterator, Sequence

import numpy as np

from spacy_nested.coreference.evidence.table import PRONOUN, Junction, MentionTable
from spacy_nested.english.apposition_words import is_plural
from spacy_nested.english.name_words import words
from spacy_nested.english.proper_names import Name
from spacy_nested.english.speech_words import GREETINGS
from spacy_nested.english.tokens import Agreement, Cue

# In mentions.
_GREETING_REACH = 50
_NEVER_HE_OR_SHE = words("family i people police they we you")


def find_twins(table: MentionTable, names: Sequence[Name | None]) -> Iterator[tuple[int, int]]:
    """The rows of two mentions with other bounds around one name, as in "[[Bo Ek], 54]"."""
    shortest: dict[tuple[int, Name], int] = {}
    for row in np.argsort(table.ends - table.starts, kind="stable").tolist():
        if name := names[row]:
            first = shortest.setdefault((table.name_ends.item(row), name), row)
            if first != row:
                yield first, row
    # The longer one may have been given no name, as "[[Bo Ek], 54, a baker]" often is.
    named = np.array(list(shortest.values()), dtype=np.int64)
    named = named[table.tokens.has(Cue.COMMA, table.ends[named])]
    name_at = np.full(len(table.tokens), -1)
    name_at[table.starts[named]] = named
    is_open = (name_at[table.starts] >= 0) & ~table.is_named & ~table.is_list
    for row in np.flatnonzero(is_open).tolist():
        inner = name_at.item(table.starts[row])
        if table.ends[inner] < table.ends[row] and table.labels[inner] == table.labels[row]:
            yield inner, row


def find_list_items(table: MentionTable) -> dict[int, int]:
    """The row of the list for that of each mention that opens or closes one."""
    lists = np.flatnonzero(table.is_list)
    opened, closed = np.full((2, len(table.tokens.words)), -1)
    opened[table.starts[lists]], closed[table.ends[lists]] = lists, lists
    found = np.maximum(opened[table.starts], closed[table.ends])
    items = np.flatnonzero((found >= 0) & ~table.is_list)
    return dict(zip(items.tolist(), found[items].tolist(), strict=True))


def find_pairs_meant(table: MentionTable) -> dict[int, int]:
    """For a "they" that opens a sentence, the list of names that opened the sentence before."""
    firsts: dict[int, int] = {}
    for row, sentence in enumerate(table.sentences.tolist()):
        firsts.setdefault(sentence, row)
    are_names = table.is_list & table.tokens.has_capital[table.starts]
    are_names &= table.tokens.has_capital[table.ends - 1]
    return {
        row: before
        for sentence, row in firsts.items()
        if table.agreements[row] == Agreement.THEY
        and (before := firsts.get(sentence - 1, row)) < row
        if are_names[before] and table.docs[before] == table.docs[row]
    }


def find_owners(table: MentionTable) -> dict[int, int]:
    """The row of "her" for that of "her husband", and of "Ann" for "Ann's cousin"."""
    tokens, ends = table.tokens, table.ends
    is_owner = tokens.has(Cue.POSSESSIVE, ends - 1) | tokens.has(Cue.POSSESSIVE, ends)
    rows = np.flatnonzero((is_owner | (table.kinds == PRONOUN)) & table.is_nested)
    owner_at = np.full(len(tokens.words), -1)
    owner_at[table.starts[rows]] = rows
    owners = owner_at[table.starts]
    owned = np.flatnonzero((owners >= 0) & (ends[owners] <= table.heads))
    return dict(zip(owned.tolist(), owners[owned].tolist(), strict=True))


def find_subjects(table: MentionTable) -> dict[int, list[int]]:
    """For "a judge" in "Ann is a judge", the rows of the mentions that end where "Ann" does.

    Not after a comma, as in "Ann, who met Bo, is a judge".
    """
    is_predicate = (table.junctions == Junction.COPULA) & ~table.is_named
    is_predicate &= ~table.tokens.has(Cue.COMMA, table.neighbours + 1)
    ending: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.isin(table.ends, table.neighbours[is_predicate] + 1)).tolist():
        ending.setdefault(table.ends.item(row), []).append(row)
    return {
        row: found
        for row in np.flatnonzero(is_predicate).tolist()
        if (found := ending.get(table.neighbours.item(row) + 1))
    }


def find_sayers(table: MentionTable) -> Iterator[tuple[int, int]]:
    """The rows of "he" and of "a doctor" in "a doctor said that he", where one person says it."""
    tokens = table.tokens
    is_personal = np.isin(table.agreements, (Agreement.HE, Agreement.SHE))
    rows = np.flatnonzero(is_personal & tokens.reads("he", "she")[table.starts])
    verbs = tokens.step_back(table.starts[rows])
    verbs = np.where(tokens.reads("that")[verbs], tokens.step_back(verbs), verbs)
    is_said = tokens.has(Cue.SPEECH_VERB, verbs)
    outermost = np.flatnonzero(~table.is_nested & ~table.is_list)
    ending = dict(zip(table.ends[outermost].tolist(), outermost.tolist(), strict=True))
    lasts = tokens.step_back(tokens.step_back(verbs[is_said]), Cue.COMMA | Cue.ADVERB)
    for row, last in zip(rows[is_said].tolist(), lasts.tolist(), strict=True):
        if (sayer := ending.get(last + 1)) is not None and table.labels[sayer] == "person":
            [head] = tokens.texts(table.heads[sayer : sayer + 1])
            if table.is_named[sayer] or not (is_plural(head) or head in _NEVER_HE_OR_SHE):
                yield row, sayer


def find_hearers(table: MentionTable) -> Iterator[tuple[int, int]]:
    """Outside quotations, each "you" with an "I" of its sentence, and "Dear Ann" with the next."""
    is_own = ~table.is_quoted & ~table.is_list
    writers = np.flatnonzero(is_own & (table.agreements == Agreement.FIRST_SINGULAR))
    if not len(writers):
        return
    by_sentence = dict(zip(table.sentences[writers].tolist(), writers.tolist(), strict=True))
    for row in np.flatnonzero(is_own & (table.agreements == Agreement.SECOND)).tolist():
        if (writer := by_sentence.get(table.sentences.item(row))) is not None:
            yield row, writer
    is_greeting = table.tokens.reads(*GREETINGS)
    is_greeted = (
        is_own & table.is_named & (is_greeting[table.starts] | is_greeting[table.starts - 1])
    )
    for row in np.flatnonzero(is_greeted).tolist():
        for writer in writers[np.searchsorted(writers, row) :][:1].tolist():
            if table.docs[writer] == table.docs[row] and writer - row < _GREETING_REACH:
                yield row, writer


def find_namesakes(table: MentionTable) -> Iterator[tuple[int, int]]:
    """The row of "another Bo Ek" or of "Bo Ek (no relation)", with that of an earlier Ek."""
    reads, starts, ends = table.tokens.reads, table.starts, table.name_ends
    one_word = reads("another") & ~np.roll(reads("one"), 1)
    two_words = reads("a") & np.roll(reads("different", "second"), -1)
    two_words |= reads("the") & np.roll(reads("other"), -1)
    # The words may open the mention, or stand just before it.
    is_marked = one_word[starts] | one_word[starts - 1] | two_words[starts] | two_words[starts - 2]
    is_marked |= reads("no")[ends + 1] & reads("relation", "relative")[ends + 2]
    latest: dict[tuple, int] = {}
    for row, name in enumerate(table.names if is_marked.any() else ()):
        if name and name.is_person:
            for key in ((table.docs[row], name.key), (table.docs[row], name.block)):
                earlier = latest.setdefault(key, row)
                # Another mention around the same words is no namesake.
                if ends[earlier] != ends[row]:
                    latest[key] = row
                    if is_marked[row]:
                        yield row, earlier


def find_shared_surnames(table: MentionTable) -> dict[int, str]:
    """For "Hugo" in "Hugo and Marta Selwyn", the surname that he may have too."""
    full = [row for row, name in enumerate(table.names) if name and name.is_person and name.is_full]
    followers = {
        table.neighbours.item(row) + 1: table.names[row]
        for row in full
        if table.junctions[row] == Junction.CONJUNCTION
    }
    return {
        row: other.words[-1]
        for row in np.flatnonzero(np.isin(table.ends, list(followers))).tolist()
        if (name := table.names[row]) and name.is_person and not (name.is_full or name.honorific)
        if (other := followers[table.ends.item(row)])
    }
