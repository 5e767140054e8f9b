"""Appositions, copulas and a few verbs, turned into claims."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Doc

from spacy_nested.annotations import Apposition, Claim, get_appositions, get_claims, has_claims
from spacy_nested.claims.guard import without_outside_body
from spacy_nested.claims.links import link_confidence, with_links
from spacy_nested.claims.reading import Reading
from spacy_nested.claims.rules.clauses import Clauses
from spacy_nested.claims.rules.phrases import read_age_of, read_phrase
from spacy_nested.claims.rules.text import Phrase, Text
from spacy_nested.english.honorifics import HONORIFICS
from spacy_nested.english.name_words import POSSESSIVES
from spacy_nested.english.reference_words import common_label
from spacy_nested.english.relation_words import is_person_noun

# About how often a rule is right, given that the mentions and appositions are.
_RULE_CONFIDENCE = 0.85
# Below this, a claim is more likely about somebody else.
_LEAST_LINK = 0.5


def read_claims(doc: Doc, mentions_key: str = "sc") -> list[Claim]:
    """The Doc's own claims if it has been annotated for them, and otherwise the rules'."""
    return get_claims(doc) if has_claims(doc) else find_claims(doc, mentions_key)


def find_claims(doc: Doc, mentions_key: str = "sc") -> list[Claim]:
    """What the rules find, in the order of the subjects. The Doc stays as it is."""
    claims = propose_claims(Reading(doc, mentions_key))
    likely = (c for c in claims if link_confidence(c) >= _LEAST_LINK)
    return sorted(map(with_links, likely), key=_order)


def propose_claims(reading: Reading) -> list[Claim]:
    """Each with its own confidence, whatever its links."""
    text = Text(reading)
    claims: list[Claim] = []
    described: dict[int, Phrase] = {}
    for apposition in get_appositions(reading.doc):
        head = _as_phrase(text, apposition)
        claims += _read_apposition(text, head, apposition)
        ends = (text.bounds(attr)[1] for attr in apposition.attrs if attr.start > head.span.start)
        described |= {end: head for end in ends if end > (head.name or head)[1]}
    titled = {claim.value.end for claim in claims if claim.value}
    by_rule = [*Clauses(text, described), *_read_names(text), *_read_titles(text, titled)]
    claims = _merge([*claims, *(replace(each, confidence=_RULE_CONFIDENCE) for each in by_rule)])
    return [reading.guard(claim) for claim in filter(None, map(without_outside_body, claims))]


def _as_phrase(text: Text, apposition: Apposition) -> Phrase:
    """Its HEAD need not be a mention, in a pipeline that finds appositions from a parse."""
    head = apposition.head
    start, end = text.bounds(head)
    label = common_label(head.label_ or apposition.label_)
    return text.find(head) or Phrase(start, end, end - 1, None, label, None, head)


def _read_apposition(text: Text, head: Phrase, apposition: Apposition) -> Iterator[Claim]:
    sure = 1.0 if apposition.confidence is None else apposition.confidence
    for attr, kind, role in zip(apposition.attrs, apposition.kinds, apposition.roles, strict=True):
        if kind == "age":
            yield Claim(head.span, "age", value=attr, confidence=sure)
        elif kind in ("description", "title") and attr.text.strip():
            yield Claim(head.span, "description", value=attr, confidence=sure)
            bounds = text.bounds(attr), text.bounds(role) if role else None
            for claim in read_phrase(text, head, *bounds):
                yield replace(claim, confidence=sure * _RULE_CONFIDENCE)


def _read_names(text: Text) -> Iterator[Claim]:
    """The words around a name, as in "Ann Lee of Nordoil" and "52-year-old Ann Lee"."""
    for person in text.phrases:
        if person.label != "person" or not person.name:
            continue
        start, end = person.name
        if person.start < start:
            yield from read_age_of(text, person, (person.start, start))
        bodies = text.starting[end + 1][:1] if text.word(end) == "of" else []
        if text.word(start - 1) in POSSESSIVES:
            bodies = [*text.ending[start], *text.ending[start - 1]][:1]
        for body in bodies:
            if body.label == "organization" and body.name:
                yield Claim(person.span, "position", body.span)


def _read_titles(text: Text, taken: set[int]) -> Iterator[Claim]:
    """The titles that no apposition gives, where `taken` has the end of each that one does."""
    for person in text.phrases:
        if person.label == "person" and person.name and person.start < person.name[0]:
            title = text.span(person.start, person.name[0])
            noun = title[-1].lower_
            if title.end not in taken and is_person_noun(noun) and noun not in HONORIFICS:
                yield Claim(person.span, "description", value=title)
                yield from read_phrase(text, person, (person.start, person.name[0]))


def _merge(claims: list[Claim]) -> list[Claim]:
    """Without repeats. In "Chairman Ann Lee of Nordoil", the title takes the body."""
    bodies = {
        claim.subject: claim
        for claim in claims
        if claim.relation == "position" and claim.object and not claim.value
        if claim.object.start <= claim.subject.end + 1 and claim.object.end >= claim.subject.start
        if (claim.status, claim.time) == ("stated", "present")
    }
    merged: dict[Claim, Claim] = {}
    joined = set()
    for claim in claims:
        bare = bodies.get(claim.subject)
        is_title = claim.relation == "position" and claim.value and not claim.object
        if bare and is_title and _is_before(claim, bare):
            claim = replace(claim, object=bare.object)
            joined.add(bare)
        merged.setdefault(replace(claim, confidence=None), claim)
    return [claim for claim in merged.values() if claim not in joined]


def _is_before(title: Claim, bare: Claim) -> bool:
    return bool(title.value and bare.object and title.value.end < bare.object.start)


def _order(claim: Claim) -> tuple[int, int]:
    return claim.subject.start, (claim.object or claim.value or claim.subject).start
