"""Every corpus that the bundled pipelines learn from, as Docs with the gold that it has."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans

from scripts import news, open_text
from spacy_nested.annotations import (
    Apposition,
    Entity,
    get_appositions,
    get_entities,
    set_appositions,
    set_entities,
)
from spacy_nested.cli.steps import convert_named
from spacy_nested.formats import read_docs

GOLD_SOURCES = ("gum", "news", "litbank", "gap", "docred", "uner", "wikigold")
SOURCES = (*GOLD_SOURCES, "wikipedia", "interviews", "wordnet")
NAMES_KEY = "names"
NAME_LABELS = ("person", "organization", "place", "other")
_FLAT_LABELS = {"PER": "person", "ORG": "organization", "LOC": "place", "MISC": "other"}
_DATELINE = re.compile(r"\s*(\w+day), (\w+ \d+, \d{4})")
_GAP_MEMBERS = ("Pronoun", "A", "B")

_make_doc = spacy.blank("en").make_doc
Reader = Callable[[Path, random.Random], Iterator[Doc]]


def gather(corpora: Path, output: Path, limit: int | None = None) -> None:
    """Write a `.spacy` file for each source. Those named `*-dev` are only for scoring."""
    for name in ("gum", "gum-open", "litbank"):
        convert_named(name, output / name, corpora)
    readers: dict[str, Reader] = {
        "gum": lambda *_: read_docs(output / "gum-open" / "train.spacy"),
        "gum-dev": lambda *_: read_docs(output / "gum-open" / "dev.spacy"),
        "gum-unseen-dev": lambda *_: _unseen_genres(output),
        "litbank": lambda _, rng: _litbank(output / "litbank" / "train.spacy", rng),
        "news": lambda *_: read_news("train", corpora),
        "news-dev": lambda *_: read_news("dev", corpora),
        "interviews": lambda *_: map(_make_doc, news.read_unlabelled(corpora)),
        "gap": _gap,
        "docred": _docred,
        "uner": _uner,
        "wikigold": _wikigold,
        "wikipedia": lambda *given: map(_make_doc, open_text.wikipedia_passages(*given)),
        "wordnet": lambda *given: map(_make_doc, open_text.wordnet_passages(*given)),
    }
    for name, read in readers.items():
        # Stored parses number their tags by all of GUM's.
        docs = list(read(corpora, random.Random(0)))[: None if name == "gum" else limit]
        DocBin(docs=docs).to_disk(output / f"{name}.spacy")
        print(f"{name}: {len(docs):,} documents, {sum(map(len, docs)):,} tokens")


def _unseen_genres(folder: Path) -> Iterator[Doc]:
    seen = {doc.text for doc in read_docs(folder / "gum-open" / "dev.spacy")}
    return (doc for doc in read_docs(folder / "gum" / "dev.spacy") if doc.text not in seen)


def _span(doc: Doc, bounds: Sequence[int], label: str = "") -> Span:
    return doc.char_span(bounds[0], bounds[1], label, alignment_mode="expand")


def _from_words(words: Sequence[str], rng: random.Random) -> tuple[Doc, Callable[..., Span]]:
    """The Doc with spaCy's own tokens, and a way from the words' offsets to its spans."""
    text, bounds = open_text.join_words(words, rng)
    doc = _make_doc(text)
    return doc, lambda start, end, label="": _span(
        doc, (bounds[start][0], bounds[end - 1][1]), label
    )


def read_news(split: str, corpora: Path) -> Iterator[Doc]:
    for record in news.read_labelled(corpora, split):
        doc = _make_doc(record["text"])
        doc.spans[NAMES_KEY] = filter_spans([_span(doc, name, name[2]) for name in record["names"]])
        chains = defaultdict(list)
        for *bounds, chain in (*record["names"], *record["references"]):
            if chain is not None:
                chains[chain].append(_span(doc, bounds))
        set_entities(doc, map(Entity, chains.values()))
        pairs = [pair for pair in record["pairs"] if pair["kind"] != "copula"]
        # The labels leave out the dateline, which would teach that no date is ever said twice.
        if date := _DATELINE.match(doc.text, doc.text.index("\n\n")):
            pairs.append({"head": date.span(1), "attr": date.span(2), "kind": "other"})
        set_appositions(doc, [_apposition(doc, pair) for pair in pairs])
        yield doc


def _apposition(doc: Doc, pair: dict[str, Any]) -> Apposition:
    head, attr, role, organization = (
        _span(doc, pair[part]) if part in pair else None
        for part in ("head", "attr", "role", "organization")
    )
    return Apposition(head, [attr], [pair["kind"]], roles=[role], organizations=[organization])


def _litbank(path: Path, rng: random.Random) -> Iterator[Doc]:
    for gold in read_docs(path):
        words = [token.text for token in gold if not token.is_space]
        places = [0]
        for token in gold:
            places.append(places[-1] + (not token.is_space))
        doc, span = _from_words(words, rng)
        set_entities(
            doc,
            [
                Entity(span(places[m.start], places[m.end], m.label_) for m in entity.mentions)
                for entity in get_entities(gold)
            ],
        )
        members = (
            [span(places[m.start], places[m.end]) for m in (each.head, *each.attrs)]
            for each in get_appositions(gold)
        )
        set_appositions(doc, [Apposition(head, attrs) for head, *attrs in members])
        yield doc


def _gap(corpora: Path, rng: random.Random) -> Iterator[Doc]:
    with (corpora / "gap" / "gap-development.tsv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            doc = _make_doc(row["Text"])
            starts = {member: int(row[f"{member}-offset"]) for member in _GAP_MEMBERS}
            spans = {key: _span(doc, (at, at + len(row[key]))) for key, at in starts.items()}
            linked = [key for key in _GAP_MEMBERS if row.get(f"{key}-coref", "TRUE") == "TRUE"]
            apart = [Entity([span]) for key, span in spans.items() if key not in linked]
            set_entities(doc, [Entity(spans[key] for key in linked), *apart])
            yield doc


def _docred(corpora: Path, rng: random.Random) -> Iterator[Doc]:
    for record in srsly.read_json(corpora / "docred" / "dev_revised.json"):
        sentences = [[word.strip() or "-" for word in words] for words in record["sents"]]
        doc, span = _from_words([word for words in sentences for word in words], rng)
        offsets = [sum(map(len, sentences[:count])) for count in range(len(sentences))]
        clusters = [
            list(
                {
                    span(*(offsets[name["sent_id"]] + at for at in name["pos"]), label): None
                    for name in cluster
                    if (label := _FLAT_LABELS.get(name["type"]))
                }
            )
            for cluster in record["vertexSet"]
        ]
        doc.spans[NAMES_KEY] = filter_spans([name for names in clusters for name in names])
        # Its places include adjectives ("French"), in the cluster of their country.
        kept = [names for names in clusters if names and names[0].label_ in NAME_LABELS[:2]]
        set_entities(doc, map(Entity, kept))
        yield doc


def _uner(corpora: Path, rng: random.Random) -> Iterator[Doc]:
    for file in sorted((corpora / "uner").glob("*.iob2")):
        for document in file.read_text(encoding="utf-8").split("# newdoc")[1:]:
            lines = (line.split("\t") for line in document.splitlines() if line[:1].isdigit())
            yield _from_tags([(line[1], line[2]) for line in lines], rng)


def _wikigold(corpora: Path, rng: random.Random) -> Iterator[Doc]:
    text = (corpora / "wikigold" / "wikigold.conll.txt").read_text(encoding="utf-8")
    for document in filter(str.strip, text.split("-DOCSTART- O")):
        yield _from_tags([line.split() for line in document.splitlines() if line], rng)


def _from_tags(tagged: Sequence[Sequence[str]], rng: random.Random) -> Doc:
    doc, span = _from_words([word for word, _ in tagged], rng)
    runs: list[list] = []
    for at, (_, tag) in enumerate(tagged):
        if label := _FLAT_LABELS.get(tag[2:]):
            if tag[0] == "I" and runs and runs[-1][1:] == [at, label]:
                runs[-1][1] += 1
            else:
                runs.append([at, at + 1, label])
    doc.spans[NAMES_KEY] = filter_spans([span(*run) for run in runs])
    return doc
