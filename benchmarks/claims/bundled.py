"""A pipeline's claims beside the rules' and a baseline of dependency patterns; errors; time.

A claim is right if its relation, both entities and its value are, so a pronoun that is linked to
the wrong name makes it wrong. KnowledgeNet is scored twice: our guidelines take only the town of
"Austin, Texas", and it takes both.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from benchmarks.claims import measures
from benchmarks.claims.measures import Answer
from benchmarks.claims.patterns import Patterns
from recipe.data import gum, knowledgenet, news, written
from spacy_nested.annotations import Claim, get_claims
from spacy_nested.claims.rules import find_claims
from spacy_nested.extraction.pipeline import Pipeline
from spacy_nested.scoring.claims import extent_of
from spacy_nested.training.readers.corpus import unannotated

SYSTEMS: dict[str, Callable[[Doc], list[Claim]]] = {
    "component": get_claims,
    "rules": find_claims,
    "dependency patterns": lambda doc: list(dict.fromkeys(Patterns(doc))),
}
LABELLED = ("news", "genres", "written")
LIST_LENGTHS = (500, 5000)


def annotate(nlp: Language, corpora: Path, split: str) -> dict[str, list[Example]]:
    def read(golds: Iterable[Doc]) -> list[Example]:
        golds = list(golds)
        docs = nlp.pipe(Doc(nlp.vocab).from_bytes(unannotated(gold).to_bytes()) for gold in golds)
        return list(map(Example, docs, golds))

    sets = {
        "news": read(news.read(corpora, split)),
        "genres": read(gum.read_claims(corpora, split)),
        "written": read(written.read(corpora, split)),
        "knowledgenet": read(knowledgenet.read(corpora, split)),
    }
    docs = (example.predicted for example in sets["knowledgenet"])
    sets["regions"] = list(map(Example, docs, knowledgenet.read(corpora, split, regions=True)))
    return sets


def measure(answers: dict[str, list[Answer]]) -> dict[str, str]:
    labelled = [answer for name in LABELLED for answer in answers[name]]
    verdicts = {name: measures.judge_all(answers[name]) for name in LABELLED}
    return {
        **{
            f"Precision, recall: {name}": measures.precision_and_recall(verdicts[name])
            for name in LABELLED
        },
        "Unstated claims given as stated": measures.share_wrong(measures.find_leaks(labelled)),
        "Past positions given as present": measures.share_wrong(measures.find_revivals(labelled)),
        "KnowledgeNet F1 (precision, recall)": measures.score_knowledgenet(answers["knowledgenet"]),
        "The same with regions": measures.score_knowledgenet(answers["regions"]),
        "Calibration error": measures.calibration_error(verdicts["news"] + verdicts["genres"]),
    }


def report(sets: dict[str, list[Example]], systems: list[str], *, shows_errors: bool) -> None:
    answers = {
        system: {name: [(e, SYSTEMS[system](e.predicted)) for e in sets[name]] for name in sets}
        for system in systems
    }
    columns = [measure(answers[system]) for system in systems]
    print("| |", " | ".join(systems), "|\n" + "|---" * (len(systems) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(column[row] for column in columns), "|")
    own = answers[systems[0]]
    for name in LABELLED[:2]:
        print(
            f"\nErrors of the {systems[0]}, {name}:", measures.count_errors(own[name]).most_common()
        )
    if shows_errors:
        labelled = [answer for name in LABELLED for answer in own[name]]
        errors = sorted(measures.sort_errors(labelled), key=lambda error: error[0])
        errors += [("stated", c) for _, c, is_wrong in measures.find_leaks(labelled) if is_wrong]
        errors += [("present", c) for _, c, wrong in measures.find_revivals(labelled) if wrong]
        for cause, claim in errors:
            print(f"{cause}: {describe(claim)}")


def describe(claim: Claim) -> str:
    start, end = extent_of(claim)
    around = " ".join(claim.subject.doc.text[max(start - 40, 0) : end + 40].split())
    parts = (claim.subject, claim.relation, claim.object, claim.value, claim.confidence)
    return " | ".join(" ".join(str(part or "").split()) for part in parts) + f" <- {around}"


def time_list(nlp: Language, count: int) -> float:
    """CPU seconds for one sentence that lists so many names, after the encoder has run."""
    doc = nlp.make_doc(", ".join(f"Ann Lee{number}" for number in range(count)))
    for name in {"encoder", "tok2vec"}.intersection(nlp.pipe_names):
        doc = nlp.get_pipe(name)(doc)
    doc.spans["sc"] = [Span(doc, start, start + 2, "person") for start in range(0, len(doc), 3)]
    started = time.process_time()
    (nlp.get_pipe("claims") if "claims" in nlp.pipe_names else find_claims)(doc)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="large")
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--errors", action="store_true", help="print every error")
    arguments = parser.parse_args()
    pipeline = Pipeline(arguments.model)
    # As `extract` runs it, but with the parser, which the baseline needs.
    pipeline.set_coreference(True)
    pipeline.configure("appositions", {"titles": True})
    nlp = pipeline.get()
    systems = [name for name in SYSTEMS if name != "component" or "claims" in nlp.pipe_names]
    report(
        annotate(nlp, arguments.corpora, arguments.split), systems, shows_errors=arguments.errors
    )
    short, long = (time_list(nlp, count) for count in LIST_LENGTHS)
    print(
        f"A list of {LIST_LENGTHS[1]:,} names takes {long / short:.1f} times one a tenth as long."
    )


if __name__ == "__main__":
    main()
