"""Whose "Interior Ministry" a document means."""

from collections import Counter

from spacy.tokens import Doc, Span

from spacy_nested.english.name_lists import countries, demonyms
from spacy_nested.english.name_words import POSSESSIVES
from spacy_nested.english.proper_names import parse_name
from spacy_nested.english.reference_words import common_label
from spacy_nested.index.blocks import name_country
from spacy_nested.index.chains import NamedChain
from spacy_nested.index.phrases import Sentences

# A country is the document's own if it has this share of all mentions of countries.
MAIN_SHARE = 0.6
# One that is first named after these, and after the body itself, opens another story.
_LEAD_SENTENCES = 3
_MAX_DEMONYM_TOKENS = 2


class Owners:
    """The countries that a document names, by noun or adjective, and its other places."""

    def __init__(self, doc: Doc, chains: list[NamedChain], sentences: Sentences):
        self._doc, self._sentences = doc, sentences
        self._starting: dict[int, str] = {}
        self._ending: dict[int, str] = {}
        self._by_sentence: dict[int, set[str]] = {}
        self._first_sentences: dict[str, int] = {}
        self._countries, self._places = Counter[str](), Counter[str]()
        for chain in chains:
            for text, span in filter(None, chain.names):
                name = parse_name(text, "place")
                if name.is_country and common_label(chain.label) != "person":
                    self._add(span, name_country(name.words), is_country=True)
                elif common_label(chain.label) == "place":
                    self._add(span, chain.name, is_country=False)
        words = sentences.words
        for end in (at for at, word in enumerate(words, 1) if word[0].isupper()):
            for start in range(max(end - _MAX_DEMONYM_TOKENS, 0), end):
                key = tuple(word.lower().replace(".", "") for word in words[start:end])
                if end not in self._ending and (
                    country := demonyms().get(key) or countries().get(key)
                ):
                    self._add(doc[start:end], name_country(country), is_country=True)

    def find(self, chain: NamedChain) -> str:
        """The place beside the name, the country of its sentence, or else the document's own."""
        names = [name.span for name in chain.names if name]
        for span in names:
            before = span.start - (span.start > 0 and self._doc[span.start - 1].text in POSSESSIVES)
            after = [token.lower_ for token in self._doc[span.end : span.end + 2]]
            behind = span.end + 1 + (after[1:] == ["the"]) if after[:1] == ["of"] else -1
            if owner := self._ending.get(before) or self._starting.get(behind):
                return owner
        sentence = self._sentences.find(names[0].start)
        near = self._by_sentence.get(sentence, set())
        counts = self._countries or self._places
        main = [
            name for name, count in counts.most_common(1) if count >= MAIN_SHARE * counts.total()
        ]
        if main and self._first_sentences[main[0]] > max(sentence, _LEAD_SENTENCES - 1):
            main = []
        # A ministry may speak of another country, so its sentence alone does not overrule the rest.
        if main:
            return main[0] if not near or main[0] in near else ""
        return min(near) if len(near) == 1 else ""

    def _add(self, span: Span, owner: str, *, is_country: bool) -> None:
        self._starting[span.start] = self._ending[span.end] = owner
        (self._countries if is_country else self._places)[owner] += 1
        sentence = self._sentences.find(span.start)
        self._first_sentences[owner] = min(sentence, self._first_sentences.get(owner, sentence))
        if is_country:
            self._by_sentence.setdefault(sentence, set()).add(owner)
