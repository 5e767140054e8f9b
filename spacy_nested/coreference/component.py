"""The `coreference` pipeline component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate

# The default `tok2vec` registers itself on import.
import spacy_nested.encoders.recurrent.window_lstm  # noqa: F401
from spacy_nested.annotations import (
    Mention,
    Quotation,
    get_entities,
    get_mentions,
    get_quotations,
    has_entities,
    register_extensions,
    set_entities,
    set_quotations,
)
from spacy_nested.annotations.mentions import get_mention_spans
from spacy_nested.coreference.assembly import Resolution, assemble
from spacy_nested.coreference.calibration import Sample, fit_weights
from spacy_nested.coreference.decisions import DEFAULT_WEIGHTS, Weights
from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.coreference.model import MODEL_NAME
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.coreference.speech.table import QuoteTable
from spacy_nested.coreference.targets import Item, prepare
from spacy_nested.encoders.sublayer import has_listener, reset_network
from spacy_nested.errors import PipelineError
from spacy_nested.mention_reader import MentionReader
from spacy_nested.scoring.coreference import score_coreference
from spacy_nested.scoring.quotations import score_quotations

_SAMPLE_DOCS, _SAMPLE_TOKENS = 10, 100
_STAND_IN = Mention(0, 1, "")


class CoreferenceResolver(MentionReader):
    """Joins the spans of one group into `doc._.entities`, and finds `doc._.quotations`."""

    factory_name = "coreference"
    format_version = 1
    model_name, architecture, findings = MODEL_NAME, "spacy_nested.AntecedentRanker.v2", "entities"
    weights = DEFAULT_WEIGHTS

    def predict(self, docs: Iterable[Doc]) -> list[Resolution]:
        self.ensure_weights()
        docs = list(docs)
        given = [self._read_mentions(doc) for doc in docs]
        # A text without mentions may still have quotations, and the tables need a row to find them.
        is_blank = [not (own or doc.text.strip()) for doc, own in zip(docs, given, strict=True)]
        if all(is_blank):
            return [Resolution([], []) for _ in docs]
        mentions = [
            own or [_STAND_IN] * (not blank) for own, blank in zip(given, is_blank, strict=True)
        ]
        quotes, ranking = self._rank(docs, mentions)
        spans = [span for pair in zip(docs, mentions, strict=True) for span in self._spans(*pair)]
        found = assemble(quotes, mentions, spans, ranking, self.weights, self.cfg["threshold"])
        return [
            each if own else Resolution([], [Quotation(one.content) for one in each.quotations])
            for each, own in zip(found, given, strict=True)
        ]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Resolution]) -> None:
        for doc, (entities, quotations) in zip(docs, scores, strict=True):
            set_entities(doc, entities)
            set_quotations(doc, quotations)

    def read_sample(self, example: Example) -> Sample:
        """For `calibrate`. The components before this one must have read `example.predicted`."""
        self.ensure_weights()
        mentions = self._read_mentions(example.predicted) or [_STAND_IN]
        return Sample(example, mentions, *self._rank([example.predicted], [mentions]))

    def calibrate(self, samples: Iterable[Sample]) -> None:
        """Fit the choice among entities, and the links' confidences, to held-out documents."""
        linked = [each for each in samples if has_entities(each.example.reference)]
        self.weights = fit_weights(linked, self.cfg["threshold"])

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
        validate_examples(examples, "coreference.update")
        self.ensure_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        docs, items = [], []
        for example in examples:
            item = prepare(example, mentions_key=self.mentions_key)
            # A listener takes exactly the Docs that its source saw.
            if item or has_listener(self.model):
                docs.append(example.predicted)
                items.append(item or Item.blank(len(example.predicted)))
        if not any(map(len, docs)):
            return losses
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update((docs, items))
        backprop(1.0)
        losses[self.name] += loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "coreference.initialize")
        linked = (
            example.predicted[:_SAMPLE_TOKENS].as_doc()
            for example in get_examples()
            if any(len(entity.mentions) > 1 for entity in get_entities(example.reference))
            or get_quotations(example.reference)
        )
        sample = list(islice(linked, _SAMPLE_DOCS))
        if not sample:
            raise PipelineError(
                f"'{self.name}' has nothing to learn: no training document has an entity with two "
                "mentions in doc._.entities, or a quotation. `max_length` and `gold_preproc` of "
                "spacy.Corpus.v1 erase both, so use spacy_nested.Corpus.v1 for those. To use the "
                "bundled weights, do not initialize."
            )
        self.model.initialize(X=sample)
        self.weights, self.has_weights = DEFAULT_WEIGHTS, True

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        return score_coreference(examples) | score_quotations(examples)

    def get_learned(self) -> dict[str, Any]:
        learned = {"width": self.model.get_dim("nI"), "model": self.model.to_bytes()}
        if self.weights is not DEFAULT_WEIGHTS:
            learned["decisions"] = [self.weights.choice.tolist(), self.weights.confidence.tolist()]
        return learned

    def set_learned(self, learned: dict[str, Any]) -> None:
        reset_network(self.model, learned["width"])
        self.model.from_bytes(learned["model"])
        decisions = learned.get("decisions")
        self.weights = Weights(*map(np.array, decisions)) if decisions else DEFAULT_WEIGHTS

    def _rank(self, docs: list[Doc], mentions: list[list[Mention]]) -> tuple[QuoteTable, Ranking]:
        quotes = QuoteTable(MentionTable(docs, mentions))
        return quotes, self.model.predict((docs, quotes))

    def _read_mentions(self, doc: Doc) -> list[Mention]:
        self._check_mentions(doc)
        return get_mentions(doc, self.mentions_key)

    def _spans(self, doc: Doc, mentions: Sequence[Mention]) -> list[Span]:
        if mentions and mentions[0] is _STAND_IN:
            return [doc[:1]]
        return get_mention_spans(doc, self.mentions_key, mentions)


@Language.factory(
    "coreference",
    requires=["doc.spans"],
    assigns=["doc._.entities", "doc._.quotations"],
    default_config={
        "mentions_key": "sc",
        "threshold": 0.4,
        "model": {
            "@architectures": "spacy_nested.AntecedentRanker.v2",
            "hidden_width": 160,
            "pair_width": 64,
            "tok2vec": {"@architectures": "spacy_nested.WindowLSTM.v2"},
        },
    },
    default_score_weights={
        "coreference_conll_f": 1.0,
        "coreference_muc_f": 0.0,
        "coreference_b_cubed_f": 0.0,
        "coreference_ceaf_e_f": 0.0,
        "quotations_f": 0.0,
        "quotations_speaker_acc": 0.0,
    },
)
def make_coreference(
    nlp: Language, name: str, model: Model, mentions_key: str, threshold: float
) -> CoreferenceResolver:
    register_extensions()
    return CoreferenceResolver(
        nlp.vocab, model, name, mentions_key=mentions_key, threshold=threshold
    )
