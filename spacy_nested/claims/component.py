"""The `claims` pipeline component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

# The default `tok2vec` registers itself on import.
import spacy_nested.encoders.recurrent.window_lstm  # noqa: F401
from spacy_nested.annotations import (
    Claim,
    get_claims,
    has_claims,
    register_extensions,
    set_claims,
)
from spacy_nested.claims.agreement import consult_rules
from spacy_nested.claims.assembly import Batch
from spacy_nested.claims.decoding import UNCALIBRATED, Floats, end_no_lasting, weighs_rules
from spacy_nested.claims.gold import Gold
from spacy_nested.claims.lessons import all_lessons, default_untaught, lessons_of
from spacy_nested.claims.links import with_links
from spacy_nested.claims.model import MODEL_NAME, add_relation
from spacy_nested.claims.targets import prepare
from spacy_nested.encoders.sublayer import has_listener, reset_network
from spacy_nested.errors import PipelineError
from spacy_nested.mention_reader import MentionReader
from spacy_nested.scoring.claims import score_claims

_SAMPLE_DOCS, _SAMPLE_TOKENS = 10, 100
# Of gold claims. Losing a few to the mentions' errors is usual.
_MOST_UNREACHABLE = 0.2


class ClaimExtractor(MentionReader):
    """Relates the spans of one group to each other and to values, in `doc._.claims`."""

    factory_name = "claims"
    format_version = 1
    model_name, architecture, findings = MODEL_NAME, "spacy_nested.ClaimScorer.v1", "claims"

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "claims",
        *,
        mentions_key: str,
        threshold: float,
    ):
        super().__init__(vocab, model, name, mentions_key=mentions_key, threshold=threshold)
        self.relations: list[str] = []
        self.calibration = list(UNCALIBRATED)
        self._lessons: set[str] | None = None

    @property
    def lessons(self) -> set[str]:
        """The details that `update` has seen labelled. A loop that bypasses it must teach all."""
        return all_lessons(self.relations) if self._lessons is None else self._lessons

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.relations)

    @property
    def label_data(self) -> list[str]:
        return list(self.relations)

    def add_label(self, label: str) -> int:
        """A trained component keeps what it knows of its other relations."""
        if not isinstance(label, str) or not label:
            raise PipelineError(f'A relation is a string, such as "spouse_of", not {label!r}.')
        if label in self.relations:
            return 0
        self.relations.append(label)
        if self.has_weights:
            add_relation(self.model)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[list[Claim]]:
        docs = list(docs)
        claims: list[list[Claim]] = [[] for _ in docs]
        for doc, claim, _ in self.propose(docs):
            if ((linked := with_links(claim)).confidence or 0) >= self.cfg["threshold"]:
                claims[doc].append(linked)
        return claims

    def propose(self, docs: list[Doc]) -> list[tuple[int, Claim, Floats]]:
        """All claims, however unsure, as `Batch.assemble` gives them."""
        self.ensure_weights()
        for doc in docs:
            self._check_mentions(doc)
        if not any(doc.spans.get(self.mentions_key) for doc in docs):
            return []
        batch = Batch(docs, self.mentions_key)
        if not batch.units.n_mentions:
            return []
        found = self.model.predict((docs, (batch.units, batch.entities)))
        found = default_untaught(found, self.relations, self.lessons)
        found = batch.heed_guard(end_no_lasting(found, self.relations), self.relations)
        if weighs_rules(self.calibration):
            found = consult_rules(found, batch, self.relations)
        return list(batch.assemble(found, self.relations, self.calibration))

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[list[Claim]]) -> None:
        for doc, claims in zip(docs, scores, strict=True):
            set_claims(doc, claims)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learns on the predicted mentions where an annotating component sets them, else on gold.

        `drop` reaches only thinc's own layers.
        """
        examples = list(examples)
        validate_examples(examples, "claims.update")
        self.ensure_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        # A listener takes exactly the Docs that its source saw.
        if not has_listener(self.model):
            examples = [example for example in examples if has_claims(example.reference)]
        docs = [example.predicted for example in examples]
        if not any(map(len, docs)):
            return losses
        gold = Gold(examples, self.mentions_key)
        # spaCy never initializes a sourced component, so new relations arrive here.
        for each in gold.claims:
            self.add_label(each.claim.relation)
        self._lessons = (self._lessons or set()) | lessons_of(each.claim for each in gold.claims)
        item = prepare(gold, self.relations)
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update((docs, [item] if item else []))
        backprop(1.0)
        losses[self.name] += loss
        # It was fitted to the weights as they were.
        self.calibration = list(UNCALIBRATED)
        if sgd:
            self.finish_update(sgd)
        return losses

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        """`labels` is as `spacy init labels` writes it, and then the corpus need show none."""
        validate_get_examples(get_examples, "claims.initialize")
        sample: list[Doc] = []
        relations: set[str] = set()
        n_claims = n_reached = 0
        for example in get_examples():
            if len(example.predicted) and len(sample) < _SAMPLE_DOCS:
                sample.append(example.predicted[:_SAMPLE_TOKENS].as_doc())
            if labels is not None and len(sample) == _SAMPLE_DOCS:
                break
            if labels is None and (own := get_claims(example.reference)):
                relations.update(claim.relation for claim in own)
                item = prepare(Gold([example], self.mentions_key), sorted(relations))
                n_claims += len(own)
                n_reached += len(item.claims.subjects) if item else 0
        if not labels:
            self._check_reach(n_claims, n_reached)
        self.has_weights, self._lessons = False, None
        for label in labels or sorted(relations):
            self.add_label(label)
        self.model.initialize(X=sample, Y=self.relations)
        self.calibration, self.has_weights = list(UNCALIBRATED), True

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_claims(examples)

    def get_learned(self) -> dict[str, Any]:
        return {
            "width": self.model.get_dim("nI"),
            "relations": self.relations,
            "calibration": self.calibration,
            "lessons": sorted(self.lessons),
            "model": self.model.to_bytes(),
        }

    def set_learned(self, learned: dict[str, Any]) -> None:
        reset_network(self.model, learned["width"], len(learned["relations"]))
        self.model.from_bytes(learned["model"])
        self.relations, self.calibration = list(learned["relations"]), list(learned["calibration"])
        self._lessons = set(learned.get("lessons", all_lessons(self.relations)))

    def _check_reach(self, n_claims: int, n_reached: int) -> None:
        if not n_claims:
            raise PipelineError(
                f"'{self.name}' has nothing to learn: no training document has a claim in "
                "doc._.claims. `max_length` and `gold_preproc` of spacy.Corpus.v1 erase claims, so "
                "use spacy_nested.Corpus.v1 for those."
            )
        message = (
            f"'{self.name}' cannot learn {n_claims - n_reached:,} of the {n_claims:,} gold claims. "
            f"The subject and object of a claim must be spans of doc.spans[{self.mentions_key!r}], "
            "and stand in one sentence. Check `mentions_key`, and the sentence boundaries."
        )
        if not n_reached:
            raise PipelineError(message)
        if n_claims - n_reached > _MOST_UNREACHABLE * n_claims:
            warnings.warn(message, stacklevel=3)


@Language.factory(
    "claims",
    requires=["doc.spans"],
    assigns=["doc._.claims"],
    default_config={
        "mentions_key": "sc",
        "threshold": 0.5,
        "model": {
            "@architectures": "spacy_nested.ClaimScorer.v1",
            "hidden_width": 128,
            "pair_width": 64,
            "tok2vec": {"@architectures": "spacy_nested.WindowLSTM.v2"},
        },
    },
    default_score_weights={
        "claims_f": 1.0,
        "claims_p": 0.0,
        "claims_r": 0.0,
        "claims_status_acc": None,
        "claims_time_acc": None,
        "claims_per_type": None,
    },
)
def make_claims(
    nlp: Language, name: str, model: Model, mentions_key: str, threshold: float
) -> ClaimExtractor:
    register_extensions()
    return ClaimExtractor(nlp.vocab, model, name, mentions_key=mentions_key, threshold=threshold)
