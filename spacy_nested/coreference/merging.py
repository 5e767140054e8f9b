"""Joining entities by their names, at any distance."""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np
from spacy.tokens import Doc

from spacy_nested.annotations import Entity, Mention, get_entities, get_mentions, set_entities
from spacy_nested.coreference.clusters import Cluster, Clustering
from spacy_nested.coreference.evidence.cues import Agreement
from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.english.name_matching import NameMatch

# A name under this share of an entity's names may be a stray link, and joins nothing.
_MIN_SHARE = 0.2
# A shared name goes to the entity that uses it this many times as often as any other, or to none.
_DOMINANCE = 3
_MAX_NAMESAKES = 8
_MIN_NARRATOR_MENTIONS = 3
_NARRATOR = "narrator"


def merge_entities(doc: Doc, mentions_key: str = "sc") -> None:
    """Join the entities of a Doc whose pieces were resolved apart, as `join_docs` leaves them.

    Entities join if they share a name, if one has only the given name or surname of exactly one
    other, or if both are the narrator's "I". The component's guards apply.
    """
    entities = get_entities(doc)
    if not entities:
        return
    known = {mention[:3]: mention for mention in get_mentions(doc, mentions_key)}
    places = [
        (span.start, span.end, span.label_) for entity in entities for span in entity.mentions
    ]
    table = MentionTable([doc], [[known.get(place) or Mention(*place) for place in places]])
    sizes = [len(entity.mentions) for entity in entities]
    owners = np.repeat(np.arange(len(entities)), sizes)[table.sources].tolist()
    clustering = Clustering(table)
    any_row: dict[int, int] = {}
    for row, owner in enumerate(owners):
        clustering.join(
            *(clustering.cluster_of[at] for at in (any_row.setdefault(owner, row), row))
        )
    link_names(clustering, table, across_pieces=True)
    groups = (sorted({owners[row] for row in cluster.rows}) for cluster in clustering)
    set_entities(doc, [_unite([entities[owner] for owner in group]) for group in groups])


def _unite(entities: list[Entity]) -> Entity:
    mentions = [span for entity in entities for span in entity.mentions]
    descriptions = [span for entity in entities for span in entity.descriptions]
    confidence = None
    if all(entity.confidence is not None for entity in entities):
        total = sum((entity.confidence or 0) * len(entity.mentions) for entity in entities)
        confidence = total / len(mentions)
    return Entity(mentions, sorted(descriptions, key=lambda span: span.start), confidence)


def link_names(clustering: Clustering, table: MentionTable, *, across_pieces: bool = False) -> None:
    """Joins clusters that share a name, with its label and honorific."""
    uses: dict[Hashable, list[int]] = defaultdict(list)
    named = np.flatnonzero(table.is_named).tolist()
    keys = {row: table.name_key(row) for row in named}
    # Full names go first, so that they are there to tell namesakes apart.
    for row in sorted(named, key=lambda row: -len(keys[row].words)):
        uses[keys[row]].append(row)
    if across_pieces:
        for key, rows in list(uses.items()):
            if key.label == "person" and len(key.words) > 1 and not key.honorific:
                for word in (key.words[0], key.words[-1]):
                    if (short := key._replace(words=(word,))) in uses:
                        uses[short].append(rows[0])
        is_narrator = (table.agreements == Agreement.FIRST_SINGULAR) & ~table.is_quoted
        uses[_NARRATOR] = np.flatnonzero(is_narrator).tolist()
    for key, rows in uses.items():
        counts = Counter(clustering.cluster_of[row] for row in rows) if len(rows) > 1 else Counter()
        if len(counts) > 1:
            _join_holders(clustering, {c: n for c, n in counts.items() if _holds(c, key, n)})


def _holds(cluster: Cluster, key: Hashable, count: int) -> bool:
    if key == _NARRATOR:
        return count >= max(_MIN_NARRATOR_MENTIONS, _MIN_SHARE * len(cluster.rows))
    names = cluster.names or {}
    usual = max(names, key=names.__getitem__)
    return count >= _MIN_SHARE * sum(names.values()) or not set(usual.words).isdisjoint(key.words)


def _join_holders(clustering: Clustering, counts: dict[Cluster, int]) -> None:
    """`counts` says how often each cluster uses one name."""

    def rank(cluster: Cluster) -> tuple[bool, int]:
        return any(len(name.words) > 1 for name in cluster.names or ()), counts[cluster]

    namesakes: dict[Cluster, int] = {}
    undecided: dict[Cluster, int] = {}
    for cluster in sorted(counts, key=rank, reverse=True):
        fits = [other for other in namesakes if other.compare(cluster) != NameMatch.CONFLICT]
        fits.sort(key=namesakes.__getitem__, reverse=True)
        group = namesakes
        if len(fits) > 1 and namesakes[fits[0]] < _DOMINANCE * namesakes[fits[1]]:
            group = undecided
            fits = [other for other in undecided if other.compare(cluster) != NameMatch.CONFLICT]
        if fits:
            count = group.pop(fits[0]) + counts[cluster]
            group[clustering.join(fits[0], cluster)] = count
        elif len(group) < _MAX_NAMESAKES:
            group[cluster] = counts[cluster]
