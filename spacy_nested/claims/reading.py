"""What the network's decoding and the rules both read of one Doc, each worked out once."""

from functools import cached_property

from spacy.attrs import LOWER
from spacy.tokens import Doc

from spacy_nested.annotations import get_mentions
from spacy_nested.annotations.mentions import get_mention_spans
from spacy_nested.claims.guard import Guard


class Reading:
    """`spans` has the group's own Span for each of `mentions`, also after retokenizing."""

    def __init__(self, doc: Doc, mentions_key: str):
        self.doc, self.mentions_key = doc, mentions_key
        self.mentions = get_mentions(doc, mentions_key)
        self.spans = get_mention_spans(doc, mentions_key, self.mentions)

    @cached_property
    def lowers(self) -> list[str]:
        """Each token in lower case."""
        hashes, strings = self.doc.to_array(LOWER).tolist(), self.doc.vocab.strings
        return list(map({each: strings[each] for each in set(hashes)}.__getitem__, hashes))

    @cached_property
    def guard(self) -> Guard:
        return Guard(self.doc, self.mentions_key)
