"""Placing each mention, in the order of the text, in one of a bounded set of entities."""

from collections.abc import Iterable, Sequence
from math import log, tanh
from typing import NamedTuple

import numpy as np

from spacy_nested.coreference.clusters import FIRM_GENDER, GENDERS, Cluster, Clustering
from spacy_nested.coreference.decisions import Option, Weights, sort_mentions, weigh
from spacy_nested.coreference.evidence.table import PRONOUN, Junction, MentionTable
from spacy_nested.coreference.late_links import join_aliases, join_by_doubts
from spacy_nested.coreference.namesakes import (
    DOMINANCE,
    Kinship,
    NameIndex,
    join_by_names,
)
from spacy_nested.coreference.phrases import (
    find_hearers,
    find_list_items,
    find_namesakes,
    find_owners,
    find_pairs_meant,
    find_shared_surnames,
    find_subjects,
    find_twins,
)
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.coreference.speech.parties import Speech, reconsider, settle
from spacy_nested.english.proper_names import Name, NameMatch
from spacy_nested.english.tokens import Cue

# Two entities whose names have nothing in common need this much, whatever the threshold.
UNRELATED_NAMES_THRESHOLD = 0.85
_NEGLIGIBLE, _HOPELESS = 0.005, 0.05
# Added to the network's probabilities, since it sees only some of an entity's mentions.
_FLOOR = 0.01
# "He" and "she" lack an antecedent less often than the network says when none of them fits.
_NO_ANTECEDENT = 0.1
_APPOSITION = 0.97
# Of what the network leaves for "none", this share goes to a list that "they" directly follows.
_PAIR_MEANT = 0.8


class Attribute(NamedTuple):
    """The ATTR of an apposition. `row` is its mention, if it is one of the HEAD's entity."""

    head: int
    row: int | None
    kind: str
    age: tuple[int, int] | None = None


class Choice(NamedTuple):
    """A record for calibration. The first option is a new entity, and `members` has the others'."""

    row: int
    options: list[Option]
    members: list[list[int]]


