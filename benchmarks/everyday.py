"""What text as people have it costs: F1 from gold tokens, from raw text, and from retyped text.

Each retyping keeps every character's offset, so the gold spans still apply.
"""

import argparse
import re
from pathlib import Path

from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.formats import read_docs
from spacy_nested.loading import load_pipeline
from spacy_nested.scoring import score_mentions
from spacy_nested.scoring.prediction import predict


def recase(text: str, change) -> str:
    return "".join(change(letter) if len(change(letter)) == 1 else letter for letter in text)


def curl(text: str) -> str:
    text = re.sub(r"(?<![^\s(\[])'", "‘", re.sub(r'(?<![^\s(\[])"', "“", text))
    return text.replace('"', "”").replace("'", "’")


RETYPINGS = {
    "Raw text": str,
    "Wrapped at 70 columns": lambda text: re.sub(r"(.{1,70}) ", r"\1\n", text),
    "Curly quotes": curl,
    "All lower case": lambda text: recase(text, str.lower),
    "All capitals": lambda text: recase(text, str.upper),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="annotated documents, such as GUM's test set")
    parser.add_argument("--model", help="the bundled pipeline by default")
    options = parser.parse_args()
    nlp, golds = load_pipeline(options.model), list(read_docs(options.data))
    nlp.select_pipes(enable="nested_mentions")

    def report(title: str, predicted: list[Doc]) -> None:
        scores = score_mentions(list(map(Example, predicted, golds)), "sc")
        print(f"{title}: {100 * scores['spans_sc_f']:.1f}")

    report("Gold tokens", [each.predicted for each in predict(nlp, golds, gold_tokens=True)])
    for title, retype in RETYPINGS.items():
        report(title, list(nlp.pipe(retype(gold.text) for gold in golds)))


if __name__ == "__main__":
    main()
