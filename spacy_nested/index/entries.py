"""The index of a whole input, in memory that grows with its entities and not its documents."""

import json
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from spacy_nested.english.name_words import ARTICLES
from spacy_nested.index.joining import IndexKey, JoinedName, NameJoiner
from spacy_nested.index.summaries import DocumentSummary, EntitySummary

MAX_DOC_IDS = 100
MAX_PHRASES = 20
# Rare phrases are forgotten once there are this many, so counts are exact up to here.
MAX_COUNTED_PHRASES = 10 * MAX_PHRASES


def fold_phrase(phrase: str) -> str:
    """Equal for "The Minister" and "minister"."""
    words = phrase.casefold().replace("’", "'").split()
    return " ".join(words[1:] if len(words) > 1 and words[0] in ARTICLES else words)


def distinct(phrases: Iterable[str]) -> list[str]:
    """The first spelling of each phrase."""
    first: dict[str, str] = {}
    for phrase in phrases:
        first.setdefault(fold_phrase(phrase), phrase)
    return list(first.values())


def other_names(name: str, names: Iterable[str]) -> list[str]:
    """Less the name itself, and the words of it that a headline has in capitals."""
    own = fold_phrase(name)
    shouted = set(name.upper().split()).difference(name.split())
    return [each for each in names if fold_phrase(each) != own and each not in shouted]


@dataclass(slots=True)
class IndexEntry:
    """`phrases` has a count of the values of each list in `EntitySummary`, such as "ages"."""

    name: str
    label: str
    mentions: int = 0
    documents: int = 0
    doc_ids: list[str] = field(default_factory=list)
    phrases: dict[str, Counter[str]] = field(default_factory=dict)
    weighted_confidence: float = 0.0
    confident_mentions: int = 0

    def add(self, doc_id: str, entities: list[EntitySummary]) -> None:
        """All that one document says about this entity."""
        self.documents += 1
        if len(self.doc_ids) < MAX_DOC_IDS:
            self.doc_ids.append(doc_id)
        for entity in entities:
            self.mentions += entity.mentions
            if entity.confidence is not None:
                self.weighted_confidence += entity.confidence * entity.mentions
                self.confident_mentions += entity.mentions
            self._count("aliases", other_names(self.name, (entity.name, *entity.aliases)))
            for name in ("descriptions", "roles", "organizations", "ages"):
                self._count(name, getattr(entity, name))

    def _count(self, name: str, phrases: list[str]) -> None:
        if not phrases:
            return
        counts = self.phrases.setdefault(name, Counter())
        counts.update(distinct(phrases))
        if len(counts) > MAX_COUNTED_PHRASES:
            self.phrases[name] = Counter(dict(counts.most_common(MAX_COUNTED_PHRASES // 2)))

    def summarize(self) -> EntitySummary:
        """Lists have the commonest values first. The confidence is the mean over mentions."""
        lists = (
            self._commonest(name)
            for name in ("aliases", "descriptions", "roles", "organizations", "ages")
        )
        weight = self.confident_mentions
        confidence = round(self.weighted_confidence / weight, 3) if weight else None
        return EntitySummary._make((self.name, self.label, *lists, self.mentions, confidence))

    def _commonest(self, name: str) -> list[str]:
        spellings = self.phrases.get(name, Counter()).most_common()
        totals: Counter[str] = Counter()
        for phrase, count in spellings:
            totals[fold_phrase(phrase)] += count
        phrases = distinct(phrase for phrase, _ in spellings)
        return sorted(phrases, key=lambda phrase: -totals[fold_phrase(phrase)])[:MAX_PHRASES]


def build_index(
    documents: Iterable[tuple[str, DocumentSummary]], person_labels: Collection[str] = ()
) -> list[IndexEntry]:
    """The entities of documents that come with their ids, the most mentioned first."""
    joiner = NameJoiner(person_labels)
    entries: dict[JoinedName, IndexEntry] = {}
    # The last document may define an abbreviation that the first one uses, so it takes two passes.
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for doc_id, document in documents:
            print(json.dumps([doc_id, joiner.add(document), document.entities]), file=spool)
        spool.seek(0)
        for doc_id, keys, entities in map(json.loads, spool):
            same: dict[JoinedName, list[EntitySummary]] = {}
            for key, entity in zip(keys, entities, strict=True):
                same.setdefault(joiner.resolve(IndexKey(*key)), []).append(EntitySummary(*entity))
            for joined, summaries in same.items():
                if joined not in entries:
                    entries[joined] = IndexEntry(joined.name, joined.label)
                for summary in summaries:
                    summary.organizations[:] = map(joiner.spell_out, summary.organizations)
                entries[joined].add(doc_id, summaries)
    return sorted(entries.values(), key=lambda entry: -entry.mentions)
