"""The openly licensed text that the bundled pipeline's teacher labels."""

import random
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import srsly

from spacy_nested.formats import read_docs
from spacy_nested.formats.files import atomic_output, read_lines
from spacy_nested.messages import run_command

_PASSAGE_WORDS = 70
# The model should also cope with text that arrives tokenized.
_LEFT_TOKENIZED = 0.1
_SPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r'" (.*?) "', r'"\1"'),
        (r" ([,.;:!?%)\]”’]|n['’]t\b|['’](?:s|d|m|re|ve|ll)\b)", r"\1"),
        (r"([(\[“‘$£]) ", r"\1"),
        (r"(?<=\w) ([-/]) (?=\w)", r"\1"),
        (r"(?<=s) ' ", "' "),
    )
]


def write_open_text(wikipedia: Path, litbank: Path, wordnet: Path, output: Path) -> None:
    """From WikiSplit's folder, LitBank's training split as `.spacy`, and `wordnet.zip`."""
    rng = random.Random(0)
    wiki = [
        line.split("\t")[0].replace("''", '"').replace(" -- ", " – ")
        for file in sorted(wikipedia.glob("*.tsv"))
        for _, line in read_lines(file)
        if line
    ]
    examples = list(dict.fromkeys(_wordnet_examples(wordnet)))
    rng.shuffle(wiki)
    rng.shuffle(examples)
    novels = ([sentence.text.strip() for sentence in doc.sents] for doc in read_docs(litbank))
    passages = [passage for part in (wiki, examples, *novels) for passage in _passages(part)]
    texts = (text if rng.random() < _LEFT_TOKENIZED else _respace(text) for text in passages)
    with atomic_output(output) as draft:
        srsly.write_jsonl(draft, ({"text": text} for text in texts))


def _wordnet_examples(archive: Path) -> Iterator[str]:
    """They bring the everyday nouns that an encyclopedia and old novels lack."""
    with zipfile.ZipFile(archive) as wordnet:
        for part in ("noun", "verb", "adj", "adv"):
            for example in re.findall(
                r'"([^"\n]+)"', wordnet.read(f"wordnet/data.{part}").decode()
            ):
                if example.count(" ") >= 3 and example[0].isalpha():
                    yield example[0].upper() + example[1:] + "." * (example[-1] not in ".!?")


def _passages(sentences: Iterable[str]) -> Iterator[str]:
    words: list[str] = []
    for sentence in map(str.split, sentences):
        if words and len(words) + len(sentence) > _PASSAGE_WORDS:
            yield " ".join(words)
            words = []
        words += sentence
    yield " ".join(words)


def _respace(text: str) -> str:
    for pattern, replacement in _SPACING:
        text = pattern.sub(replacement, text)
    return text


if __name__ == "__main__":
    run_command(write_open_text)
