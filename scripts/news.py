"""The Wikinews articles, and their stand-off labels in assets/news."""

import csv
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly

from spacy_nested.errors import InputError

LABELS_PATH = Path(__file__).parents[1] / "assets" / "news"
SPLITS = ("train", "dev", "test")


def read_articles(corpora: Path) -> dict[str, str]:
    """Each article's text by its address."""
    files = sorted((corpora / "wikinews").glob("*.csv"))
    if not files:
        raise InputError("holds no articles. Run `spacy project assets`.", corpora / "wikinews")
    csv.field_size_limit(10**7)
    articles = {}
    for file in files:
        with file.open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines):
                articles[row["url"]] = f"{row['title']}\n\n{row['text']}"
    return articles


def read_labelled(corpora: Path, split: str) -> Iterator[dict[str, Any]]:
    """The records of a split, as assets/news/GUIDELINES.md describes them, with their `text`."""
    articles, path = read_articles(corpora), LABELS_PATH / f"{split}.jsonl"
    for record in srsly.read_jsonl(path):
        text = articles.get(record["url"], "")
        if sha256(text.encode()).hexdigest() != record["sha256"]:
            raise InputError(f"the text of {record['url']} is not the one that was labelled", path)
        yield record | {"text": text}


def read_unlabelled(corpora: Path) -> Iterator[str]:
    labelled = {record["url"] for split in SPLITS for record in read_labelled(corpora, split)}
    return (text for url, text in read_articles(corpora).items() if url not in labelled)
