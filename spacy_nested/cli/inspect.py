"""`spacy-nested inspect`: what a corpus holds, and what would go wrong in training."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from spacy_nested.cli.gold import Encoding, Format, listed, read_gold, warn, warn_left_out
from spacy_nested.formats import doc_id
from spacy_nested.formats.conversion.splits import find_splits
from spacy_nested.formats.reading import blank_pipeline
from spacy_nested.render.score_tables import print_profiles
from spacy_nested.scoring.inspection import Profile, case_variants, profile_corpus, shared_documents
from spacy_nested.training.tokenizer import CONFIG_LINES, FineTokenizer

STOCK, FINE = "spaCy's tokenizer", "the fine tokenizer"


def inspect(
    data: Annotated[
        list[Path],
        typer.Argument(help="One file or folder per split, or a folder with train, dev and test."),
    ],
    lang: Annotated[str, typer.Option(help="The language, which chooses the tokenizer.")] = "en",
    spans_key: Annotated[str, typer.Option(help="The span group to read from .spacy.")] = "sc",
    format: Format = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show what a corpus holds, and what would go wrong in training."""
    nlp = blank_pipeline(lang)
    tokenizers = {STOCK: nlp.tokenizer, FINE: FineTokenizer(nlp.vocab)}
    profiles = {}
    for split, path in name_splits(data).items():
        docs = read_gold(path, format, lang, encoding, spans_key)
        named = ((doc_id(doc) or doc[:10].text, doc) for doc in docs)
        profiles[split] = profile_corpus(named, spans_key, tokenizers)
    stock, fine = (
        [text for profile in profiles.values() for text in profile.inexpressible[tokenizer]]
        for tokenizer in tokenizers
    )
    print_profiles(profiles, tokenizers if stock else [STOCK])
    for problem in find_problems(profiles, spans_key):
        warn(problem)
    if stock:
        examples = listed(list(dict.fromkeys(stock))[:3])
        warn(f"Mentions that start or end inside a token: {len(stock):,}, such as {examples}.")
    if len(fine) < len(stock):
        advice = f"The fine tokenizer leaves {len(fine):,}. To train with it, put in the config:"
        typer.echo(f"{advice}\n{CONFIG_LINES}", err=True)


def name_splits(paths: list[Path]) -> dict[str, Path]:
    """The splits by the names to show: their stems, unless two are the same."""
    if len(paths) == 1 and (splits := find_splits(paths[0])):
        warn_left_out(paths[0], splits.values())
        return splits
    by_stem = {path.resolve().stem: path for path in paths}
    return by_stem if len(by_stem) == len(paths) else {str(path): path for path in paths}


def find_problems(profiles: dict[str, Profile], key: str) -> Iterator[str]:
    for name, profile in profiles.items():
        if not profile.labels and profile.keys - {key}:
            keys = listed(sorted(profile.keys - {key}))
            yield f"{name} has no mentions under {key!r}. Give --spans-key one of {keys}."
        elif not profile.labels and not profile.counts["appositions"]:
            yield f"{name} has no mentions or appositions, so there is nothing to learn or score."
    for labels in case_variants(profiles.values()):
        yield f"Labels differ only in case: {listed(labels)}."
    if "train" in profiles:
        labels = [label for profile in profiles.values() for label in profile.labels]
        if unseen := sorted(set(labels) - set(profiles["train"].labels)):
            yield f"Labels that never occur in train: {listed(unseen)}."
    for first, second, names in shared_documents(profiles):
        yield f"Documents in both {first} and {second}: {len(names):,} ({listed(names, 3)})."
