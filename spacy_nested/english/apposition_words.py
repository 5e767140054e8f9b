"""The English words that stand between apposed phrases, or at their edges."""

from spacy_nested.english.name_words import ARTICLES, CONJUNCTIONS, FUNCTION_WORDS, words

# With a capital, these are neither title nor name.
HONORIFICS = frozenset(
    word + stop for word in words("dame dr lady lord miss mr mrs ms mx sir") for stop in ("", ".")
)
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
SENTENCE_ENDS = words(". ! ? … ...")
