"""The steps of project.yml that no single command covers: `python -m spacy_nested.cli.steps`."""

import os
from pathlib import Path

import typer

from spacy_nested.cli.common import ReportingGroup
from spacy_nested.cli.convert import convert
from spacy_nested.formats.files import located
from spacy_nested.messages import printable
from spacy_nested.training.project.recipe import choose_recipe
from spacy_nested.training.project.scaffold import write_project
from spacy_nested.training.project.sources import (
    PUBLIC_CORPORA,
    Conversion,
    own_data,
    public_corpus,
)
from spacy_nested.training.project.wheels import write_wheels

LICENSED_FORMATS = {"ace2004": "ace", "ace2005": "ace", "ontonotes": "ontonotes"}
SAMPLE_PATH = Path("assets/sample")

app = typer.Typer(
    cls=ReportingGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.command("convert")
def convert_named(
    name: str,
    output: Path,
    corpora: Path = Path("corpora"),
    folder: str = "",
    lists: str = "",
    lang: str = "en",
) -> None:
    """Write the corpus NAME into the folder OUTPUT as train, dev and test files."""
    if name == "sample":
        conversions = own_data(SAMPLE_PATH)
    elif name in PUBLIC_CORPORA:
        conversions = [public_corpus(name, corpora)]
    elif name not in LICENSED_FORMATS:
        known = ", ".join(("sample", *PUBLIC_CORPORA, *LICENSED_FORMATS))
        raise typer.BadParameter(f"{name!r} is none of {known}", param_hint="--vars.corpus")
    elif folder and lists:
        options = {"format": LICENSED_FORMATS[name], "split_lists": Path(lists)}
        conversions = [Conversion(Path(folder), options=options)]
    else:
        raise typer.BadParameter(
            f"{name} is licensed. Set --vars.folder to your copy, and --vars.lists to a folder "
            "whose train.txt, dev.txt and test.txt name one document a line."
        )
    # A split left from other data must not be taken for part of this corpus.
    for stale in output.glob("*.spacy"):
        stale.unlink()
    for conversion in conversions:
        convert([conversion.source], output / conversion.output, lang=lang, **conversion.options)


@app.command()
def plan(
    corpus: Path,
    output: Path,
    lang: str = "en",
    encoder: str = "",
    fine_tune: bool = False,
    steps: int = 0,
) -> None:
    """Write into OUTPUT the configs and steps for what the splits in CORPUS can train."""
    with located(corpus):
        recipe = choose_recipe(corpus / "train.spacy", lang, encoder, fine_tune)
    seen_from_output = Path(os.path.relpath(corpus, output)).as_posix()
    write_project(output, recipe, corpus=seen_from_output, output="", steps=steps)
    for line in recipe.describe():
        typer.echo(printable(line))


@app.command()
def package(pipeline: Path, output: Path, name: str = "model", version: str = "0.1.0") -> None:
    """Put the wheels of PIPELINE and of spacy-nested into the folder OUTPUT."""
    wheel = write_wheels(pipeline, output, name, version)
    typer.echo(f"To install it: pip install --find-links {output} {wheel}")


if __name__ == "__main__":
    app()
