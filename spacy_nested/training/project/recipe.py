"""What a corpus can train, and on which tokens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from spacy.tokens import Doc

from spacy_nested.errors import InputError, PipelineError
from spacy_nested.formats.docbin import ENTS_ADVICE
from spacy_nested.formats.reading import blank_pipeline
from spacy_nested.scoring.inspection import profile_corpus
from spacy_nested.training.readers.corpus import read_corpus
from spacy_nested.training.tokenizer import FineTokenizer

# The share of mentions that the fine tokenizer must win back to be worth its extra tokens.
FINE_TOKENIZER_GAIN = 0.01
# A smaller English treebank would train a worse parser than the bundled one.
MIN_TREEBANK_TOKENS = 100_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """`mentions`, `parser` and `appositions` say what is trained. `notes` give the reasons."""

    lang: str
    encoder: str
    fine_tune: bool
    tokens: int
    fine_tokenizer: bool
    mentions: bool
    parser: bool
    appositions: bool
    notes: tuple[str, ...] = ()

    @property
    def pipeline(self) -> list[str]:
        """Appositions need a parse and gain from mentions, which English can borrow."""
        if not self.appositions:
            return ["nested_mentions"]
        mentions = ["nested_mentions"] if self.mentions or self.lang == "en" else []
        return ["tok2vec", "tagger", "parser", *mentions, "appositions"]

    def describe(self) -> Iterator[str]:
        trained = {
            "nested_mentions": self.mentions,
            "a tagger and parser": self.parser,
            "appositions": self.appositions,
        }
        names = ", ".join(name for name, is_trained in trained.items() if is_trained)
        yield f"{self.tokens:,} tokens will train: {names}."
        yield from self.notes


def choose_recipe(train: Path, lang: str, encoder: str = "", fine_tune: bool = False) -> Recipe:
    """`train` is the training split, as a `.spacy` file."""
    _check_choices(lang, encoder, fine_tune)
    nlp = blank_pipeline(lang)
    docs = list(read_corpus(train, nlp))
    tokenizers: dict[str, Callable[[str], Doc]] = {
        "stock": nlp.make_doc,
        "fine": FineTokenizer(nlp.vocab),
    }
    profile = profile_corpus((("", doc) for doc in docs), "sc", tokenizers)
    counts, notes = profile.counts, []

    lost, still_lost = (len(profile.inexpressible[name]) for name in tokenizers)
    fine_tokenizer = lost - still_lost > FINE_TOKENIZER_GAIN * counts["mentions"]
    if fine_tokenizer:
        notes.append(
            f"The pipeline uses the fine tokenizer: {lost:,} of {counts['mentions']:,} mentions "
            "start or end inside a token of spaCy's."
        )

    is_treebank = all(doc.has_annotation("DEP") for doc in docs)
    appositions = counts["appositions"] > 0
    if appositions and lang != "en" and not is_treebank:
        appositions = False
        notes.append("Appositions are left out: outside English, their data must have parses.")
    elif appositions and len(docs) < 2:
        appositions = False
        notes.append("Appositions are left out: they need two or more training documents.")
    parser = (
        appositions and is_treebank and (lang != "en" or counts["tokens"] >= MIN_TREEBANK_TOKENS)
    )
    if appositions and not parser:
        notes.append("The pipeline includes the bundled tagger and parser.")

    if not counts["mentions"] and (fine_tune or not appositions):
        if profile.keys - {"sc"}:
            keys = ", ".join(sorted(profile.keys - {"sc"}))
            notes.append(
                f"It has the span groups {keys}. `spacy-nested convert INPUT data.jsonl "
                "--spans-key KEY` writes one of them in a form that trains."
            )
        if any(doc.ents for doc in docs):
            notes.append(ENTS_ADVICE)
        raise InputError(" ".join(["the training split has no mentions to learn from.", *notes]))
    return Recipe(
        # A local model must be found from the project's folder too.
        encoder=str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder,
        lang=lang,
        fine_tune=fine_tune,
        tokens=counts["tokens"],
        fine_tokenizer=fine_tokenizer,
        mentions=counts["mentions"] > 0,
        parser=parser,
        appositions=appositions,
        notes=tuple(notes),
    )


def _check_choices(lang: str, encoder: str, fine_tune: bool) -> None:
    if fine_tune and (encoder or lang != "en"):
        raise PipelineError(
            "Fine-tuning starts from the bundled model, which is English and has its own encoder. "
            "For another language or a transformer, train without it."
        )
    if encoder and not find_spec("spacy_transformers"):
        raise PipelineError(
            "A transformer encoder needs the `transformers` extra: pip install spacy-transformers"
        )
