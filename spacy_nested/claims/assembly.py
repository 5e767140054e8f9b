"""The network's findings as each Doc's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from spacy_nested.annotations import STATUSES, TIMES, Claim
from spacy_nested.annotations.entities import identify_entities
from spacy_nested.claims.candidates import NOTHING, Units
from spacy_nested.claims.decoding import Floats, Found, choose_statuses, drop_repeats, rate, weigh
from spacy_nested.claims.guard import without_outside_body
from spacy_nested.claims.reading import Reading
from spacy_nested.english.honorifics import HONORIFICS

# A less likely claim is not worth making, nor may it displace another.
_LEAST_RIVAL = 0.02


class Batch:
    """Some Docs, with their units. `entities` numbers the mentions by their entity."""

    def __init__(self, docs: Sequence[Doc], mentions_key: str):
        self.readings = [Reading(doc, mentions_key) for doc in docs]
        self.units = Units(docs, [reading.mentions for reading in self.readings])
        spans = [span for reading in self.readings for span in reading.spans]
        keys = [key for each in self.readings for key in identify_entities(each.doc, each.spans)]
        sources = self.units.sources.tolist()
        self.spans = [spans[source] for source in sources]
        firsts: dict[object, int] = {}
        self.entities = np.array(
            [firsts.setdefault(keys[source] or row, row) for row, source in enumerate(sources)], int
        )

    def heed_guard(self, found: Found, labels: Sequence[str]) -> Found:
        """Where the guard would change "stated" or "present", their chances go to its choice."""
        statuses, times = found.statuses.copy(), found.times.copy()
        for row in range(len(statuses)):
            doc, claim = self._draft(found, row, labels)
            guarded = self.readings[doc].guard(claim)
            for chances, choice in (
                (statuses[row], STATUSES.index(guarded.status)),
                (times[row], TIMES.index(guarded.time)),
            ):
                plain, chances[0] = chances[0], 0
                chances[choice] += plain
        return found._replace(statuses=statuses, times=times)

    def assemble(
        self, found: Found, labels: Sequence[str], calibration: Sequence[float]
    ) -> Iterator[tuple[int, Claim, Floats]]:
        """Each claim, after the position of its Doc, and before the evidence that rated it."""
        statuses = choose_statuses(found)
        evidence = weigh(found, statuses)
        confidences = rate(evidence, calibration)
        rows = np.flatnonzero(confidences > _LEAST_RIVAL)
        rows = rows[np.argsort(-confidences[rows], kind="stable")]
        for row in drop_repeats(found, rows, self.units, self.entities, labels):
            doc, draft = self._draft(found, row, labels)
            # A form of address, such as "Madam", stands where a title would and says nothing.
            if (
                draft.value is not None
                and draft.value.text.lower() in HONORIFICS
                and not draft.object
            ):
                continue
            claim = replace(
                draft,
                status=STATUSES[statuses[row]],
                time=TIMES[found.times[row].argmax()],
                source=self._span(found.sources[row]) if statuses[row] else None,
                confidence=float(confidences[row]),
            )
            if kept := without_outside_body(claim):
                yield doc, self.readings[doc].guard(kept), evidence[row]

    def _draft(self, found: Found, row: int, labels: Sequence[str]) -> tuple[int, Claim]:
        """The row as a stated and present claim, after the position of its Doc."""
        words, subject = self.units.words, found.subjects[row]
        doc, (start, end), value = words.docs[self.units.heads[subject]], found.bounds[row], None
        if start != NOTHING:
            first, last = words.tokens[[start, end - 1]] - words.offsets[doc]
            value = self.readings[doc].doc[first : last + 1]
        relation, object_ = labels[found.relations[row]], self._span(found.objects[row])
        return doc, Claim(self.spans[subject], relation, object_, value)

    def read_words(self, start: int, end: int) -> list[str]:
        """In lower case, between two places of one Doc."""
        words = self.units.words
        doc = words.docs[start]
        lowers = self.readings[doc].lowers
        return [lowers[at] for at in (words.tokens[start:end] - words.offsets[doc]).tolist()]

    def _span(self, row: int) -> Span | None:
        return None if row == NOTHING else self.spans[row]
