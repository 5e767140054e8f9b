"""Whether a clause with a copula states a fact, from its words alone."""

from collections.abc import Sequence
from itertools import takewhile

from spacy_nested.english.name_words import POSSESSIVES, words
from spacy_nested.english.reference_words import (
    COPULA_PARTICIPLES,
    COPULAS,
    NEGATIONS,
    NEUTER,
    SENTENCE_ENDS,
)

_CONDITIONS = words("if unless whether")
_DOUBTS = words(
    """
    allegation allegations allege alleged allegedly alleges assume assuming denial denied denies
    deny denying dispute disputed doubt doubted doubts false falsely hope hoped hopes imagine
    imagined maybe perhaps possibly pretend pretended probably refuted rejected rumor rumors rumour
    rumours suppose supposing untrue wish wished wishes wrongly
    """
)
_MODALS = words("can could may might must shall should will would 'd ’d 'll ’ll to")
_MODAL_REACH = 3
_EMPTY_SUBJECTS = words("there here")
_CONTRACTING = words("he she that who") | NEUTER


def is_stated(before: Sequence[str], phrase: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the phrase after a copula is said to hold: not denied, asked or conditional.

    All three are words in lower case. `before` has the copula at or near its end.
    """
    clause = list(takewhile(lambda word: word not in SENTENCE_ENDS, reversed(before)))
    rest = list(takewhile(lambda word: word not in SENTENCE_ENDS, after))
    verb = next(
        (at for at, word in enumerate(clause) if word in COPULAS | COPULA_PARTICIPLES), None
    )
    if verb is None or verb + 1 == len(clause) or clause[verb + 1] in _EMPTY_SUBJECTS:
        return False
    is_possessive = clause[verb] in POSSESSIVES and not (
        clause[verb + 1] in _CONTRACTING or phrase[0] in ("a", "an", "the")
    )
    is_modal = clause[verb] in COPULA_PARTICIPLES and not _MODALS.isdisjoint(
        clause[verb : verb + 1 + _MODAL_REACH]
    )
    return not (
        is_possessive
        or is_modal
        or phrase[0] in NEGATIONS
        or "?" in "".join(after[len(rest) : len(rest) + 1])
        or not (NEGATIONS | _CONDITIONS | _DOUBTS).isdisjoint(clause)
        or not _CONDITIONS.isdisjoint(rest)
        # "Had she been a judge, ..."
        or clause[-1] in ("had", "were")
    )
