"""Keeping, dropping and renaming labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TypeVar

from spacy.tokens import Doc

from spacy_nested.annotations import (
    Mention,
    get_appositions,
    get_mentions,
    has_appositions,
    set_appositions,
    set_mentions,
)
from spacy_nested.formats.standoff import Standoff, StandoffMention
from spacy_nested.formats.tally import Tally, quote

AnyMention = TypeVar("AnyMention", Mention, StandoffMention)


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


@dataclass(slots=True)
class LabelEdits:
    """Each label may be a pattern such as `*_PER`. `keep` and `drop` take old or new names."""

    keep: Sequence[str]
    drop: Sequence[str]
    rename: Mapping[str, str]
    tally: Tally
    seen: set[str] = field(default_factory=set)

    def on_standoff(self, standoff: Standoff) -> None:
        if standoff.mentions is not None:
            standoff.mentions = self._edit(standoff.mentions)
        if standoff.appositions is not None:
            standoff.appositions = [
                replace(a, label=self._new(a.label)) for a in standoff.appositions
            ]

    def on_doc(self, doc: Doc, key: str) -> None:
        mentions = get_mentions(doc, key)
        if (kept := self._usable(doc, self._edit(mentions))) != mentions:
            if empty := len(doc.spans[key]) - len(mentions):
                self.tally.skip("spans", "empty, or no longer on whole tokens", key, empty)
            if ids := [span.id_ for span in doc.spans[key] if span.id and span.id_ != key]:
                self.tally.skip("span ids", "lost in editing mentions", quote(ids[0]), len(ids))
            set_mentions(doc, key, kept)
        if self.rename and has_appositions(doc):
            found = get_appositions(doc)
            set_appositions(doc, [replace(one, label_=self._new(one.label_)) for one in found])

    def unmatched(self) -> list[str]:
        """The patterns that fit no label, which are probably typing mistakes."""
        patterns = dict.fromkeys((*self.keep, *self.drop, *self.rename))
        return [p for p in patterns if not any(_matches(label, p) for label in self.seen)]

    def _usable(self, doc: Doc, mentions: list[Mention]) -> list[Mention]:
        """A Doc skips the checks of a record, and spaCy lets a span group hold anything."""
        kept: dict[tuple[int, int, str], Mention] = {}
        for mention in mentions:
            text = doc[mention.start : mention.end].text
            if not text.strip():
                self.tally.skip("mentions", "blank", quote(text))
            elif not mention.label.strip():
                self.tally.skip("mentions", "no label", quote(text))
            elif kept.setdefault(mention[:3], mention) is not mention:
                self.tally.skip("mentions", "same span and label as another", quote(text))
        return list(kept.values())

    def _new(self, label: str) -> str:
        if not label or label in self.rename:
            return self.rename.get(label, label)
        return next((new for old, new in self.rename.items() if _matches(label, old)), label)

    def _edit(self, mentions: Iterable[AnyMention]) -> list[AnyMention]:
        kept = []
        for mention in mentions:
            names = old, new = mention.label, self._new(mention.label)
            self.seen.update(names)
            unwanted = self.keep and not matches_any(names, self.keep)
            if unwanted or matches_any(names, self.drop) or (old and not new):
                self.tally.skip("mentions", "the label was dropped", quote(old))
                continue
            if new != old:
                self.tally.adjust(
                    "mentions", "the label was renamed", f"{quote(old)} to {quote(new)}"
                )
            kept.append(mention._replace(label=new))
        return kept


def matches_any(names: Iterable[str], patterns: Sequence[str]) -> bool:
    return any(_matches(name, pattern) for name in names for pattern in patterns)
