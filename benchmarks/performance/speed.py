"""Speed beside spaCy's own components and pipelines, as ratios measured in one run.

Every system runs on one thread and is timed in CPU seconds. The systems take turns for a few
rounds, on newly shuffled documents and at two batch sizes, and each component keeps its least
time. Tokenizing is timed only where whole pipelines are compared.
"""

import argparse
import gc
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from benchmarks.mentions.flat_names import load_peer
from benchmarks.performance.products import time_products
from spacy_nested.formats import read_docs
from spacy_nested.loading import load_pipeline

BATCH_TOKENS = (2_000, 64_000)
LONG_TOKENS = 17_000
STOCK, BERT = "en_core_web_sm", "dslim/bert-base-NER"
# It reads about a hundred words a second.
BERT_DOCUMENTS = 3
TIME_LOADING = (
    "import spacy, time; t = time.process_time(); {}('Ann ran.'); print(time.process_time() - t)"
)

Seconds = Counter[str]
# A text, or its words and their spaces.
Input = str | tuple[list[str], list[bool]]
# Takes the inputs and a batch size.
System = Callable[[Sequence[Input], int], Seconds]


def words_of(tokens: Doc | Span | Sequence[Token]) -> Input:
    return [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]


def make_docs(nlp: Language, inputs: Iterable[Input]) -> list[Doc]:
    return [nlp.make_doc(x) if isinstance(x, str) else Doc(nlp.vocab, *x) for x in inputs]


@contextmanager
def timing(taken: Seconds, name: str) -> Iterator[None]:
    # Or one system would pay for the collector's scan of all the others' models.
    gc.collect()
    gc.freeze()
    start = time.process_time()
    yield
    taken[name] = time.process_time() - start


def run_pipeline(nlp: Language, inputs: Sequence[Input], batch_size: int) -> Seconds:
    taken = Seconds()
    with timing(taken if isinstance(inputs[0], str) else Seconds(), "tokenizer"):
        docs = make_docs(nlp, inputs)
    for name, component in nlp.pipeline:
        with timing(taken, name):
            if hasattr(component, "pipe"):
                docs = list(component.pipe(docs, batch_size=batch_size))
            else:
                docs = [component(doc) for doc in docs]
    return taken


def run_products(nlp: Language, inputs: Sequence[Input], batch_size: int) -> Seconds:
    """Those of the pipeline's first encoder."""
    model = nlp.pipeline[0][1].model
    encoder = model.get_ref("tok2vec") if model.has_ref("tok2vec") else model
    return Seconds(products=time_products(encoder, make_docs(nlp, inputs)))


def run_tagger(tag: Callable, inputs: Sequence[Input], batch_size: int) -> Seconds:
    taken = Seconds()
    with timing(taken, "tagger"):
        list(map(tag, inputs))
    return taken


