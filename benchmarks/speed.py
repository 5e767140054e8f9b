"""Speed beside spaCy's own span and entity components, as ratios measured in one run.

Every system runs on one thread and is timed in CPU seconds. The systems take turns for a few
rounds, on newly shuffled documents and at two batch sizes, and each keeps its least time.
Tokenizing is timed only where whole pipelines are compared.
"""

import argparse
import gc
import random
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_nested.formats import read_docs
from spacy_nested.loading import load_pipeline

BATCH_TOKENS = (2_000, 16_000)
LONG_TOKENS = 17_000
ROUNDS = 3
STOCK = "en_core_web_sm"
TIME_LOADING = "import spacy, time; t = time.process_time(); {}; print(time.process_time() - t)"

Tokens = tuple[list[str], list[bool]]


def tokens_of(parts: Iterable) -> Tokens:
    tokens = list(parts)
    return [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]


def seconds(work: Callable[[], Iterable]) -> float:
    start = time.process_time()
    deque(work(), maxlen=0)
    return time.process_time() - start


def batch_sizes(n_docs: int, n_tokens: int) -> list[int]:
    return [max(1, budget * n_docs // n_tokens) for budget in BATCH_TOKENS]


def time_components(nlp: Language, inputs: Sequence[Tokens], batch_size: int) -> Counter[str]:
    taken: Counter[str] = Counter()
    docs = [Doc(nlp.vocab, *tokens) for tokens in inputs]
    for name, component in nlp.pipeline:
        # Or one system would pay for the collector's scan of all the others' models.
        gc.collect()
        gc.freeze()
        start = time.process_time()
        if hasattr(component, "pipe"):
            docs = list(component.pipe(docs, batch_size=batch_size))
        else:
            docs = [component(doc) for doc in docs]
        taken[name] = time.process_time() - start
    return taken


def time_in_turns(systems: Sequence[Language], inputs: Sequence[Tokens]) -> list[Counter[str]]:
    """For each system, the least seconds that each component took."""
    sizes = dict.fromkeys(batch_sizes(len(inputs), sum(len(words) for words, _ in inputs)))
    rng = random.Random(0)
    turns = [
        [time_components(nlp, shuffled, size) for nlp in systems]
        for shuffled in [rng.sample(inputs, len(inputs)) for _ in range(ROUNDS)]
        for size in sizes
    ]
    return [
        Counter({name: min(turn[name] for turn in own) for name in own[0]})
        for own in zip(*turns, strict=True)
    ]


def compare_peers(options: argparse.Namespace, docs: list[Doc]) -> None:
    ours = load_pipeline(options.model)
    ours.select_pipes(enable="nested_mentions")
    peers = {"ner": (spacy.load(options.ner or STOCK, enable=[] if options.ner else "ner"), 2.2)}
    for name, path, target in (
        ("spancat 1 to 8", options.spancat, 5),
        ("span_finder and spancat", options.span_finder, None),
    ):
        if path:
            peers[name] = spacy.load(path), target
        else:
            print(f"{name}: left out, since no trained pipeline was given")
    shapes = {
        "sentences": [tokens_of(sentence) for doc in docs for sentence in doc.sents],
        "articles": [tokens_of(doc) for doc in docs],
        "one document": [tokens_of([token for doc in docs for token in doc][:LONG_TOKENS])],
    }
    for shape, inputs in shapes.items():
        n_tokens = sum(len(words) for words, _ in inputs)
        systems = [ours, *(peer for peer, _ in peers.values())]
        own, *others = (taken.total() for taken in time_in_turns(systems, inputs))
        print(f"{shape}, {n_tokens:,} tokens: nested_mentions {n_tokens / own:,.0f} a second")
        for (name, (_, target)), taken in zip(peers.items(), others, strict=True):
            goal = f" (target {target})" if target else ""
            print(f"  {taken / own:.2f} times as fast as {name}, at {n_tokens / taken:,.0f}{goal}")


def compare_appositions(options: argparse.Namespace, docs: list[Doc]) -> None:
    (taken,) = time_in_turns([load_pipeline(options.model)], [tokens_of(doc) for doc in docs])
    syntax = sum(taken[name] for name in ("tok2vec", "tagger", "morphologizer", "parser"))
    share = taken["appositions"] / syntax
    print(f"appositions: {share:.1%} of the tagger and parser's time (target under 15%)")
    print("  " + ", ".join(f"{name} {value:.2f} s" for name, value in taken.items()))


def compare_pipelines(options: argparse.Namespace, docs: list[Doc]) -> None:
    texts, n_tokens = [doc.text for doc in docs], sum(map(len, docs))

    def time_pipeline(nlp: Language) -> float:
        sizes = batch_sizes(len(texts), n_tokens)
        return min(seconds(lambda size=size: nlp.pipe(texts, batch_size=size)) for size in sizes)

    own, stock = time_pipeline(load_pipeline(options.model)), time_pipeline(spacy.load(STOCK))
    print(
        f"whole pipeline, {n_tokens / own:,.0f} tokens a second: {stock / own:.2f} times as fast "
        f"as {STOCK}, at {n_tokens / stock:,.0f} (target 1)"
    )


def compare_loading(options: argparse.Namespace, _: list[Doc]) -> None:
    def time_loading(code: str) -> float:
        command = [sys.executable, "-c", TIME_LOADING.format(code)]
        return min(float(subprocess.check_output(command)) for _ in range(ROUNDS))

    bundled = "import spacy_nested; spacy_nested.load()"
    own = time_loading(f"spacy.load({options.model!r})" if options.model else bundled)
    stock = time_loading(f"spacy.load({STOCK!r})")
    print(f"loading, {own:.2f} s: {own / stock:.2f} times {STOCK}'s time (target under 1.5)")


ROWS = {
    "peers": compare_peers,
    "appositions": compare_appositions,
    "pipeline": compare_pipelines,
    "load": compare_loading,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="documents with sentences, such as GUM's test set")
    parser.add_argument("--model", help="the bundled pipeline by default")
    parser.add_argument("--spancat", type=Path, help="a pipeline trained on spans of 1 to 8 tokens")
    parser.add_argument("--span-finder", type=Path, help="a trained span_finder and spancat")
    parser.add_argument("--ner", type=Path, help=f"a trained ner; that of {STOCK} by default")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--documents", type=int, help="use only the first so many")
    options = parser.parse_args()
    torch.set_num_threads(1)
    docs = list(read_docs(options.data))[: options.documents]
    for row in options.rows:
        ROWS[row](options, docs)


if __name__ == "__main__":
    main()
