"""The named entities of one document, each filed in its block with what tells it from namesakes."""

import json
import re
from collections import Counter
from collections.abc import Collection

from spacy.tokens import Doc

from spacy_nested.annotations import get_appositions, get_name
from spacy_nested.english.acronyms import LetterMatch, match_letters
from spacy_nested.english.ages import read_age, read_leading_age
from spacy_nested.english.honorifics import gender_of
from spacy_nested.english.proper_names import Name, NameMatch, match_names
from spacy_nested.english.reference_words import FEMININE, MASCULINE, common_label
from spacy_nested.english.spelling import spell_name
from spacy_nested.index.abbreviations import find_definitions
from spacy_nested.index.blocks import ONE_NAME, SHORT_FORM, file_name, parse
from spacy_nested.index.chains import NamedChain
from spacy_nested.index.evidence import Evidence, Topics, find_stems
from spacy_nested.index.fields import DATE_FIELDS, find_field, read_date
from spacy_nested.index.owners import Owners
from spacy_nested.index.phrases import Sentences, one_line
from spacy_nested.index.records import AppearanceRecord, ClaimRecord, Context, Source
from spacy_nested.index.storage import digest

_ACCUSATIONS = frozenset(
    find_stems(
        "abuser accused arrested arsonist assaulted bribery burglar burglary convicted conviction "
        "criminal defendant embezzled felon fraud fraudster fugitive guilty gunman imprisoned "
        "indicted jailed killer murder murderer offender paedophile pedophile pleaded rape rapist "
        "robber robbery sentenced smuggler suspect terrorist thief trafficker"
    )
)
# These stand before any role, so sharing one shows nothing.
_EMPTY_MODIFIERS = frozenset(find_stems("current former new old year"))
_DISTRICT = re.compile(r",? ?D\.?C\b")
_MAX_DESCRIBED = 30
_RANK_BYTES = 7


