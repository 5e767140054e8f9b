"""spaCy's tagger and parser, trained on a student's frozen vectors."""

import random
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Adam

from scripts.models import load_student, read_sources
from spacy_nested.loading import load_pipeline
from spacy_nested.training.readers.corpus import cut_doc, unannotated
from spacy_nested.training.readers.parser_corpus import make_raw

# Tokens of each source that another pipeline parses.
_SILVER_TOKENS = {"news": 130_000, "litbank": 70_000, "gap": 50_000, "uner": 30_000}
_EXAMPLE_TOKENS, _BATCH_TOKENS, _RATE = 100, 1000, 0.002


def train_syntax(
    student: Path, sources_path: Path, parser: str, output: Path, steps: int | None
) -> None:
    spacy.util.fix_random_seed(0)
    encoder: Any = load_student(student).get_pipe("encoder")
    sources = read_sources(sources_path, encoder.vocab, ["gum", "gum-dev", *_SILVER_TOKENS])
    docs = [*sources["gum"], *map(make_raw, sources["gum"])]
    parse = load_pipeline(parser)
    parse.select_pipes(disable=parse.pipe_names[parse.pipe_names.index("parser") + 1 :])
    for source, n_tokens in _SILVER_TOKENS.items():
        texts = [doc for doc in sources[source] if (n_tokens := n_tokens - len(doc)) > 0]
        bare = DocBin(docs=map(unannotated, texts)).get_docs(parse.vocab)
        docs += DocBin(docs=parse.pipe(bare)).get_docs(encoder.vocab)
    examples = [example for doc in docs for example in _examples(doc, encoder, _EXAMPLE_TOKENS)]

    nlp = _make_pipeline(encoder)
    nlp.initialize(lambda: examples)
    steps = steps or 2500
    optimizer = Adam(_RATE, beta2=0.98, L2=0.01, grad_clip=0.0, use_averages=False)
    random.shuffle(examples)
    batches = minibatch_by_words(cycle(examples), _BATCH_TOKENS, 0.1)
    for step, batch in enumerate(islice(batches, steps)):
        optimizer.learn_rate = _RATE * min((step + 1) / 50, 1 - step / steps)
        nlp.update(batch, drop=0.1, sgd=optimizer)
    scores = nlp.evaluate([e for doc in sources["gum-dev"] for e in _examples(doc, encoder, 0)])
    print({name: round(scores[name], 4) for name in ("tag_acc", "dep_uas", "dep_las", "sents_f")})
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


def _make_pipeline(encoder: Any) -> Language:
    nlp = spacy.blank("en", vocab=encoder.vocab)
    width = encoder.model.get_dim("nO")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": width, "upstream": "encoder"}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    # Half this width saves a third of the parser's time, and loses 1.7 points of LAS.
    model = {"tok2vec": listener, "hidden_width": 64}
    nlp.add_pipe("parser", config={"min_action_freq": 30, "model": model})
    return nlp


def _examples(doc: Doc, encoder: Any, max_length: int) -> Iterator[Example]:
    """A listener with no source reads `doc.tensor`, so the encoder runs only once."""
    doc.spans.clear()
    vectors, start = encoder(unannotated(doc)).tensor, 0
    for piece in cut_doc(doc, max_length):
        example = Example(unannotated(piece), piece)
        example.predicted.tensor = vectors[start : start + len(piece)]
        start += len(piece)
        yield example
