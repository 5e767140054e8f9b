"""Whether a text is clearly in another language than English."""

import re
from functools import cache
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS

from spacy_nested.english.name_words import PARTICLES
from spacy_nested.english.punctuation import SENTENCE_ENDS

_SAMPLE_CHARS = 1500
_ADDRESS = re.compile(r"(?<!\S)(?:\S*(?:://|www\.)|\S*@|#)\S+")
_ITEM_END = re.compile(r"[,;\t\n、，；،]")
# Inside a name, a full stop ends an initial.
_NEVER_IN_A_NAME = SENTENCE_ENDS - {"."}
_LONGEST_NAME_CHARS, _LONGEST_NAME_WORDS = 45, 6
# A Japanese sentence ends in hiragana, as few names do.
_STOP_AFTER_A_NAME = re.compile(r"(?<![\u3040-\u309f])[.。]\Z")
_NUMBERED_LINE = re.compile(r"^ *(?:[0-9]{1,4}[.)、]|[-*•]) ?[^\x00-\x7f].{0,60}$", re.MULTILINE)
# The end of a sentence, in a script without capitals. A full stop after one or two letters may end
# a title. Thai and Lao have no such mark, so their words for "and" and "that" stand in for it.
_SIGN_OF_A_SENTENCE = re.compile(
    r"[。！？।؟۔።။។]|[^\x00-\x7f]{3}[\"')]?[.!?]|[^\x00-\x7f][.!?]\s*\Z|และ|ว่า|ที่|ແລະ|ວ່າ"
)
_PHRASE_END = re.compile(r"[,;:.!?()|/\t\n、，；：。！？（）・·،।]")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED_RUN = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
_CHARS_PER_UNSPACED_WORD = 2
_LONGEST_UNSPACED_NAME = 5
# Less those that are among the commonest words of some other language.
_ENGLISH_WORDS = STOP_WORDS - {
    *("a", "i", "in", "on", "an", "as", "at", "no", "me", "so", "do", "am", "or", "to", "he"),
    *("is", "was", "we", "also", "per", "via", "for", "her", "by", "my", "be", "ca", "re", "over"),
    *("has", "had", "us", "after", "under", "can", "all", "will", "of", "come", "most", "ten"),
}
# In English prose these are about a quarter of the words that are not names.
_MIN_ENGLISH_SHARE = 0.06
# Of all the words. So many spare most texts the closer look.
_PLAINLY_ENGLISH_SHARE = 0.12
_MIN_WORDS = 5
# How many times likelier than English a language must be.
_MIN_ODDS = 1000


def find_other_language(text: str) -> str | None:
    """The code of the text's language, or None if it may be English.

    Names say nothing of the language around them, so only the other words are judged. A text that
    is partly English counts as English.
    """
    samples = _sample(text)
    plain = " ".join(samples).split()
    if (
        sum(map(_ENGLISH_WORDS.__contains__, plain))
        >= _PLAINLY_ENGLISH_SHARE * len(plain)
        > _MIN_WORDS
    ):
        return None
    samples = [sample for sample in samples if not _is_list(sample)]
    phrases = [phrase for sample in samples for phrase in _find_running_text(sample)]
    words = [word for phrase in phrases for word in phrase]
    english = sum(word.strip("\"'“”‘’") in _ENGLISH_WORDS for word in words)
    if len(set(words)) < _MIN_WORDS or english >= _MIN_ENGLISH_SHARE * len(words):
        return None
    ranking = _load_identifier().rank(" ".join(words))
    language, chance = ranking[0]
    return language if chance > _MIN_ODDS * dict(ranking)["en"] else None


def _sample(text: str) -> list[str]:
    """The start, the middle and the end."""
    if len(text) <= 3 * _SAMPLE_CHARS:
        return [text]
    starts = (0, len(text) // 2, len(text) - _SAMPLE_CHARS)
    return [text[start : start + _SAMPLE_CHARS] for start in starts]


def _is_list(text: str) -> bool:
    """Whether it is nearly all items that could be names, and not sentences."""
    # Chinese lists have a comma of their own, so this one joins clauses.
    if "，" not in text:
        text = _STOP_AFTER_A_NAME.sub("", text.rstrip())
    items = [item for item in map(str.strip, _ITEM_END.split(text)) if item]
    return len(items) > 2 and sum(map(_could_be_name, items)) >= 0.8 * len(items)


def _could_be_name(item: str) -> bool:
    if item.endswith(".") or any(mark in item for mark in _NEVER_IN_A_NAME):
        return False
    is_short = len(item) <= _LONGEST_NAME_CHARS and len(item.split()) <= _LONGEST_NAME_WORDS
    # Many languages capitalise only the first word of an organisation's long name.
    return is_short or (item[0].isupper() and ". " not in item)


def _find_running_text(text: str) -> list[list[str]]:
    """The words that are not names, of each phrase that is too long to be an item in a list."""
    text = _NUMBERED_LINE.sub("", _ADDRESS.sub(" ", text))
    has_sentences = bool(_SIGN_OF_A_SENTENCE.search(text))
    found = []
    for phrase in _PHRASE_END.split(text):
        words = [word for word in _split_words(phrase) if _is_common_word(word)]
        count = sum(word not in PARTICLES for word in words)
        # A script without capitals does not show which words are names, so only sentences count.
        is_cased = any(word != word.title() for word in words)
        if (is_cased and count >= 2) or (has_sentences and count >= 5):
            found.append(words)
    return found


def _split_words(phrase: str) -> list[str]:
    def space_out(run: re.Match[str]) -> str:
        if len(run[0]) <= _LONGEST_UNSPACED_NAME:
            return " "
        starts = range(0, len(run[0]), _CHARS_PER_UNSPACED_WORD)
        return "".join(f" {run[0][at : at + _CHARS_PER_UNSPACED_WORD]} " for at in starts)

    return _UNSPACED_RUN.sub(space_out, phrase).split()


def _is_common_word(word: str) -> bool:
    return word == word.lower() and any(map(str.isalpha, word)) and not any(map(str.isdigit, word))


@cache
def _load_identifier() -> Any:
    """This takes a second or two, which English prose never costs."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
