"""What holds of a claim whatever made it: quoted or qualified words are never `stated`."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Doc, Span

from spacy_nested.annotations import Claim, Quotation, get_name, get_quotations, has_quotations
from spacy_nested.annotations.relations import LASTING
from spacy_nested.english.modality import REPORTING_WORDS, Modality, is_sought, read_qualifiers
from spacy_nested.english.name_words import FUNCTION_WORDS
from spacy_nested.english.outsiders import is_outside_body
from spacy_nested.english.punctuation import SENTENCE_ENDS
from spacy_nested.english.quotation_marks import find_quoted
from spacy_nested.english.reference_words import POSTMODIFIER_OPENERS, common_label
from spacy_nested.english.speech_words import NAMING_VERBS

# A role's qualifiers stand before it: "alleged former Nordoil [chairman]".
_MOST_MODIFIERS = 8
_NAMING_REACH = 40
_ACCORDING_TO = ["according", "to"]


class Guard:
    def __init__(self, doc: Doc, mentions_key: str):
        quotations = get_quotations(doc) if has_quotations(doc) else [*_turns(doc, mentions_key)]
        quoted = (doc.char_span(*each, alignment_mode="expand") for each in find_quoted(doc.text))
        # For each token, the innermost quotation with a speaker, or else any that holds it.
        self._quotations: list[Quotation | None] = [None] * len(doc)
        every = [*(Quotation(content) for content in quoted if content), *quotations]
        for each in sorted(every, key=lambda each: (bool(each.speaker), -len(each.content))):
            self._quotations[each.content.start : each.content.end] = [each] * len(each.content)
        by_length = sorted(doc.spans.get(mentions_key, ()), key=len)
        self._longest_at = {span.start: span for span in by_length}

    def __call__(self, claim: Claim) -> Claim:
        found, source = _read_value(claim).join(_read_candidacy(claim)), claim.source
        if voucher := self._find_voucher(claim):
            found, source = found.join(Modality("reported")), source or voucher
        if _completes_naming(claim):
            found = found.join(Modality("reported"))
        if quotation := self._quotations[_focus(claim)]:
            found = found.join(Modality("reported"))
            # Somebody named inside the quotation may be the nearer source.
            if not (source and quotation.content.start <= source.start < quotation.content.end):
                source = quotation.speaker or source
        return claim if found == Modality() else replace(qualify(claim, found), source=source)

    def _find_voucher(self, claim: Claim) -> Span | None:
        """ "Police", in "Bo, a spy according to police, fled" or "Bo, a spy, police said, fled"."""
        if claim.value is None or claim.relation == "age" or claim.value.start < claim.subject.end:
            return None
        doc, end = claim.value.doc, max(span.end for span in (claim.value, claim.object) if span)

        def read(start: int, count: int) -> list[str]:
            return [token.lower_ for token in doc[start : start + count]]

        if read(end, 2) == _ACCORDING_TO:
            return self._longest_at.get(end + 2)
        if read(end, 1) != [","]:
            return None
        # A tag that ends the sentence is about its main clause, so a comma must follow.
        if read(end + 1, 2) == _ACCORDING_TO:
            voucher = self._longest_at.get(end + 3)
            return voucher if voucher and read(voucher.end, 1) == [","] else None
        voucher = self._longest_at.get(end + 1)
        if voucher is None or voucher.text.lower() in POSTMODIFIER_OPENERS:
            return None
        verb, comma, *_ = *read(voucher.end, 2), "", ""
        return voucher if verb in REPORTING_WORDS and comma == "," else None


def qualify(claim: Claim, found: Modality) -> Claim:
    """A claim that is already more than stated and present stays so."""
    status = found.status if claim.status == "stated" and found.status else claim.status
    can_change = claim.time == "present" and claim.relation not in LASTING
    time = found.time if can_change and found.time else claim.time
    is_same = (status, time) == (claim.status, claim.time)
    return claim if is_same else replace(claim, status=status, time=time)


def without_outside_body(claim: Claim) -> Claim | None:
    """A position keeps its role, and one that has no role has nothing left to claim."""
    body = claim.object if claim.relation == "position" else None
    if body is None or not is_outside_body(get_name(body) or body):
        return claim
    return replace(claim, object=None) if claim.value else None


def _completes_naming(claim: Claim) -> bool:
    """In "they called Bo, a nurse, a spy", the last phrase only looks like one more apposition."""
    said = claim.value or claim.object
    if said is None or claim.relation == "age" or said.start < claim.subject.end:
        return False
    n_commas = n_commas_after_subject = 0
    for token in reversed(said.doc[max(said.start - _NAMING_REACH, 0) : said.start]):
        if token.text in SENTENCE_ENDS:
            break
        if token.text == ",":
            n_commas += 1
            n_commas_after_subject += token.i > claim.subject.start
        elif token.lower_ in NAMING_VERBS and token.i < claim.subject.start:
            # The subject is the verb's object, or the phrase after that.
            return n_commas > 1 and n_commas - n_commas_after_subject < 2
    return False


def _focus(claim: Claim) -> int:
    """The token where the claim is made: about the head of its value, or else its object."""
    phrase = claim.value or claim.object or claim.subject
    stops = (token.i for token in phrase[1:] if token.lower_ in POSTMODIFIER_OPENERS)
    head = next(stops, phrase.end) - 1
    return head - 1 if head > phrase.start and phrase.doc[head].is_punct else head


def _read_value(claim: Claim) -> Modality:
    """A description holds its qualifiers. Those of a role or a kin word stand before it."""
    value, subject = claim.value, claim.subject
    if value is None or claim.relation == "age":
        return Modality()
    doc, start = value.doc, value.start
    floor = start if claim.relation == "description" else max(start - _MOST_MODIFIERS, 0)
    # A title opens its mention, so in "police accused Mayor Lee" the verb is none of its words.
    if subject.start <= start:
        floor = max(floor, subject.start if start < subject.end else subject.end)
    while start > floor and _is_modifier(doc[start - 1].lower_):
        start -= 1
    return read_qualifiers([token.lower_ for token in doc[start : value.end] if not token.is_space])


def _read_candidacy(claim: Claim) -> Modality:
    post = claim.value or claim.object
    if claim.relation != "position" or post is None:
        return Modality()
    before = [token.lower_ for token in post.doc[max(post.start - 4, 0) : post.start]]
    return Modality("possible" if is_sought(before) else None)


def _is_modifier(word: str) -> bool:
    return word in ("-", "then") or (word[0].isalnum() and word not in FUNCTION_WORDS)


def _turns(doc: Doc, mentions_key: str) -> Iterator[Quotation]:
    """Where no component has found quotations: the words after each line's "NAME:"."""
    labels = sorted(
        span
        for span in doc.spans.get(mentions_key, ())
        if span.end < len(doc) - 1 and doc[span.end].text == ":"
        if common_label(span.label_) == "person" and (not span.start or _ends_line(doc, span.start))
    )
    for label, end in zip(labels, [*(each.start for each in labels[1:]), len(doc)], strict=False):
        if label.end + 1 < end:
            yield Quotation(doc[label.end + 1 : end], label)


def _ends_line(doc: Doc, end: int) -> bool:
    return "\n" in doc[end - 1].text
