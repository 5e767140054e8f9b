"""Gold appositions on the predicted tokens, and what a corpus annotates."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested.annotations import Bounds, get_appositions

# Besides its pairs, a corpus may mark titles, ages, the kinds of ATTRs, and roles with their
# organizations. It may also say which phrase is the HEAD, where others leave that to a rule.
ASPECTS = ("titles", "ages", "kinds", "roles", "heads")


def align(example: Example, gold: Span) -> Bounds | None:
    """The span's token bounds in the predicted Doc, if its tokens can express them."""
    span = example.predicted.char_span(gold.start_char, gold.end_char)
    return None if span is None else (span.start, span.end)


def count_misaligned(examples: Iterable[Example]) -> tuple[int, int]:
    """How many gold pairs start or end inside a predicted token, and how many there are in all."""
    fits = [
        None not in (align(example, apposition.head), align(example, attr))
        for example in examples
        for apposition in get_appositions(example.reference)
        for attr in apposition.attrs
    ]
    return fits.count(False), len(fits)


def find_aspects(reference: Doc) -> frozenset[str]:
    """Those of `ASPECTS` that the Doc shows an instance of."""
    appositions = get_appositions(reference)
    kinds = {kind for apposition in appositions for kind in apposition.kinds}
    shown = {
        "titles": "title" in kinds,
        "ages": "age" in kinds,
        "kinds": not kinds.isdisjoint({"alias", "other"}),
        "roles": any(any((*each.roles, *each.organizations)) for each in appositions),
    }
    return frozenset(aspect for aspect, is_shown in shown.items() if is_shown)