class Linker:
    """Constraints come first, and rule entities out. `decisions` chooses among the rest.

    An apposition, and the "I" and "you" of a quotation, are tied to their mention beforehand and
    go where it goes.
    """

    def __init__(self, table: MentionTable, ranking: Ranking, weights: Weights, threshold: float):
        self.table, self.threshold, self.weights = table, threshold, weights.choice.tolist()
        self.clustering = Clustering(table)
        self.sorts = sort_mentions(table, np.array([bool(name) for name in self.clustering.names]))
        self.antecedents = _read_antecedents(table, ranking)
        for row, pair in find_pairs_meant(table).items():
            given = self.antecedents.setdefault(row, [])
            given.append((pair, _PAIR_MEANT * max(1 - sum(each for _, each in given), _FLOOR)))
        self.surnames = find_shared_surnames(table)
        for row in self.surnames:
            self.clustering.read_as_given_name(row)
        self.tied: set[int] = set()
        self.choices: list[Choice] | None = None
        is_indefinite = table.tokens.has(Cue.INDEFINITE, table.starts)
        self.subjects = {
            row: own for row, own in find_subjects(table).items() if is_indefinite[row]
        }
        self.lists = find_list_items(table)
        self.owners = find_owners(table)
        for row, other in (*self.owners.items(), *find_namesakes(table)):
            self.clustering.keep_apart([row], other)
        _guess_genders(self.clustering, table, ranking)

    def link(self, attributes: Iterable[Attribute], speeches: Sequence[Speech]) -> Clustering:
        """`speeches` are in the order of the text, and get their speakers and addressees."""
        clustering, starts = self.clustering, self.table.starts.tolist()
        twins = [Attribute(*rows, "alias") for rows in find_twins(self.table, clustering.names)]
        for attribute in (*twins, *attributes):
            self._tie(attribute)
        spoken = {row for speech in speeches for row in speech.first}
        for hearer, writer in find_hearers(self.table):
            if writer not in spoken:
                clustering.keep_apart([hearer], writer)
        waiting = list(reversed(speeches))
        for rows in self.table.rows_by_doc():
            index = NameIndex(clustering, self.surnames)
            # An owner goes before what it owns, which then keeps out of its entity.
            for row in sorted(rows, key=lambda at: (self.owners.get(at, at), at in self.owners)):
                while waiting and waiting[-1].start <= starts[row]:
                    self.tied.update(settle(waiting.pop(), clustering, self.threshold))
                name = clustering.names[row]
                if row not in self.tied and (name or row in self.antecedents):
                    self._place(row, index)
                if name:
                    index.add(row, name)
            join_by_names(clustering, rows)
        while waiting:
            settle(waiting.pop(), clustering, self.threshold)
        join_by_doubts(clustering, self.antecedents, self.threshold)
        join_aliases(clustering, self.table)
        for speech in speeches:
            reconsider(speech, clustering, self.threshold)
        return clustering

    def _tie(self, attribute: Attribute) -> None:
        head, row, kind, age = attribute
        clustering = self.clustering
        clustering.cluster_of[head].age = clustering.cluster_of[head].age or age
        if row is None or row in self.tied:
            return
        first, second = clustering.cluster_of[head], clustering.cluster_of[row]
        if first is not second and not first.excludes(second, as_aliases=kind == "alias"):
            clustering.join(row, first, _APPOSITION)
            # A name has the best say on where both belong, and else the first of them.
            is_head_leading = clustering.names[head] or (head < row and not clustering.names[row])
            self.tied.add(row if is_head_leading or head in self.tied else head)

    def _place(self, row: int, index: NameIndex) -> None:
        clustering = self.clustering
        own, name = clustering.cluster_of[row], clustering.names[row]
        votes, paths, none = self._count_votes(row)
        found = (
            votes | {each: 0.0 for each in index.find(name) if each not in votes} if name else votes
        )
        allowed = [each for each in found if each is not own and not own.excludes(each)]
        bearers = index.find_bearers(name, own.label, allowed, votes) if name else {}
        allowed = [each for each in allowed if found[each] or each in bearers]
        if row in self.subjects:
            allowed = [
                each
                for each in allowed
                if any(clustering.cluster_of[at] is each for at in self.subjects[row])
            ]
        if not allowed:
            return
        options = [Option(log(none + _FLOOR), 1)]
        for each in allowed:
            option = Option(
                log(found[each] + _FLOOR),
                0,
                log(len(each.rows)),
                bool(each.name),
                each.label != own.label,
                tanh(own.likely_gender * each.likely_gender / 2),
            )
            options.append(
                _add_names(option, name, each, bearers) if name and each.name else option
            )
        if self.choices is not None:
            self.choices.append(Choice(row, options, [list(each.rows) for each in allowed]))
        chances = weigh(options, self.weights[self.sorts[row]])[1:]
        chance, best = max(zip(chances, allowed, strict=True), key=lambda pair: pair[0])
        if chance < self.threshold or (name and not self._is_clear(own, best, chance, bearers)):
            return
        path = 1.0 if best in bearers else paths[best] / votes[best]
        clustering.join(row, best, chance, path)

    def _count_votes(self, row: int) -> tuple[dict[Cluster, float], dict[Cluster, float], float]:
        """Each entity's probability, the same weighted by its mentions' paths, and that of none.

        What goes to a mention that is tied to this one passes on to that mention's antecedents.
        """
        cluster_of, all_paths = self.clustering.cluster_of, self.clustering.paths
        own, pairs = cluster_of[row], list(self.antecedents.get(row, ()))
        votes: dict[Cluster, float] = {}
        paths: dict[Cluster, float] = {}
        for earlier, chance in self.antecedents.get(row, ()):
            if cluster_of[earlier] is own:
                pairs += [(at, chance * each) for at, each in self.antecedents.get(earlier, ())]
        for earlier, chance in pairs:
            # "They" cannot be the "Ruth" of "Ruth and Caleb", so it is the pair.
            if own.is_several and cluster_of[earlier].is_one:
                earlier = self.lists.get(earlier, earlier)
            if (cluster := cluster_of[earlier]) is not own:
                votes[cluster] = votes.get(cluster, 0.0) + chance
                paths[cluster] = paths.get(cluster, 0.0) + chance * all_paths[earlier]
        return votes, paths, max(1 - sum(votes.values()), 0.0)

    def _is_clear(
        self, own: Cluster, best: Cluster, chance: float, bearers: dict[Cluster, Kinship]
    ) -> bool:
        """A name goes to nobody, rather than to somebody else or to the wrong one of a family."""
        if not best.name:
            return True
        if best not in bearers:
            is_taken = any(
                kinship.uses or each.label == "person" for each, kinship in bearers.items()
            )
            return chance >= UNRELATED_NAMES_THRESHOLD and not is_taken
        if own.label != "person" or (own.name and own.name.is_full):
            return True
        sentences = self.table.sentences
        return not any(
            sentences[rival.last] == sentences[best.last]
            and bearers[best].uses <= bearers[rival].uses
            and len(best.rows) < DOMINANCE * len(rival.rows)
            and own.gender * (best.likely_gender - rival.likely_gender) < 1
            for rival in bearers
            if rival is not best
        )


