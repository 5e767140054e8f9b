"""What `extract` says on standard error while it runs, and at the end."""

from collections.abc import Generator, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import typer
from rich.console import Console
from rich.progress import Progress

from spacy_nested.cli.common import counted
from spacy_nested.extraction.runner import Result
from spacy_nested.formats import Tally
from spacy_nested.messages import printable

REFRESH_SECONDS = 0.2


@dataclass(slots=True)
class Totals:
    documents: int = 0
    mentions: int = 0
    appositions: int = 0

    def __str__(self) -> str:
        counts = {
            "document": self.documents,
            "mention": self.mentions,
            "apposition": self.appositions,
        }
        return ", ".join(counted(number, noun) for noun, number in counts.items())

    def report(self, tally: Tally, destination: Path | None) -> None:
        for (what, reason), finding in tally.skipped.items():
            skipped = counted(finding.count, what.removesuffix("s"))
            typer.echo(
                printable(f"Skipped {skipped} ({reason}), first {finding.example}"), err=True
            )
        if destination is not None:
            typer.echo(printable(f"Wrote {destination}: {self}"), err=True)


def track(
    results: Iterable[Result], totals: Totals, characters: int | None, *, show: bool
) -> Generator[Any, None, None]:
    """Each encoded document, counted in `totals`, under a bar that measures `characters`."""
    progress = Progress(
        console=Console(stderr=True),
        # Workers are forked later, and must not inherit a lock that a drawing thread holds.
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
        transient=True,
    )
    task = progress.add_task(str(totals), total=characters)
    drawn = monotonic()
    with progress if show else nullcontext():
        for result in results:
            totals.documents += 1
            totals.mentions += result.mentions
            totals.appositions += result.appositions
            progress.advance(task, result.characters)
            if show and monotonic() - drawn > REFRESH_SECONDS:
                progress.update(task, description=str(totals), refresh=True)
                drawn = monotonic()
            yield result.encoded
