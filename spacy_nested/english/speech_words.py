"""The English words that tie a quotation to its speaker."""

from spacy_nested.english.name_words import words
from spacy_nested.english.reference_words import SPEECH_VERBS

# The person after one of these is spoken to, as in "told Felix".
ADDRESSING_VERBS = words(
    """
    advised ask asked asking asks assured begged informed promised reminded tell telling tells told
    urged warned warns
    """
)
# These pin a description on their object, as in "called Felix a spy".
NAMING_VERBS = words(
    """
    brand branded branding brands call called calling calls declare declared declares declaring deem
    deemed deems dub dubbed dubs label labeled labeling labelled labelling labels
    """
)
ATTRIBUTING_VERBS = (
    SPEECH_VERBS
    | ADDRESSING_VERBS
    | words(
        """
        accused accusing acknowledged add adding admits admitted agreed alleged announced announces
        announcing answers argues arguing asserted calling calls cautioned characterized cited
        citing claiming claims commenting comments complained conceded concludes concluding
        condemned confessed confirmed continues continuing countered cries criticised criticized
        declares declaring denied denounced describe described describes describing echoed
        ejaculated elaborated emphasised emphasized enquired explaining expressed expressing
        faltered gasped groaned growled grumbled insisting insists interposed interrupted joked
        labeled labelled laughed maintained mused notes noting objected pleaded posted praised
        proclaimed protested pursued quipped quoted read reads recalled recalls reflected
        reiterated rejoined remarks replying report reported reporting reports responding responds
        resumed roared ruled screamed shouting shouts sighed snapped sobbed stammered state stressed
        suggesting suggests testified tweeting vowed warning went whispers wondered write writing
        yelled
        """
    )
)
GREETINGS = words("dear dearest hello hi")
AUXILIARIES = words("are did does had has have is was were will would")
PREPOSITIONS = words(
    """
    about against among at between by during for from in into of on onto over through to toward
    towards under upon with within without
    """
)
# Quoted words after one of these are a title or a term.
NAMING_WORDS = words(
    """
    album article as book called campaign dubbed entitled episode film hashtag movie name named
    nicknamed novel phrase series show single slogan song term titled track word
    """
)