def _add_names(
    option: Option, name: Name, cluster: Cluster, bearers: dict[Cluster, Kinship]
) -> Option:
    if cluster not in bearers or cluster.name is None:
        return option._replace(has_unrelated_name=1)
    kinship, other, is_shared = bearers[cluster], cluster.name, len(bearers) > 1
    is_mixed = name.is_person != other.is_person and not kinship.is_short_form
    option = option._replace(is_person_and_thing=is_mixed)
    # A bare surname is no better a match for having been left bare before.
    is_same = kinship.match == NameMatch.SAME and (name.is_full or not is_shared)
    are_full = name.is_person and other.is_person and name.is_full and other.is_full
    if is_same or (are_full and not is_shared):
        return option._replace(has_same_name=1)
    if not is_shared:
        return option._replace(is_only_bearer=kinship.is_short_form, has_used_name=kinship.uses > 0)
    return option._replace(
        is_one_of_bearers=1,
        is_latest_bearer=cluster.last == max(each.last for each in bearers),
        share_of_uses=kinship.uses / (sum(each.uses for each in bearers.values()) + 0.1),
    )


def _read_antecedents(table: MentionTable, ranking: Ranking) -> dict[int, list[tuple[int, float]]]:
    """Each mention's likely antecedents with their probabilities, if it has any."""
    # What someone is said not to be is no mention of them, and seldom of anyone else.
    is_denied = (table.junctions == Junction.DENIED_COPULA) & (table.kinds != PRONOUN)
    # Most mentions start an entity, and weighing their options would take much of the time.
    is_hopeless = (ranking.probabilities.sum(1) < _HOPELESS) & ~table.is_named
    is_likely = (ranking.probabilities > _NEGLIGIBLE) & ~(is_denied | is_hopeless)[:, None]
    rows, probabilities = (
        ranking.rows[is_likely].tolist(),
        ranking.probabilities[is_likely].tolist(),
    )
    pairs, counts = list(zip(rows, probabilities, strict=True)), is_likely.sum(1)
    anaphors = np.flatnonzero(counts)
    ends = np.cumsum(counts)[anaphors]
    bounds = np.stack([anaphors, ends - counts[anaphors], ends], 1).tolist()
    return {anaphor: pairs[start:end] for anaphor, start, end in bounds}


def _guess_genders(clustering: Clustering, table: MentionTable, ranking: Ranking) -> None:
    """From every "he" and "she" that may follow a name, so that an early error fixes nothing.

    One that has nobody else to mean says more than one that has, as "him" does after a man and a
    woman.
    """
    signs = GENDERS[table.agreements] * (table.kinds == PRONOUN)
    pronouns = np.flatnonzero(signs)
    rows, chances = ranking.rows[pronouns].clip(0), ranking.probabilities[pronouns]
    known = np.array([cluster.gender for cluster in clustering.cluster_of])
    none = _NO_ANTECEDENT * (1 - chances.sum(1, keepdims=True)).clip(0) + _FLOOR
    chances = chances * (known[rows] * signs[pronouns, None] >= 0)
    shares = chances / (chances.sum(1, keepdims=True) + none)
    is_male = signs[pronouns, None] > 0
    columns = shares * is_male, shares * ~is_male, -np.log1p(-shares) * signs[pronouns, None]
    own_totals = np.stack([np.bincount(rows.ravel(), c.ravel(), len(table)) for c in columns], 1)
    named = [row for row, name in enumerate(clustering.names) if name and name.is_person]
    docs, numbers = table.docs.tolist(), dict[tuple, int]()
    groups = [numbers.setdefault((docs[row], clustering.names[row]), len(numbers)) for row in named]
    totals = np.zeros((len(numbers), 3))
    np.add.at(totals, groups, own_totals[named])
    male, female, evidence = totals[groups].T
    guesses = evidence.clip(-female, male).clip(-FIRM_GENDER, FIRM_GENDER)
    for row, guess in zip(named, guesses.tolist(), strict=True):
        cluster = clustering.cluster_of[row]
        if not (cluster.name and cluster.name.gender):
            cluster.gender += guess
        if ranking.pronouns is not None:
            cluster.leaning = float(ranking.pronouns[row, 0] - ranking.pronouns[row, 1])
