"""From chains of rows to each Doc's appositions, with ages, titles, kinds and labels."""

from collections.abc import Iterable
from itertools import compress

import numpy
from spacy.tokens import Span

from spacy_nested.annotations import Apposition, Bounds
from spacy_nested.appositions.acronyms import abbreviates
from spacy_nested.appositions.links import Chain
from spacy_nested.appositions.people import find_ages, find_titles
from spacy_nested.appositions.syntax.labels import Entity, Word
from spacy_nested.appositions.syntax.text import Text
from spacy_nested.english.specificity import Specificity


def assemble(text: Text, chains: list[Chain], *, titles: bool) -> list[list[Apposition]]:
    tokens = text.tokens
    kinds: dict[Bounds, str] = {}
    if titles:
        kinds |= add_titles(chains, find_titles(text))
    kinds |= add_ages(chains, find_ages(text))
    by_doc: list[list[Apposition]] = [[] for _ in tokens.docs]
    if not chains:
        return by_doc

    members = sorted({bounds for chain in chains for bounds in (chain.head, *chain.attrs)})
    starts, ends = numpy.array(members).T
    labels = text.find_labels(starts, ends)
    label_of = dict(zip(members, labels.tolist(), strict=True))
    is_name = text.heads.rank(starts, ends) == Specificity.NAME
    entities = text.to_entities(labels)
    dates = set(compress(members, entities == Entity.TIME))
    is_measure = numpy.isin(entities, (Entity.TIME, Entity.QUANTITY))
    is_measure |= tokens.word[tokens.next_word[starts]] == Word.NUMBER
    is_measure |= tokens.word[text.heads.find(starts, ends)] == Word.NUMBER
    traits = dict(zip(members, zip(is_name, is_measure, strict=True), strict=True))

    def find_kind(head: Bounds, attr: Bounds) -> str:
        (head_is_name, head_is_measure), (attr_is_name, attr_is_measure) = (
            traits[head],
            traits[attr],
        )
        words = tokens.words(*head), tokens.words(*attr)
        if abbreviates(*words) or abbreviates(*words[::-1]):
            return "alias"
        # A longer phrase that starts with a number can describe a name: "19-year-old student".
        describes_name = head_is_name and not head_is_measure and attr[1] - attr[0] > 3
        if attr in dates or (attr_is_measure and not describes_name):
            return "other"
        return "alias" if attr_is_name and head_is_name else "description"

    def to_span(bounds: Bounds) -> Span:
        return tokens.span(*bounds, label_of[bounds])

    for chain in sorted(chains, key=lambda chain: chain.head):
        attrs = sorted(chain.attrs)
        head = to_span(chain.head)
        by_doc[tokens.doc_number(chain.head[0])].append(
            Apposition(
                head,
                map(to_span, attrs),
                [kinds.get(attr) or find_kind(chain.head, attr) for attr in attrs],
                head.label_,
                chain.confidence,
            )
        )
    return by_doc


def add_titles(chains: list[Chain], titles: Iterable[tuple[Bounds, Bounds]]) -> dict[Bounds, str]:
    """Splits each title from its name, unless an apposition already links the two."""
    attr_ends = {attr[1] for chain in chains for attr in chain.attrs}
    by_head_end = {chain.head[1]: chain for chain in chains}
    kinds = {}
    for name, title in titles:
        if title[1] in attr_ends or name[1] in attr_ends:
            continue
        if (chain := by_head_end.get(name[1])) is None:
            chains.append(chain := Chain(name, []))
        chain.head = name
        chain.attrs.append(title)
        kinds[title] = "title"
    return kinds


def add_ages(chains: list[Chain], ages: Iterable[tuple[Bounds, Bounds]]) -> dict[Bounds, str]:
    """An age joins the apposition of the phrase before it, or else makes one."""
    by_end = {attr[1]: chain for chain in chains for attr in chain.attrs}
    by_end |= {chain.head[1]: chain for chain in chains}
    kinds = {}
    for person, age in ages:
        if (chain := by_end.get(person[1])) is None:
            chains.append(chain := Chain(person, []))
        chain.attrs.append(age)
        kinds[age] = "age"
    return kinds