def time_in_turns(
    systems: dict[str, System], inputs: Sequence[Input], n_tokens: int, rounds: int
) -> dict[str, Seconds]:
    sizes = [max(1, budget * len(inputs) // n_tokens) for budget in BATCH_TOKENS]
    rng, least = random.Random(0), {name: Seconds() for name in systems}
    for _ in range(rounds):
        shuffled = rng.sample(inputs, len(inputs))
        for size in dict.fromkeys(sizes):
            for name, system in systems.items():
                for part, seconds in system(shuffled, size).items():
                    least[name][part] = min(seconds, least[name].get(part, seconds))
    return least


def report(title: str, own: Seconds, others: dict[str, Seconds], n_tokens: int) -> None:
    print(f"{title}: {n_tokens / own.total():,.0f} tokens a second")
    for name, taken in others.items():
        ratio, speed = taken.total() / own.total(), n_tokens / taken.total()
        print(f"  {ratio:.2f} times as fast as {name}, at {speed:,.0f}")


def compare_peers(options: argparse.Namespace, docs: list[Doc]) -> None:
    ours = load_pipeline(options.model or "fast")
    ours.select_pipes(enable="nested_mentions")
    peers = {"ner": spacy.load(options.ner or STOCK, enable=[] if options.ner else "ner")}
    for name, path in (("spancat", options.spancat), ("span_finder", options.span_finder)):
        if path:
            peers[name] = spacy.load(path)
        else:
            print(f"{name}: left out, since no trained pipeline was given")
    systems: dict[str, System] = {name: partial(run_pipeline, nlp) for name, nlp in peers.items()}
    systems |= {"its products": partial(run_products, ours), "ours": partial(run_pipeline, ours)}
    shapes = {
        "sentences": [sentence for doc in docs for sentence in doc.sents],
        "articles": docs,
        "one document": [[token for doc in docs for token in doc][:LONG_TOKENS]],
    }
    for shape, texts in shapes.items():
        n_tokens = sum(map(len, texts))
        taken = time_in_turns(systems, list(map(words_of, texts)), n_tokens, options.rounds)
        report(f"nested_mentions on {shape}", taken.pop("ours"), taken, n_tokens)


def compare_pipelines(options: argparse.Namespace, docs: list[Doc]) -> None:
    texts, n_tokens = [doc.text for doc in docs], sum(map(len, docs))
    stock = partial(run_pipeline, spacy.load(STOCK))
    for model in [options.model] if options.model else ["fast", "accurate"]:
        nlp = load_pipeline(model)
        systems: dict[str, System] = {STOCK: stock, "its products": partial(run_products, nlp)}
        systems["ours"] = partial(run_pipeline, nlp)
        taken = time_in_turns(systems, texts, n_tokens, options.rounds)
        report(f"{model}, whole", own := taken.pop("ours"), taken, n_tokens)
        print("  " + ", ".join(f"{name} {part / own.total():.1%}" for name, part in own.items()))


def compare_bare(options: argparse.Namespace, docs: list[Doc]) -> None:
    bare, loaded = spacy.blank("en"), load_pipeline("fast")
    bare.add_pipe("nested_mentions")
    loaded.select_pipes(enable=["tok2vec", "nested_mentions"])
    systems: dict[str, System] = {"in load()": partial(run_pipeline, loaded)}
    systems["bare"] = partial(run_pipeline, bare)
    n_tokens = sum(map(len, docs))
    taken = time_in_turns(systems, list(map(words_of, docs)), n_tokens, options.rounds)
    report("nested_mentions from a bare add_pipe", taken.pop("bare"), taken, n_tokens)


def compare_bert(options: argparse.Namespace, docs: list[Doc]) -> None:
    docs, models = (
        docs[:BERT_DOCUMENTS],
        [options.model] if options.model else ["accurate", "large"],
    )
    systems: dict[str, System] = {BERT: partial(run_tagger, load_peer(BERT))}
    systems |= {model: partial(run_pipeline, load_pipeline(model)) for model in models}
    n_tokens = sum(map(len, docs))
    taken = time_in_turns(systems, [doc.text for doc in docs], n_tokens, rounds=1)
    for model in models:
        title = f"{model}, whole, on {n_tokens:,} tokens"
        report(title, taken[model], {BERT: taken[BERT]}, n_tokens)


def compare_loading(options: argparse.Namespace, _: list[Doc]) -> None:
    def time_loading(code: str) -> float:
        command = [sys.executable, "-c", TIME_LOADING.format(code)]
        return min(float(subprocess.check_output(command)) for _ in range(options.rounds))

    stock = time_loading(f"spacy.load({STOCK!r})")
    for model in [options.model] if options.model else ["fast", "accurate"]:
        own = time_loading(f"from spacy_nested.loading import *; load_pipeline({model!r})")
        print(f"{model}, to its first result: {own:.2f} s, {own / stock:.2f} times {STOCK}'s time")


ROWS = {
    "peers": compare_peers,
    "pipeline": compare_pipelines,
    "bare": compare_bare,
    "bert": compare_bert,
    "load": compare_loading,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="documents with sentences, such as GUM's test set")
    parser.add_argument("--model", help="a pipeline to time in place of the bundled ones")
    parser.add_argument("--spancat", type=Path, help="a pipeline trained on spans of 1 to 8 tokens")
    parser.add_argument("--span-finder", type=Path, help="a trained span_finder and spancat")
    parser.add_argument("--ner", type=Path, help=f"a trained ner; that of {STOCK} by default")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--documents", type=int, help="use only the first so many")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    docs = list(read_docs(options.data))[: options.documents]
    for row in options.rows:
        ROWS[row](options, docs)


if __name__ == "__main__":
    main()
