"""The steps that rebuild the bundled pipelines, which `spacy project run bundle` calls in order."""

from pathlib import Path

import typer

from scripts import drafts, packing, sources, students, syntax, teacher, tuning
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
def draft(work: Path, silver: Path, start: Path) -> None:
    """Write the labels of the small pipeline START to SILVER."""
    drafts.write_drafts(work / "sources", silver, load_small(start))


@app.command()
@reporting_errors()
def tune(
    work: Path,
    silver: Path,
    start: Path,
    model: str,
    encoder: str = students.STUDENT,
    steps: int = 0,
) -> None:
    """Train MODEL on gold and on the drafts in SILVER, or go on from its last checkpoint."""
    student, output = (
        tuning.choose_student(model, encoder, steps or None),
        work / "students" / model,
    )
    tuning.tune(work / "sources", silver, output, student, load_small(start))


@app.command()
@reporting_errors()
def teach(
    work: Path, silver: Path, encoder: str = teacher.TEACHER, device: str = "cpu", steps: int = 0
) -> None:
    """Train the teacher, and write its labels to SILVER."""
    teacher.teach(work / "sources", silver, encoder, device, steps or None)


@app.command()
@reporting_errors()
def learn(
    work: Path, silver: Path, encoder: str = students.STUDENT, device: str = "cpu", steps: int = 0
) -> None:
    """Train both students on the labels in SILVER."""
    chosen = students.choose_students(encoder, steps or None)
    students.learn(work / "sources", silver, work / "students", chosen, device)


@app.command()
@reporting_errors()
def parse(work: Path, silver: Path, model: str, steps: int = 0) -> None:
    """Train a tagger and a parser on the vectors of the student MODEL."""
    student, output = work / "students" / model, work / "syntax" / model
    syntax.train_syntax(student, work / "sources", silver, output, steps or None)


@app.command()
@reporting_errors()
def pack(work: Path, model: str, output: Path, steps: int = 0) -> None:
    """Join the components of MODEL, calibrate them, and write the pipeline to OUTPUT."""
    packing.pack(work, model, output, steps or None)


if __name__ == "__main__":
    app()
