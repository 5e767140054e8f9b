"""The `appositions` pipeline component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from spacy_nested.annotations import (
    Apposition,
    has_appositions,
    register_extensions,
    set_appositions,
)
from spacy_nested.annotations.groups import ATTRIBUTES_KEY
from spacy_nested.appositions.assembly import assemble
from spacy_nested.appositions.links import Chain, chain_links
from spacy_nested.appositions.paper.marks import knows_marks, read_marks
from spacy_nested.appositions.paper.patterns import match_patterns
from spacy_nested.appositions.paper.rules import accept_all, apply_rules
from spacy_nested.appositions.syntax.candidates import find_candidates
from spacy_nested.appositions.syntax.text import Text
from spacy_nested.appositions.systems.classifiers import Evidence, classify_pairs, classify_phrases
from spacy_nested.appositions.systems.log_linear import get_gradient
from spacy_nested.appositions.targets import find_targets
from spacy_nested.english.gazetteers import read_gazetteers
from spacy_nested.errors import PipelineError
from spacy_nested.scoring import score_appositions
from spacy_nested.trainable import BundledPipe

CLASSIFIERS = {"joint": classify_pairs, "phrase": classify_phrases}
SYSTEMS = (*CLASSIFIERS, "rule", "pattern", "adjacent", "parser")


@dataclass(frozen=True, slots=True)
class Settings:
    system: str
    threshold: float
    mentions_key: str
    titles: bool
    syntactic_constraint: bool
    semantic_features: bool

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS:
            raise PipelineError(
                f"appositions has no system {self.system!r}. Choose one of: {', '.join(SYSTEMS)}."
            )
        if not 0 <= self.threshold <= 1:
            raise PipelineError(
                f"The threshold of appositions is a probability from 0 to 1, not {self.threshold}."
            )


@Language.factory(
    "appositions",
    requires=["token.tag", "token.dep", "token.head"],
    assigns=["doc._.appositions"],
    default_config={
        "system": "joint",
        "threshold": 0.25,
        "mentions_key": "sc",
        "titles": False,
        "syntactic_constraint": True,
        "semantic_features": True,
        "model": {"@architectures": "spacy_nested.LogLinear.v1", "rows": 2**17},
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
    system: str,
    threshold: float,
    mentions_key: str,
    titles: bool,
    syntactic_constraint: bool,
    semantic_features: bool,
) -> "AppositionExtractor":
    register_extensions()
    settings = Settings(
        system, threshold, mentions_key, titles, syntactic_constraint, semantic_features
    )
    return AppositionExtractor(nlp.vocab, model, name, settings)


class AppositionExtractor(BundledPipe):
    factory_name = "appositions"
    format_version = 1

    def __init__(self, vocab: Vocab, model: Model, name: str, settings: Settings):
        super().__init__(vocab, model, name)
        self.settings = settings
        self.scorer = score_examples
        self.gazetteers: dict[str, int] = {}
        self.has_classifier = False

    @property
    def is_classifier(self) -> bool:
        return self.settings.system in CLASSIFIERS

    def predict(self, docs: Iterable[Doc]) -> list[list[Apposition]]:
        self.ensure_weights()
        docs = list(docs)
        if not docs:
            return []
        text = self._read(docs)
        self._check_mentions(docs)
        return assemble(text, self._find_chains(text), titles=self.settings.titles)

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
        """Trains both classifiers, so that `system` can be changed afterwards."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "appositions.update")
        examples = [example for example in examples if has_appositions(example.reference)]
        if not (examples and self.is_classifier):
            return losses
        self.ensure_weights()
        evidence = self._gather(self._read([example.predicted for example in examples]))
        if not len(evidence.candidates):
            return losses
        all_targets = find_targets(examples, evidence.text.tokens, evidence.candidates)
        for pairs, targets in zip((True, False), all_targets, strict=True):
            keys = evidence.keys(pairs=pairs)
            # One draw per template and junction, or noise would choose among rival bounds.
            _, groups = numpy.unique(targets.groups, return_inverse=True)
            keys *= (numpy.random.random((groups.max() + 1, keys.shape[1])) >= drop)[groups]
            scores, backprop = self.model.begin_update(keys)
            loss, gradient = get_gradient(
                scores / (1 - drop), groups, targets.is_apposed, targets.is_head
            )
            backprop(gradient)
            losses[self.name] += loss
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "appositions.initialize")
        if self.is_classifier and not any(has_appositions(eg.reference) for eg in get_examples()):
            raise PipelineError(
                f"The component '{self.name}' has nothing to learn from: no training document "
                "is annotated for appositions. Remove it from the pipeline, or keep the bundled "
                'weights with `source = "spacy_nested"` and list it in `frozen_components`.'
            )
        self.gazetteers = read_gazetteers()
        self.model.initialize()
        self.has_classifier = self.is_classifier
        self.has_weights = True

    def get_learned(self) -> dict[str, Any]:
        return {
            "gazetteers": self.gazetteers,
            "model": self.model.to_bytes() if self.has_classifier else None,
        }

    def set_learned(self, learned: dict[str, Any]) -> None:
        self.has_classifier = learned["model"] is not None
        if self.has_classifier:
            self.model.from_bytes(learned["model"])
        elif self.is_classifier:
            raise ValueError("it was saved with a system that trains no classifier")
        self.gazetteers = learned["gazetteers"]

    def _read(self, docs: Sequence[Doc]) -> Text:
        for doc in docs:
            self._check_annotations(doc)
        return Text(docs, self.settings.mentions_key, self.gazetteers)

    def _check_annotations(self, doc: Doc) -> None:
        needs_parse = self.settings.system != "pattern"
        is_tagged = doc.has_annotation("TAG") or doc.has_annotation("POS")
        if is_tagged and (doc.has_annotation("DEP") or not needs_parse):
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
            key not in doc.spans
            and (ATTRIBUTES_KEY in doc.spans or not doc.has_annotation("ENT_IOB"))
            for doc in docs
        ):
            warnings.warn(
                f"The component '{self.name}' found no mentions under doc.spans[{key!r}], so it "
                "may miss labels, ages and titles. Put nested_mentions or ner before it, and set "
                "`mentions_key` to the `spans_key` of nested_mentions.",
                stacklevel=3,
            )

    def _gather(self, text: Text) -> Evidence:
        settings = self.settings
        return Evidence(
            text, find_candidates(text), settings.syntactic_constraint, settings.semantic_features
        )

    def _find_chains(self, text: Text) -> list[Chain]:
        system = self.settings.system
        if system == "pattern":
            return chain_links(match_patterns(text))
        if system == "parser" and not knows_marks(self.vocab):
            raise PipelineError(
                'system = "parser" reads appositions from a parser with HEAD and ATTR in its '
                "labels, and this pipeline has none. Train one with configs/parser.cfg and "
                "--vars.marks true, or choose another system."
            )
        evidence = self._gather(text)
        candidates = evidence.candidates
        if not len(candidates):
            return []
        if system in CLASSIFIERS:
            return chain_links(CLASSIFIERS[system](evidence, self.model, self.settings.threshold))
        if self.settings.syntactic_constraint:
            candidates = candidates[candidates.are_siblings]
        if system == "adjacent":
            return accept_all(text, candidates)
        return chain_links((apply_rules if system == "rule" else read_marks)(text, candidates))


def score_examples(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    return score_appositions(examples)
