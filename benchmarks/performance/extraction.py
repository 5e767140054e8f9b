"""`extract --table index` beside another release of the package, as ratios measured in one run.

The releases take turns on one core, and each keeps its least CPU time, start-up included.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_nested.formats import Tally
from spacy_nested.formats.texts.listing import list_files
from spacy_nested.formats.texts.stream import TextReader


def write_articles(source: Path, count: int, output: Path) -> int:
    """Returns the number of words. A source with too few articles is read again."""
    texts = [each.text for each in TextReader().read(list_files([source], None, Tally()), Tally())]
    articles = list(islice(cycle(texts), count))
    output.write_text("".join(json.dumps({"text": text}) + "\n" for text in articles))
    return sum(len(text.split()) for text in articles)


def time_extraction(python: str, model: str, articles: Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    command = [python, "-m", "spacy_nested", "extract", articles.name, "--model", model]
    command += ["--table", "index", "--output", "index.csv", "--n-process", "1"]
    before, settings = spent(), os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(command, check=True, capture_output=True, cwd=articles.parent, env=settings)
    return spent() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="any input of extract")
    parser.add_argument("python", help="the Python that has the other release installed")
    parser.add_argument("--models", nargs="+", default=["fast", "accurate"])
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        articles = Path(folder, "articles.jsonl")
        n_words = write_articles(options.articles, options.count, articles)
        for model in options.models:
            rounds = [
                [
                    time_extraction(each, model, articles)
                    for each in (sys.executable, options.python)
                ]
                for _ in range(options.rounds)
            ]
            own, other = map(min, zip(*rounds, strict=True))
            print(f"{model}, on {n_words:,} words: {own:.1f} s, {other / own:.2f} times as fast")


if __name__ == "__main__":
    main()
