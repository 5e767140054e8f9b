"""The `nested_mentions` pipeline component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

# The default model's architectures register themselves on import.
import spacy_nested.encoders.window_lstm
import spacy_nested.mentions.models.proposer  # noqa: F401
from spacy_nested.annotations import KINDS, Mention, register_extensions
from spacy_nested.errors import PipelineError
from spacy_nested.mentions.batching import plan_lessons
from spacy_nested.mentions.gold import Survey, read_gold
from spacy_nested.mentions.model import Batch, resize_network
from spacy_nested.mentions.network import Reading
from spacy_nested.mentions.results import split_table
from spacy_nested.mentions.selection import Selection
from spacy_nested.scoring import score_mentions
from spacy_nested.trainable import BundledPipe

_SAMPLE_DOCS, _SAMPLE_TOKENS = 10, 100
# A sourced component is never initialized, so it learns of a wrong key only while training.
_MAX_UNANNOTATED_FIRST = 2000

Prediction = tuple[list[Mention], list[Mention]]


class NestedMentions(BundledPipe):
    """Finds nested mentions, with their heads and kinds, and puts them in `doc.spans`."""

    factory_name = "nested_mentions"
    format_version = 1

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "nested_mentions",
        *,
        spans_key: str,
        threshold: float,
        selection: Selection,
        soft_targets: bool,
    ):
        if not 0 <= threshold <= 1:
            raise PipelineError(f"Set `threshold` of '{name}' from 0 to 1, not to {threshold}.")
        if not spans_key:
            raise PipelineError(f"Set `spans_key` of '{name}' to a name, such as \"sc\".")
        if "make_shim" not in model.attrs:
            raise PipelineError(
                f"Set `model` of '{name}' to spacy_nested.SpanProposer.v1 or "
                "spacy_nested.HypergraphTagger.v1, with any encoder as its `tok2vec`."
            )
        super().__init__(vocab, model, name, spans_key=spans_key, threshold=threshold)
        self.selection = selection
        self.soft_targets = soft_targets
        self._labels: list[str] = []
        self._added_labels: list[str] = []
        self._saved_traits: set[str] = set()
        self._survey = Survey()
        self._next_report = 1.0

    @property
    def key(self) -> str:
        return self.cfg["spans_key"]

    @property
    def labels(self) -> tuple[str, ...]:
        if not self._added_labels:
            with suppress(PipelineError):
                self.ensure_weights()
        return tuple(self._labels if self.has_weights else self._added_labels)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Works on a trained model too, which keeps what it knew."""
        if not isinstance(label, str) or not label:
            raise PipelineError(f"A label must be a string with text in it, not {label!r}.")
        if label in (self._labels if self.has_weights else self._added_labels):
            return 0
        self._added_labels.append(label)
        if self.has_weights:
            self._extend_labels([label])
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Each document's mentions and near misses."""
        self.ensure_weights()
        batch = Batch.of(list(docs))
        if not any(map(len, batch.tokens)):
            return [([], []) for _ in batch.docs]
        traits = self._traits()
        self.selection.check_labels(self._labels, KINDS if "kinds" in traits else ())
        reading = Reading(self.cfg["threshold"], "crossing" in traits, "several_labels" in traits)
        found = self.model.predict((batch, reading))
        mentions = split_table(found.mentions, batch, self._labels, traits)
        near_misses = split_table(found.near_misses, batch, self._labels, traits)
        return list(zip(mentions, near_misses, strict=True))

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Prediction]) -> None:
        for doc, (mentions, near_misses) in zip(docs, scores, strict=True):
            self.selection.write(doc, self.key, mentions, near_misses)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Labels that the model has not met are added. `drop` reaches only thinc's own layers."""
        examples = list(examples)
        validate_examples(examples, "NestedMentions.update")
        self.ensure_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        golds = [self._read_gold(example) for example in examples]
        self._report_problems()
        if not self._survey.documents and self._survey.unannotated > _MAX_UNANNOTATED_FIRST:
            raise self._no_annotations()
        self._extend_labels(sorted({mention.label for gold in golds for mention in gold or ()}))
        docs = [example.predicted for example in examples]
        if not any(map(len, docs)):
            return losses
        set_dropout_rate(self.model, drop)
        for lesson in plan_lessons(self.model, docs, golds, self._labels):
            loss, backprop = self.model.begin_update((lesson.batch, lesson.gold))
            backprop(1.0)
            losses[self.name] += loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Start afresh, from the labels of the examples, of `labels` and of `add_label`."""
        validate_get_examples(get_examples, "NestedMentions.initialize")
        self._survey, self._next_report = Survey(), 1.0
        found: set[str] = set()
        sample: list[Doc] = []
        for example in get_examples():
            found.update(mention.label for mention in self._read_gold(example) or ())
            if len(sample) < _SAMPLE_DOCS and len(example.predicted):
                sample.append(example.predicted[:_SAMPLE_TOKENS].as_doc())
        if self._survey.problems:
            self._report_problems()
            # Every epoch will meet the same spans again.
            self._next_report = float("inf")
        all_labels = [*(labels or ()), *self._added_labels, *sorted(found)]
        if not all_labels:
            raise self._no_annotations()
        self.model.initialize(X=sample or [Doc(self.vocab, words=["sample"])])
        self._labels, self._saved_traits = [], set()
        self._extend_labels(all_labels)
        self.has_weights = True
        if nlp is not None:
            _check_score_weights(nlp, self.key)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_mentions(examples, self.key)

    def get_learned(self) -> dict[str, Any]:
        return {
            "labels": self._labels,
            "traits": sorted(self._traits()),
            "width": self.model.get_dim("nI"),
            "model": self.model.to_bytes(),
        }

    def set_learned(self, learned: dict[str, Any]) -> None:
        self.model.set_dim("nI", learned["width"], force=True)
        self.model.shims.clear()
        resize_network(self.model, len(learned["labels"]))
        self.model.from_bytes(learned["model"])
        self._labels, self._saved_traits = list(learned["labels"]), set(learned["traits"])
        self._survey = Survey()
        self._extend_labels(self._added_labels)

    def _traits(self) -> set[str]:
        return self._saved_traits | self._survey.traits()

    def _extend_labels(self, labels: Iterable[str]) -> None:
        if new := [label for label in dict.fromkeys(labels) if label not in self._labels]:
            self._labels += new
            resize_network(self.model, len(self._labels))

    def _read_gold(self, example: Example) -> list[Mention] | None:
        return read_gold(example, self.key, self._survey, soft=self.soft_targets)

    def _report_problems(self) -> None:
        if (count := self._survey.problems.total()) >= self._next_report:
            warnings.warn(f"{self.name}: {self._survey.describe_problems()}", stacklevel=3)
            self._next_report = 10 * count

    def _no_annotations(self) -> PipelineError:
        keys = ", ".join(sorted(self._survey.other_keys)) or "none"
        return PipelineError(
            f"'{self.name}' has nothing to learn: the training data has no usable spans under "
            f"doc.spans[{self.key!r}]. Its other keys are: {keys}. Set `spans_key` to the right "
            "one. `max_length` and `gold_preproc` of spacy.Corpus.v1 erase spans, so use "
            "spacy_nested.Corpus.v1 for those. To use the bundled weights, do not initialize."
        )


def _check_score_weights(nlp: Language, key: str) -> None:
    weights = nlp.config["training"]["score_weights"]
    if not any(name.startswith(f"spans_{key}_") for name in weights):
        warnings.warn(
            f"No score of the spans under {key!r} has a weight, so training cannot tell which "
            "checkpoint is best. Put this in the config, keeping spans_sc_f only if a component "
            f"writes 'sc':\n[training.score_weights]\nspans_{key}_f = 1.0\nspans_sc_f = null",
            stacklevel=3,
        )


@Language.factory(
    "nested_mentions",
    assigns=["doc.spans"],
    default_config={
        "spans_key": "sc",
        "threshold": 0.4,
        "keep_kinds": None,
        "keep_labels": None,
        "label_map": {},
        "ents": None,
        "overwrite_ents": False,
        "soft_targets": False,
        "model": {
            "@architectures": "spacy_nested.SpanProposer.v1",
            "tok2vec": {"@architectures": "spacy_nested.WindowLSTM.v1"},
        },
    },
    default_score_weights={
        "spans_sc_f": 1.0,
        "spans_sc_p": 0.0,
        "spans_sc_r": 0.0,
        "spans_sc_head_f": None,
        "spans_sc_per_type": None,
    },
)
def make_nested_mentions(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    keep_kinds: list[str] | None,
    keep_labels: list[str] | None,
    label_map: dict[str, str] | None,
    ents: str | None,
    overwrite_ents: bool,
    soft_targets: bool,
) -> NestedMentions:
    register_extensions()
    return NestedMentions(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        selection=Selection(keep_kinds, keep_labels, label_map, ents, overwrite_ents),
        soft_targets=soft_targets,
    )
