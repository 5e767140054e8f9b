"""What `inspect` and `evaluate` share: reading annotated data, and warning about it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from spacy_nested.errors import InputError
from spacy_nested.formats import Tally, read_docs
from spacy_nested.formats.tally import quote
from spacy_nested.render.terminal import printable

Format = Annotated[
    str | None, typer.Option(help="The data's format, where its name and contents leave it open.")
]
Encoding = Annotated[str, typer.Option(help="The encoding of text files.")]


def read_gold(path: Path, format: str | None, lang: str, encoding: str, key: str) -> Iterator[Doc]:
    tally = Tally()
    docs = read_docs(path, format=format, lang=lang, encoding=encoding, spans_key=key, tally=tally)
    if (first := next(docs, None)) is None:
        raise InputError("holds no documents", path)
    yield first
    yield from docs
    for (what, reason), finding in tally.skipped.items():
        warn(f"Skipped {what}: {finding.count:,} ({reason}), as in {finding.example}")


def warn(message: str) -> None:
    typer.echo(f"Warning: {printable(message)}", err=True)


def listed(names: Sequence[str], limit: int = 20) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(quote, names[:limit])) + rest
