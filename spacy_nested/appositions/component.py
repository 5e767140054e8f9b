"""The `appositions` pipeline component."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from spacy_nested.annotations import (
    Apposition,
    has_appositions,
    has_attributes,
    register_extensions,
    set_appositions,
)
from spacy_nested.appositions.ages import add_plain_ages
from spacy_nested.appositions.assembly import assemble
from spacy_nested.appositions.gold import ASPECTS, count_misaligned, find_aspects
from spacy_nested.appositions.linear.system import gather_evidence, update_linear
from spacy_nested.appositions.neural.model import MODEL_NAME, network_of
from spacy_nested.appositions.neural.system import calibrate_network, update_network
from spacy_nested.appositions.settings import AppositionSettings, Resources
from spacy_nested.appositions.syntax.analysis import Analysis, is_tagged
from spacy_nested.appositions.systems import SYSTEMS, Needs
from spacy_nested.appositions.titles import add_titles
from spacy_nested.encoders.sublayer import reset_network
from spacy_nested.english.gazetteers import read_gazetteers
from spacy_nested.errors import PipelineError
from spacy_nested.scoring import score_appositions
from spacy_nested.trainable import BundledPipe

DEFAULT_MODEL = {
    "@architectures": "spacy_nested.PairScorer.v1",
    "rows": 2**17,
    "tok2vec": {"@architectures": "spacy_nested.WindowLSTM.v2"},
}
SAMPLE_DOCS, SAMPLE_TOKENS = 10, 100


@Language.factory(
    "appositions",
    assigns=["doc._.appositions"],
    default_config={
        "system": None,
        "threshold": 0.25,
        "mentions_key": "sc",
        "titles": False,
        "syntactic_constraint": True,
        "semantic_features": True,
        "model": DEFAULT_MODEL,
    },
    default_score_weights={
        "appositions_f": 1.0,
        "appositions_p": 0.0,
        "appositions_r": 0.0,
        "appositions_unordered_f": 0.0,
    },
)
def make_appositions(
    nlp: Language,
    name: str,
    model: Model,
    system: str | None,
    threshold: float,
    mentions_key: str,
    titles: bool,
    syntactic_constraint: bool,
    semantic_features: bool,
) -> "AppositionExtractor":
    register_extensions()
    if system is None:
        system = "neural" if model.name == MODEL_NAME else "joint"
    if system not in SYSTEMS:
        raise PipelineError(
            f"appositions has no system {system!r}. Choose one of: {', '.join(SYSTEMS)}."
        )
    settings = AppositionSettings(
        system, threshold, mentions_key, titles, syntactic_constraint, semantic_features
    )
    return AppositionExtractor(nlp.vocab, model, name, settings)


class AppositionExtractor(BundledPipe):
    """Has a log-linear model beside any network, so that `system` can change at loading."""

    factory_name = "appositions"
    format_version = 2

    def __init__(self, vocab: Vocab, model: Model, name: str, settings: AppositionSettings):
        super().__init__(vocab, model, name)
        self.cfg = asdict(settings)
        self.scorer = score_examples
        self.gazetteers: dict[str, int] = {}
        self.linear: Model = model.attrs["make_linear"]() if model.name == MODEL_NAME else model
        self.has_linear_weights = False
        self._met_aspects: set[str] = set()
        self._misaligned = self._n_gold = 0
        self._next_report = 1.0
        if Needs.NETWORK in self.needs and model.name != MODEL_NAME:
            raise PipelineError(
                f'system = "{settings.system}" needs spacy_nested.PairScorer.v1 as the model of '
                f"'{name}'. Use that architecture, or choose another system."
            )

    @property
    def settings(self) -> AppositionSettings:
        return AppositionSettings(**self.cfg)

    @settings.setter
    def settings(self, settings: AppositionSettings) -> None:
        self.cfg = asdict(settings)

    @property
    def needs(self) -> Needs:
        return SYSTEMS[self.settings.system].needs

    def predict(self, docs: Iterable[Doc]) -> list[list[Apposition]]:
        self.ensure_weights()
        docs = list(docs)
        if not docs:
            return []
        analysis = self._read(docs)
        self._check_mentions(docs)
        drafts = SYSTEMS[self.settings.system].find(analysis, self._resources())
        if Needs.NETWORK not in self.needs:
            if self.settings.titles:
                add_titles(analysis, drafts)
            add_plain_ages(analysis, drafts)
        return assemble(analysis, drafts)

    def set_annotations(self, docs: Iterable[Doc], found: list[list[Apposition]]) -> None:
        for doc, appositions in zip(docs, found, strict=True):
            set_appositions(doc, appositions)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Trains the weights that the system uses, and leaves the others as they are."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "appositions.update")
        annotated = [example for example in examples if has_appositions(example.reference)]
        if Needs.NETWORK in self.needs:
            self.ensure_weights()
            self._met_aspects.update(*(find_aspects(example.reference) for example in annotated))
            # Fine-tuning on a corpus without titles, say, must not unlearn them.
            unmet = network_of(self.model).learned_aspects - self._met_aspects
            set_dropout_rate(self.model, drop)
            losses[self.name] += update_network(
                self.model, examples, self.settings, self.gazetteers, set(ASPECTS) - unmet
            )
        elif Needs.LINEAR in self.needs and annotated:
            self.ensure_weights()
            analysis = self._read([example.predicted for example in annotated])
            evidence = gather_evidence(analysis, self.settings)
            losses[self.name] += update_linear(self.linear, evidence, annotated, drop)
        else:
            return losses
        self._report_misaligned(annotated)
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self._trained_model().finish_update(sgd)

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        with self._trained_model().use_params(params):
            yield

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "appositions.initialize")
        if self.needs & (Needs.LINEAR | Needs.NETWORK):
            if not any(has_appositions(example.reference) for example in get_examples()):
                raise PipelineError(
                    f"The component '{self.name}' has nothing to learn from: no training document "
                    "is annotated for appositions. Remove it from the pipeline, or keep the "
                    'bundled weights with `source = "spacy_nested"` and list it in '
                    "`frozen_components`."
                )
            self._misaligned, self._n_gold, self._next_report = 0, 0, 1
            self._report_misaligned(get_examples())
            if self._misaligned:
                # Every epoch will meet the same pairs again.
                self._next_report = float("inf")
        self.gazetteers = read_gazetteers()
        self.linear.initialize()
        self.has_linear_weights = Needs.LINEAR in self.needs
        if Needs.NETWORK in self.needs:
            docs = (example.predicted for example in get_examples() if len(example.predicted))
            sample = [doc[:SAMPLE_TOKENS].as_doc() for doc in islice(docs, SAMPLE_DOCS)]
            self.model.initialize(X=sample or [Doc(self.vocab, words=["sample"])])
        self.has_weights = True

    def calibrate(
        self, examples: Iterable[Example], *, annotated: Collection[str] | None = None
    ) -> dict[str, float]:
        """Fits the neural system's confidences, and returns the weights that it will now save.

        The components before this one must have run on each `example.predicted`, and no component
        may have trained on those texts. `annotated` is as in `neural.examples.prepare`.
        """
        if Needs.NETWORK not in self.needs:
            raise PipelineError(
                f'Only system = "neural" is calibrated, not "{self.settings.system}".'
            )
        self.ensure_weights()
        return calibrate_network(examples, self._resources(), self.gazetteers, annotated)

    def copy_linear_weights(self, source: "AppositionExtractor") -> None:
        """Takes another component's log-linear weights, which `joint` and `phrase` then use."""
        source.ensure_weights()
        if not source.has_linear_weights:
            raise PipelineError(f"The component '{source.name}' has no log-linear weights to copy.")
        self.linear.from_bytes(source.linear.to_bytes())
        self.has_linear_weights = True

    def get_learned(self) -> dict[str, Any]:
        learned: dict[str, Any] = {
            "gazetteers": self.gazetteers,
            "model": self.linear.to_bytes() if self.has_linear_weights else None,
        }
        if self.model.shims:
            learned["scorer"] = {"width": self.model.get_dim("nI"), "model": self.model.to_bytes()}
        return learned

    def set_learned(self, learned: dict[str, Any]) -> None:
        self.has_linear_weights = learned["model"] is not None
        if self.has_linear_weights:
            self.linear.from_bytes(learned["model"])
        elif Needs.LINEAR in self.needs:
            raise ValueError("it was saved with a system that trains no classifier of this kind")
        if "scorer" in learned and self.model.name == MODEL_NAME:
            reset_network(self.model, learned["scorer"]["width"])
            self.model.from_bytes(learned["scorer"]["model"])
        elif Needs.NETWORK in self.needs:
            raise ValueError('it was saved without a network, so set system = "joint"')
        self.gazetteers = learned["gazetteers"]

    def _trained_model(self) -> Model:
        return self.model if Needs.NETWORK in self.needs else self.linear

    def _resources(self) -> Resources:
        return Resources(self.settings, self.linear, self.model)

    def _report_misaligned(self, examples: Iterable[Example]) -> None:
        misaligned, total = count_misaligned(examples)
        self._misaligned += misaligned
        self._n_gold += total
        if self._misaligned >= self._next_report:
            warnings.warn(
                f"{self.name}: {self._misaligned:,} of {self._n_gold:,} gold pairs start or end "
                "inside a token, and are left out. spacy_nested.FineTokenizer.v1 cuts finer.",
                stacklevel=3,
            )
            self._next_report = 10 * self._misaligned

    def _read(self, docs: Sequence[Doc]) -> Analysis:
        if self.needs & (Needs.TAGS | Needs.PARSE):
            for doc in docs:
                self._check_annotations(doc)
        key, names_by_rule = self.settings.mentions_key, Needs.NETWORK in self.needs
        return Analysis(docs, key, self.gazetteers, names_by_rule=names_by_rule)

    def _check_annotations(self, doc: Doc) -> None:
        needs_parse = Needs.PARSE in self.needs
        if is_tagged(doc) and (doc.has_annotation("DEP") or not needs_parse):
            return
        needed = "a tagger and a parser" if needs_parse else "a tagger"
        raise PipelineError(
            f"The component '{self.name}' needs {needed} before it in the pipeline. Add it after "
            "those of a pipeline such as en_core_web_sm, or start from spacy_nested.load(). In "
            "training, read the corpus with spacy_nested.HeldOut.v1, or list the tok2vec, tagger "
            "and parser in `annotating_components`."
        )

    def _check_mentions(self, docs: Sequence[Doc]) -> None:
        """Only a warning, since a parse alone is enough to find the pairs."""
        key = self.settings.mentions_key
        if any(
            key not in doc.spans and (has_attributes(doc) or not doc.has_annotation("ENT_IOB"))
            for doc in docs
        ):
            warnings.warn(
                f"The component '{self.name}' found no mentions under doc.spans[{key!r}], so it "
                "may miss labels, ages and titles. Put nested_mentions or ner before it, and set "
                "`mentions_key` to the `spans_key` of nested_mentions.",
                stacklevel=3,
            )


def score_examples(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    return score_appositions(examples)