class AppearanceReader:
    """`person_labels` are the labels that mean a person, beyond the usual ones."""

    def __init__(
        self,
        doc: Doc,
        source: Source,
        chains: list[NamedChain],
        sentences: Sentences,
        person_labels: Collection[str],
    ):
        self._doc_id, self._checksum = str(source.id), source.checksum
        self._date = read_date(find_field(source.fields, DATE_FIELDS))
        self._person_labels = person_labels
        self._topics, self._owners = Topics(doc, sentences), Owners(doc, chains, sentences)
        self._apposed = {
            spell_name((get_name(span) or span).text)
            for found in get_appositions(doc)
            for attr, kind in zip(found.attrs, found.kinds, strict=True)
            for span in (found.head, attr)
            if kind == "alias"
        }
        self._long_forms: dict[str, str | None] = {}
        self._short_forms: dict[str, str] = {}
        for short, long in find_definitions(doc):
            self._define(one_line(short.text), one_line(long.text))

    def read(self, chain: NamedChain, claims: list[ClaimRecord]) -> AppearanceRecord:
        """`claims` are those of which it is the subject."""
        first_uses: dict[str, tuple[str, int, int]] = {}
        for text, span in filter(None, chain.names):
            first_uses.setdefault(text, (text, span.start_char, span.end_char))
        is_person = common_label(chain.label) == "person" or chain.label in self._person_labels
        first_uses = {
            text: use
            for text, use in first_uses.items()
            if self._is_own_name(text, chain, is_person)
        }
        name = chain.name
        if not is_person and _is_washington(chain):
            name = "Washington, D.C."
        elif not is_person and not parse(name, is_person=False).is_country:
            name = self._long_forms.get(parse(name, is_person=False).key) or name
        block, country, is_generic = file_name(name, is_person=is_person)
        context = None
        if is_person:
            # One name joins nobody, so it need not wait in a large block.
            block += digest(self._doc_id) if block.endswith(ONE_NAME) else ""
            context = self._make_context(block, chain, self._describe_person(chain, claims))
        elif short := self._find_short_form(name, list(first_uses)):
            is_defined = short != parse(name, is_person=False).key
            evidence = Evidence({}, self._doc_id, long_form=name if is_defined else None)
            context = self._make_context(SHORT_FORM + short, chain, evidence)
        return AppearanceRecord(
            *(chain.name, chain.label, block, name),
            country or (self._owners.find(chain) if is_generic else ""),
            chain.entity.confidence,
            [(span.start_char, span.end_char) for span in chain.entity.mentions],
            list(first_uses.values()),
            context,
        )

    def _is_own_name(self, text: str, chain: NamedChain, is_person: bool) -> bool:
        """An unlike name is a wrong link, unless the text gives it as another name."""
        own, other = (parse(each, is_person=is_person) for each in (chain.name, text))
        is_like = match_names(own, other) >= NameMatch.RELATED or _abbreviates(other, own)
        return is_like or text in self._apposed

    def _define(self, short: str, long: str) -> None:
        short_key, long_key = (parse(each, is_person=False).key for each in (short, long))
        self._short_forms[long_key] = short_key
        # None stands for a short form with two meanings.
        if self._long_forms.setdefault(short_key, long) != long:
            self._long_forms[short_key] = None

    def _find_short_form(self, text: str, spellings: list[str]) -> str | None:
        """The key of the short form that a name is, or that the document gives it."""
        name = parse(text, is_person=False)
        if name.is_country or name.is_acronym:
            return name.key if name.is_acronym else None
        others = (parse(each, is_person=False) for each in spellings)
        initials = (other.key for other in others if _abbreviates(other, name))
        return self._short_forms.get(name.key) or next(initials, None)

    def _make_context(self, block: str, chain: NamedChain, evidence: Evidence) -> Context:
        near = self._topics.read_near(span.start for span in chain.entity.mentions)
        own_names = {name.text for name in chain.names if name}
        evidence = evidence._replace(words=self._topics.weigh(near, own_names), date=self._date)
        start = chain.entity.mentions[0].start_char
        rank = int(digest(self._doc_id, self._checksum, start, size=_RANK_BYTES), 16)
        return Context(block, rank, json.dumps(evidence, separators=(",", ":")))

    def _describe_person(self, chain: NamedChain, claims: list[ClaimRecord]) -> Evidence:
        said = [claim for claim in claims if claim.status != "denied"]
        phrases = [c.value for c in said if c.value and c.relation in ("description", "position")]
        described = dict.fromkeys(find_stems(" ".join(phrases)))
        bodies = {
            parse(claim.object, is_person=False).key
            for claim in said
            if claim.object and claim.object_appearance is not None
        }
        ages = (
            read_age(claim.value) or read_leading_age(claim.value)
            for claim in said
            if claim.relation == "age" and claim.value and claim.time != "past"
        )
        near = self._topics.read_near(span.start for span in chain.entity.mentions)
        return Evidence(
            {},
            self._doc_id,
            described=[stem for stem in described if stem not in _EMPTY_MODIFIERS][:_MAX_DESCRIBED],
            bodies=sorted(bodies)[:_MAX_DESCRIBED],
            age=next(map(int, filter(None, ages)), None),
            gender=gender_of(parse(f"{chain.honorific} x", is_person=True).honorific)
            or _read_pronouns(chain),
            is_accused=not _ACCUSATIONS.isdisjoint(near),
        )


def _abbreviates(short: Name, long: Name) -> bool:
    """ "UN Women" is one body of the UN, and not what those letters stand for."""
    is_apart = short.is_acronym and short.words[0] not in long.words
    return is_apart and match_letters(short.words, long.words) > LetterMatch.NONE


def _is_washington(chain: NamedChain) -> bool:
    """Models read "Washington, D.C." as two places, which would join the first to the state."""
    key = parse(chain.name, is_person=False).key
    if key == "washington":
        after = (span.doc[span.end : span.end + 2].text for _, span in filter(None, chain.names))
        return any(map(_DISTRICT.match, after))
    return key in ("dc", "washington dc") and common_label(chain.label) == "place"


def _read_pronouns(chain: NamedChain) -> str | None:
    """One pronoun may have been linked wrongly, so it takes two, and none of the other gender."""
    pronouns = (span[0].lower_ for span in chain.entity.mentions if len(span) == 1)
    counts = Counter(
        "male" if word in MASCULINE else "female"
        for word in pronouns
        if word in MASCULINE | FEMININE
    )
    return next((gender for gender, count in counts.items() if count == counts.total() > 1), None)
