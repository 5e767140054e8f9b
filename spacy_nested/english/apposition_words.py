"""The English words that stand between apposed phrases, or at their edges."""

from spacy_nested.english.name_words import ARTICLES, CONJUNCTIONS, FUNCTION_WORDS, words

# After a comma or a bracket, these may open the second phrase or only lead up to it.
LINKING_ADVERBS = words(
    """
    also commonly currently especially formerly later literally locally notably now officially once
    or originally particularly previously simply specifically still then usually
    """
)
RELATIVES = words("when where which who whom whose")
POSSESSIVE_DETERMINERS = words("her his its my our their your")
# A noun phrase's head comes before any of these, and they neither open a phrase nor end a title.
PHRASE_BOUNDARIES = (
    RELATIVES
    | CONJUNCTIONS
    | words(
        """
        about according after against along although among are around as at because been before
        behind between by could despite during for from had has have if in including into is near of
        on over said saying says since such than through to under until was were while will with
        within without would
        """
    )
)
NEVER_IN_NAMES = FUNCTION_WORDS | PHRASE_BOUNDARIES | ARTICLES | words("he it however")
# In a sentence with one of these, a bare number after a name is more likely a score or a count.
TALLY_NOUNS = words(
    "assists balls birdies caps goals innings medals points rebounds runs scorer scorers seats "
    "strokes tally votes wickets yards"
)
TALLY_VERBS = words("carded polled score scored scores scoring")


PAST_MODIFIERS = words("ex ex- former retired")
# With one of these, somebody does not hold a post in full.
LESSENING_MODIFIERS = words("acting assistant caretaker deputy honorary interim shadow trainee")


def is_plural(noun: str) -> bool:
    """Judged by the spelling of a word for people or bodies, which "boss" and "actress" defy."""
    regular = noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    return regular or noun.lower().endswith(("men", "children", "people"))
