"""The steps that rebuild the bundled pipelines, which `spacy project run bundle` calls in order."""

from pathlib import Path

import typer

from scripts import packing, sources, students, syntax, teacher
from scripts.models import load_small
from spacy_nested.messages import reporting_errors

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
@reporting_errors()
def gather(corpora: Path, work: Path, limit: int = 0) -> None:
    """Convert every source, or only the first LIMIT documents of each but GUM."""
    sources.gather(corpora, work / "sources", limit or None)


@app.command()
@reporting_errors()
def teach(
    work: Path,
    silver: Path,
    encoder: str = teacher.TEACHER,
    steps: int = 0,
) -> None:
    """Train the teacher, or go on from its checkpoint, and write its labels to SILVER."""
    trained = teacher.teach(work / "sources", work / "teacher", encoder, steps or None)
    teacher.write_labels(trained, work / "sources", silver, sources.SOURCES)


@app.command()
@reporting_errors()
def learn(
    work: Path,
    silver: Path,
    start: Path,
    model: str,
    encoder: str = students.ENCODER,
    steps: int = 0,
) -> None:
    """Train MODEL on gold and on the labels in SILVER, or go on from its last checkpoint."""
    student, output = students.STUDENTS[model](encoder), work / "students" / model
    students.learn(work / "sources", silver, output, student, load_small(start), steps or None)


@app.command()
@reporting_errors()
def parse(work: Path, parser: str, model: str, steps: int = 0) -> None:
    """Train a tagger and a parser on the vectors of MODEL, from GUM and from PARSER's parses."""
    student, output = work / "students" / model, work / "syntax" / model
    syntax.train_syntax(student, work / "sources", parser, output, steps or None)


@app.command()
@reporting_errors()
def pack(work: Path, model: str, output: Path, steps: int = 0) -> None:
    """Join the components of MODEL, calibrate them, and write the pipeline to OUTPUT."""
    packing.pack(work, model, output, steps or None)


if __name__ == "__main__":
    app()
