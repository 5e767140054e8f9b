"""From an annotated Doc to the record that the index stores."""

from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate

from spacy.tokens import Doc, Span

from spacy_nested.annotations import (
    Bounds,
    Claim,
    Quotation,
    get_link_confidence,
    get_name,
    get_quotations,
)
from spacy_nested.claims.rules import read_claims
from spacy_nested.coreference.decisions import SURE
from spacy_nested.english.apposition_words import POSSESSIVE_DETERMINERS
from spacy_nested.english.modality import is_qualified
from spacy_nested.english.spelling import spell_name
from spacy_nested.index.appearances import AppearanceReader
from spacy_nested.index.chains import NamedChain, find_chains
from spacy_nested.index.phrases import Sentences, one_line, short_wording, whole_role
from spacy_nested.index.records import (
    ClaimRecord,
    DocumentRecord,
    QuotationRecord,
    Source,
    pack_doc,
)
from spacy_nested.index.storage import digest

# What is said of a mention, or by it, reaches its entity only over a link at least this sure.
MIN_LINK = 0.5
# A cell shows no confidence, so it takes only claims that are more likely right than wrong.
MIN_FACT = 0.5


def make_record(
    doc: Doc,
    source: Source,
    spans_key: str = "sc",
    person_labels: Collection[str] = (),
    *,
    keep_doc: bool = True,
) -> DocumentRecord:
    """Without `keep_doc` the record serves for tables, but cannot give the Doc back."""
    chains = [chain for chain in find_chains(doc, spans_key) if chain.name]
    sentences, quotations = Sentences(doc), get_quotations(doc)
    reader = _ArgumentReader(str(source.id), chains, sentences, quotations)
    claims = {claim.id: claim for claim in map(reader.read_claim, read_claims(doc, spans_key))}
    about: list[list[ClaimRecord]] = [[] for _ in chains]
    for claim in claims.values():
        if claim.subject_appearance is not None:
            about[claim.subject_appearance].append(claim)
    appearances = AppearanceReader(doc, source, chains, sentences, person_labels)
    return DocumentRecord(
        source,
        spans_key,
        list(map(appearances.read, chains, about)),
        list(claims.values()),
        list(map(reader.read_quotation, quotations)),
        pack_doc(doc) if keep_doc else b"",
    )


def locate_claim(claim: Claim) -> list[tuple[int, int]]:
    """The characters of its subject, and of its value and object if it has them."""
    spans = (claim.subject, claim.value, claim.object)
    return [(span.start_char, span.end_char) for span in spans if span is not None]


def _word_value(claim: Claim) -> str | None:
    if claim.value is None:
        return None
    return whole_role(claim.value) if claim.relation == "position" else one_line(claim.value.text)


def _is_linked(link: float | None, floor: float, name: str, entity_name: str | None) -> bool:
    """An entity's own name needs no link."""
    return link is None or link >= floor or name == entity_name


class _ArgumentReader:
    """Finds the named entity behind each span of a claim or a quotation."""

    def __init__(
        self,
        doc_id: str,
        chains: list[NamedChain],
        sentences: Sentences,
        quotations: list[Quotation],
    ):
        self._doc_id, self._chains, self._sentences = doc_id, chains, sentences
        self._quotation_starts = [each.content.start for each in quotations]
        self._quoted_up_to = list(accumulate((each.content.end for each in quotations), max))
        self._chain_at: dict[Bounds, int] = {}
        sure = [
            (number, mention, name)
            for number, chain in enumerate(chains)
            for mention, name, link in zip(
                chain.entity.mentions, chain.names, chain.entity.link_confidences, strict=True
            )
            if _is_linked(link, MIN_LINK, name.text if name else "", chain.name)
        ]
        for number, span, _ in sure:
            self._chain_at.setdefault((span.start, span.end), number)
        for number, _, name in sure:
            if name:
                self._chain_at.setdefault((name.span.start, name.span.end), number)

    def read_claim(self, claim: Claim) -> ClaimRecord:
        spans = [span for span in (claim.subject, claim.value, claim.object) if span is not None]
        quote = self._sentences.quote(min(s.start for s in spans), max(s.end for s in spans))
        bounds = locate_claim(claim)
        wording = (span.text for span in spans)
        return ClaimRecord(
            "c" + digest(self._doc_id, claim.relation, bounds, *wording),
            *self._name(claim.subject),  # type: ignore[arg-type]
            claim.relation,
            *self._name(claim.object),
            _word_value(claim),
            claim.status,
            claim.time,
            *self._name(claim.source),
            # As a Doc stores it, so that claims by rule are the same before and after saving.
            claim.confidence and round(claim.confidence, 4),
            self._is_fact(claim),
            min(start for start, _ in bounds),
            max(end for _, end in bounds),
            quote.start,
            quote.end,
            quote.text,
            bounds,
        )

    def read_quotation(self, quotation: Quotation) -> QuotationRecord:
        content = quotation.content
        return QuotationRecord(
            *self._name(quotation.speaker),
            one_line(content.text),
            quotation.confidence,
            content.start_char,
            content.end_char,
        )

    def _name(self, span: Span | None) -> tuple[str | None, int | None]:
        """Its entity's name and position, or else its own words."""
        if span is None:
            return None, None
        if (number := self._chain_at.get((span.start, span.end))) is not None:
            return self._chains[number].name, number
        return short_wording(span), None

    def _is_surely_linked(self, subject: Span) -> bool:
        name = spell_name((get_name(subject) or subject).text)
        return _is_linked(get_link_confidence(subject), SURE, name, self._name(subject)[0])

    def _is_fact(self, claim: Claim) -> bool:
        if claim.confidence is not None and claim.confidence < MIN_FACT:
            return False
        if not self._is_surely_linked(claim.subject):
            return False
        phrase = claim.value if claim.relation == "description" else None
        # Away from its sentence, nobody can tell whose friend "his friend" is.
        if phrase and phrase[0].lower_ in POSSESSIVE_DETERMINERS:
            return False
        # A corpus that gives no status annotates only what its texts assert.
        if claim.status in ("stated", None):
            return True
        if not phrase or claim.source is not None:
            return False
        before = bisect_right(self._quotation_starts, phrase.start)
        is_quoted = before > 0 and self._quoted_up_to[before - 1] > phrase.start
        return not is_quoted and is_qualified([token.lower_ for token in phrase])
