"""How useful a pipeline's answers are on GUM: names, kinds, and appositions of people and firms.

Give documents that the pipeline was not trained on. It reads their raw text.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested.annotations import KINDS, get_appositions, get_kind, get_name
from spacy_nested.formats import doc_id, read_docs
from spacy_nested.loading import load_pipeline
from spacy_nested.scoring.metrics import CharBounds, bounds_of
from spacy_nested.scoring.prediction import predict

PEOPLE_AND_ORGANISATIONS = {"person", "organization"}
PEER_LABELS = {"PERSON", "ORG", "GPE", "LOC", "FAC"}


def kinds_of(doc: Doc) -> dict[tuple[CharBounds, str], str | None]:
    return {(bounds_of(span), span.label_): get_kind(span) for span in doc.spans["sc"]}


def named_mentions(doc: Doc) -> set:
    return {mention for mention, kind in kinds_of(doc).items() if kind == "name"}


def bare_names(doc: Doc) -> set:
    return {(bounds_of(name), span.label_) for span in doc.spans["sc"] if (name := get_name(span))}


def described_people_and_organisations(doc: Doc) -> set:
    """GUM links neither ages nor titles, so those cannot be scored."""
    return {
        (bounds_of(apposition.head), bounds_of(attr))
        for apposition in get_appositions(doc)
        if apposition.label_ in PEOPLE_AND_ORGANISATIONS
        for attr, kind in zip(apposition.attrs, apposition.kinds, strict=True)
        if kind not in ("age", "title")
    }


def print_f_scores(examples: Sequence[Example]) -> None:
    print("| Found exactly | Gold | P | R | F1 |\n|---|---|---|---|---|")
    for title, read in (
        ("Mentions of the kind `name`, with their labels", named_mentions),
        ("Bare names with labels, against the same rules on gold mentions", bare_names),
        ("Appositions of people and organisations, with roles", described_people_and_organisations),
    ):
        score = PRFScore()
        for example in examples:
            score.score_set(read(example.predicted), read(example.reference))
        figures = " | ".join(f"{100 * value:.1f}" for value in score.to_dict().values())
        print(f"| {title} | {score.tp + score.fn} | {figures} |")


def print_kinds(examples: Sequence[Example]) -> None:
    total, right = Counter(), Counter()
    for example in examples:
        gold, predicted = kinds_of(example.reference), kinds_of(example.predicted)
        for mention in gold.keys() & predicted.keys():
            total.update((gold[mention], "all"))
            if gold[mention] == predicted[mention]:
                right.update((gold[mention], "all"))
    print("| Gold kind | Correct spans | Right kind |\n|---|---|---|")
    for kind in (*KINDS, "all"):
        print(f"| {kind} | {total[kind]} | {percent(right[kind], total[kind])} |")


def trimmed(entity: Span) -> Span:
    """The peer's entities may have an article and a possessive, which no name has."""
    start = int(len(entity) > 1 and entity[0].lower_ == "the")
    end = len(entity) - int(len(entity) > start + 1 and entity[-1].tag_ == "POS")
    return entity[start:end]


def print_peer_entities(examples: Sequence[Example], peer_docs: Iterable[Doc]) -> None:
    total, equal = 0, Counter()
    for example, peer_doc in zip(examples, peer_docs, strict=True):
        entities = [entity for entity in peer_doc.ents if entity.label_ in PEER_LABELS]
        exact, bare = set(map(bounds_of, entities)), set(map(bounds_of, map(trimmed, entities)))
        total += len(entities)
        for title, found in (
            ("a predicted mention", {bounds for bounds, _ in kinds_of(example.predicted)}),
            ("a predicted `name`", {bounds for bounds, _ in bare_names(example.predicted)}),
            ("a gold mention's `name`", {bounds for bounds, _ in bare_names(example.reference)}),
        ):
            equal[title, "exact"] += len(exact & found)
            equal[title, "bare"] += len(bare & found)
    print(f"| Of {total} peer entities, equal to | As they are | Without 'the' and ''s' |")
    print("|---|---|---|")
    for title in dict.fromkeys(title for title, _ in equal):
        shares = (percent(equal[title, form], total) for form in ("exact", "bare"))
        print(f"| {title} | {' | '.join(shares)} |")


def percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}%" if whole else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="converted GUM, such as test.spacy")
    parser.add_argument("--model", help="the bundled pipeline by default")
    parser.add_argument("--peer", default="en_core_web_md")
    options = parser.parse_args()
    nlp, peer = load_pipeline(options.model), spacy.load(options.peer)
    golds = [doc for path in options.data for doc in read_docs(path)]
    examples = list(predict(nlp, golds, gold_tokens=False))
    news = [example for example in examples if doc_id(example.reference).startswith("GUM_news_")]
    for title, chosen in (("All genres", examples), ("News", news)):
        print(f"\n## {title}: {len(chosen)} documents\n")
        print_f_scores(chosen)
        print()
        print_kinds(chosen)
        print()
        print_peer_entities(chosen, peer.pipe(example.reference.text for example in chosen))


if __name__ == "__main__":
    main()
