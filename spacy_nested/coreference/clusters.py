"""Entities while they are being built, and the guards that keep two of them apart."""

from collections import Counter
from collections.abc import Iterator

from spacy_nested.coreference.evidence.cues import Agreement
from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.english.name_matching import Name, NameMatch, match_names

_GENDERS = {Agreement.MALE: 1, Agreement.HE: 1, Agreement.FEMALE: -1, Agreement.SHE: -1}
# One stray pronoun against another keeps nothing apart. An honorific, or a second pronoun, does.
_FIRM_GENDER = 2
_MAX_NAMES = 12


class Cluster:
    """Rows of a `MentionTable`. `gender` is positive for a man and negative for a woman."""

    __slots__ = ("gender", "named_labels", "names", "rows")

    def __init__(self, row: int, gender: int, name: Name | None, label: str):
        self.rows = [row]
        self.gender = gender
        self.names = {name: 1} if name else None
        self.named_labels = frozenset([label] if name else [])

    def compare(self, other: "Cluster", *, as_aliases: bool = False) -> NameMatch:
        """`as_aliases` says that the text gives one as another name of the other."""
        if self.gender * other.gender <= -_FIRM_GENDER:
            return NameMatch.CONFLICT
        if not (self.names and other.names):
            return NameMatch.RELATED
        if {"place", "organization"} <= self.named_labels | other.named_labels:
            return NameMatch.CONFLICT
        if other.names.keys() <= self.names.keys() or self.names.keys() <= other.names.keys():
            return NameMatch.RELATED
        are_people = "person" in self.named_labels and "person" in other.named_labels
        matches = {
            (own, theirs): match_names(own, theirs, are_people=are_people)
            for own in self.names
            for theirs in other.names
        }
        if any(
            match == NameMatch.CONFLICT and not (as_aliases and own.words[-1] != theirs.words[-1])
            for (own, theirs), match in matches.items()
        ):
            return NameMatch.CONFLICT
        # By usual names, or "Miss Reed" would relate "Ann" to "Jane Reed".
        own, theirs = (Counter(side.names).most_common(1)[0][0] for side in (self, other))
        worse = min(
            max(matches[own, name] for name in other.names),
            max(matches[name, theirs] for name in self.names),
        )
        return max(worse, NameMatch.UNRELATED)


class Clustering:
    """`cluster_of` has each row's cluster. At first every mention is alone."""

    def __init__(self, table: MentionTable):
        genders = [
            _GENDERS.get(agreement, 0) * (_FIRM_GENDER if has_honorific else 1)
            for agreement, has_honorific in zip(
                table.agreements.tolist(), table.has_honorific.tolist(), strict=True
            )
        ]
        self.cluster_of = list(map(Cluster, range(len(table)), genders, table.names, table.labels))

    def __iter__(self) -> Iterator[Cluster]:
        return iter(dict.fromkeys(self.cluster_of))

    def join(self, first: Cluster, second: Cluster) -> Cluster:
        """Returns the one that now holds both."""
        if first is second:
            return first
        if len(first.rows) < len(second.rows):
            first, second = second, first
        for row in second.rows:
            self.cluster_of[row] = first
        first.rows += second.rows
        first.gender += second.gender
        if second.names:
            first.named_labels |= second.named_labels
            first.names = names = first.names or {}
            for name, count in second.names.items():
                if name in names or len(names) < _MAX_NAMES:
                    names[name] = names.get(name, 0) + count
        return first
