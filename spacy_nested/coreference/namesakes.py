"""Joining clusters by their names, at any distance, and telling when a name is shared."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from spacy_nested.coreference.clusters import Cluster, Clustering, Form
from spacy_nested.english.name_matching import NameMatch, match_honorifics, match_names

# A writer who uses a short name this many times as often as its full forms means one bearer.
_HABITUAL = 10
# A shared name goes to the entity that uses it this many times as often as any other, or to none.
_DOMINANCE = 3
_MAX_NAMESAKES = 8
_MAX_FORMS_SEARCHED = 64

FullerForms = dict[Form, list[Form]]


def find_fuller_forms(forms: Iterable[Form]) -> FullerForms:
    """For each form, those of its document and label that say more: "Ann Reed" for "Reed"."""
    by_word: dict[tuple[int, str, str], list[Form]] = defaultdict(list)
    fuller: FullerForms = {form: [] for form in forms}
    for form in fuller:
        for word in set(form.name.words):
            by_word[form.doc, form.label, word].append(form)
    for form, found in fuller.items():
        rarest = min((by_word[form.doc, form.label, word] for word in form.name.words), key=len)
        found += (other for other in rarest[:_MAX_FORMS_SEARCHED] if _says_more(other, form))
    return fuller


def _says_more(form: Form, than: Form) -> bool:
    sizes = [(len(each.name.words), bool(each.honorific)) for each in (form, than)]
    return sizes[0] > sizes[1] and _agree(form, than)


def _agree(first: Form, second: Form) -> bool:
    match = match_names(first.name, second.name, are_people=first.label == "person")
    return match == NameMatch.RELATED and match_honorifics(first.honorific, second.honorific)


def link_equal_names(clustering: Clustering, fuller: FullerForms) -> list[Form]:
    """Joins all uses of each form that has one bearer. Returns the others, which are shared."""
    shared = []
    for form, rows in clustering.uses.items():
        rivals = fuller[form][:_MAX_NAMESAKES]
        is_habitual = len(rows) >= _HABITUAL * sum(len(clustering.uses[each]) for each in rivals)
        if not (is_habitual or all(_agree(*pair) for pair in combinations(rivals, 2))):
            shared.append(form)
        elif len(rows) > 1:
            clusters = dict.fromkeys(clustering.cluster_of[row] for row in rows)
            _join_all(clustering, (cluster for cluster in clusters if _holds(cluster, form)))
    return shared


def _join_all(clustering: Clustering, clusters: Iterable[Cluster]) -> None:
    """Into one cluster, or into a man's and a woman's."""
    joined: list[Cluster] = []
    for cluster in clusters:
        fits = (at for at, each in enumerate(joined) if not each.has_other_gender(cluster))
        if (fit := next(fits, None)) is None:
            joined.append(cluster)
        else:
            joined[fit] = clustering.join(joined[fit], cluster)


def _holds(cluster: Cluster, form: Form) -> bool:
    """Whether the form is the cluster's own, and not a stray link."""
    usual = cluster.usual or form
    is_common = _DOMINANCE * cluster.forms.get(form, 0) >= cluster.forms.get(usual, 0)
    return is_common or not set(usual.name.words).isdisjoint(form.name.words)


def link_shared_names(clustering: Clustering, forms: Iterable[Form]) -> None:
    """Joins the clusters that use each of these forms, as far as they can be told apart."""
    for form in sorted(forms, key=lambda form: -len(form.name.words)):
        counts = Counter(clustering.cluster_of[row] for row in clustering.uses[form])
        if len(counts) > 1:
            _join_holders(clustering, {c: n for c, n in counts.items() if _holds(c, form)})


def _join_holders(clustering: Clustering, counts: dict[Cluster, int]) -> None:
    """`counts` says how often each cluster uses one name."""

    def rank(cluster: Cluster) -> tuple[int, int]:
        return len(cluster.fullest.words), counts[cluster]

    namesakes: dict[Cluster, int] = {}
    undecided: dict[Cluster, int] = {}
    for cluster in sorted(counts, key=rank, reverse=True):
        fits = [other for other in namesakes if other.compare(cluster) == NameMatch.RELATED]
        fits.sort(key=namesakes.__getitem__, reverse=True)
        group = namesakes
        if len(fits) > 1 and namesakes[fits[0]] < _DOMINANCE * namesakes[fits[1]]:
            group = undecided
            fits = [other for other in undecided if other.compare(cluster) == NameMatch.RELATED]
        if fits:
            count = group.pop(fits[0]) + counts[cluster]
            group[clustering.join(fits[0], cluster)] = count
        elif len(group) < _MAX_NAMESAKES:
            group[cluster] = counts[cluster]


def link_short_names(clustering: Clustering, fuller: FullerForms) -> None:
    """A person known by part of a name joins the only one whose name has that part and fits."""
    for form, forms in fuller.items():
        if form.label != "person" or not forms:
            continue
        own = clustering.cluster_of[clustering.uses[form][0]]
        bearers = {clustering.cluster_of[clustering.uses[each][0]] for each in forms}
        fits = [each for each in bearers if each.compare(own) != NameMatch.CONFLICT]
        if len(fits) == 1 and _holds(own, form):
            clustering.join(own, fits[0])
