"""From drafts to each Doc's appositions, with kinds and labels."""

from functools import cache
from itertools import compress

import numpy
from spacy.tokens import Span

from spacy_nested.annotations import Apposition, Bounds, get_name
from spacy_nested.annotations.groups import Row, rows_under, to_span
from spacy_nested.appositions.drafts import Draft
from spacy_nested.appositions.syntax.analysis import Analysis
from spacy_nested.appositions.syntax.labels import EntityType, WordClass
from spacy_nested.appositions.syntax.tokens import RowRange
from spacy_nested.english.acronyms import match_letters
from spacy_nested.english.outsiders import is_outside_body
from spacy_nested.english.specificity import Specificity


def assemble(analysis: Analysis, drafts: list[Draft]) -> list[list[Apposition]]:
    tokens = analysis.tokens
    by_doc: list[list[Apposition]] = [[] for _ in tokens.docs]
    if not drafts:
        return by_doc

    members = sorted({bounds for draft in drafts for bounds in (draft.head, *draft.attrs)})
    starts, ends = numpy.array(members).T
    labels = analysis.find_labels(starts, ends)
    label_of = dict(zip(members, labels.tolist(), strict=True))
    is_name = analysis.heads.rank(starts, ends) == Specificity.NAME
    entities = analysis.to_entities(labels)
    dates = set(compress(members, entities == EntityType.TIME))
    is_measure = numpy.isin(entities, (EntityType.TIME, EntityType.QUANTITY))
    is_measure |= tokens.word[tokens.next_word[starts]] == WordClass.NUMBER
    is_measure |= tokens.word[analysis.heads.find(starts, ends)] == WordClass.NUMBER
    traits = dict(zip(members, zip(is_name, is_measure, strict=True), strict=True))

    def find_kind(head: RowRange, attr: RowRange) -> str:
        (head_is_name, head_is_measure), (attr_is_name, attr_is_measure) = (
            traits[head],
            traits[attr],
        )
        words = tokens.words(*head), tokens.words(*attr)
        if any(_is_acronym(*pair) for pair in (words, words[::-1])):
            return "alias"
        # A longer phrase that starts with a number can describe a name: "19-year-old student".
        describes_name = head_is_name and not head_is_measure and attr[1] - attr[0] > 3
        if attr in dates or (attr_is_measure and not describes_name):
            return "other"
        return "alias" if attr_is_name and head_is_name else "description"

    @cache
    def mentions_of(doc_number: int) -> dict[Bounds, Row]:
        stored = rows_under(tokens.docs[doc_number], analysis.mentions_key)
        return {(row.start_char, row.end_char): row for row in stored}

    def to_body(rows: RowRange) -> Span | None:
        span = tokens.span(*rows)
        row = mentions_of(tokens.doc_number(rows[0])).get((span.start_char, span.end_char))
        body = (row and to_span(span.doc, row)) or span
        return None if is_outside_body(get_name(body) or body) else body

    for draft in sorted(drafts, key=lambda draft: draft.head):
        attrs = sorted(draft.attrs)
        head, *spans = (
            tokens.span(*rows, draft.labels.get(rows) or label_of[rows])
            for rows in (draft.head, *attrs)
        )
        by_doc[tokens.doc_number(draft.head[0])].append(
            Apposition(
                head,
                spans,
                [draft.kinds.get(attr) or find_kind(draft.head, attr) for attr in attrs],
                head.label_,
                draft.confidence,
                [rows and tokens.span(*rows) for rows in map(draft.roles.get, attrs)],
                [rows and to_body(rows) for rows in map(draft.organizations.get, attrs)],
            )
        )
    return by_doc


def _is_acronym(short: list[str], long: list[str]) -> bool:
    return sum(map(str.isupper, "".join(short))) > 1 and bool(match_letters(short, long))
