"""`spacy-nested init`: write a spaCy project for a user's own annotations."""

import os
import re
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from spacy_nested.cli.gold import Encoding, Format, warn, warn_left_out
from spacy_nested.errors import InputError
from spacy_nested.formats.conversion.convert import Options, convert_corpus
from spacy_nested.formats.files import atomic_output, located
from spacy_nested.messages import printable
from spacy_nested.training.project.recipe import choose_recipe
from spacy_nested.training.project.scaffold import OwnData, write_project
from spacy_nested.training.project.sources import Conversion, own_data


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    data: Annotated[
        Path, typer.Option(help="A file or folder of annotations, in any format of `convert`.")
    ],
    lang: Annotated[str, typer.Option(help="The language's code in spaCy.")] = "en",
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="A transformer's name on Hugging Face, or folder.")
    ] = "",
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Start from the bundled English model.")
    ] = False,
    format: Format = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a spaCy project that trains, scores and packages a model on your annotations."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError("exists already. Name a new or empty folder.", folder)
    if folder.resolve().is_relative_to(data.resolve()):
        raise InputError("lies inside the data, and would be read as part of it.", folder)
    reading = {"lang": lang, "encoding": encoding} | ({"format": format} if format else {})
    conversions = [replace(each, options=each.options | reading) for each in own_data(data)]
    _show_splits(data, conversions)
    with tempfile.TemporaryDirectory() as corpus, located(data):
        for conversion in conversions:
            _try_conversion(conversion, Path(corpus))
        recipe = choose_recipe(Path(corpus, "train.spacy"), lang, encoder, fine_tune)
    own = OwnData(
        name=_package_name(folder),
        conversions=[replace(each, source=_seen_from(folder, each.source)) for each in conversions],
    )
    with atomic_output(folder) as draft:
        write_project(draft, recipe, corpus="corpus", output="training/", own=own)
    place = shlex.quote(str(folder))
    for line in (
        *recipe.describe(),
        f"Wrote {folder}. To train and score a model, then make its wheel:",
        f"  spacy project run train {place}",
        f"  spacy project run package {place}",
    ):
        typer.echo(printable(line))


def _show_splits(data: Path, conversions: list[Conversion]) -> None:
    for each in conversions:
        split = Path(each.output).stem or f"train, dev and test, {each.options['split']} at random"
        typer.echo(printable(f"{split}: {each.source}"))
    if len(conversions) > 1:
        warn_left_out(data, [each.source for each in conversions])


def _try_conversion(conversion: Conversion, corpus: Path) -> None:
    options = Options(**conversion.options)
    report = convert_corpus(conversion.source, corpus / conversion.output, options)
    for (what, reason), finding in report.tally.skipped.items():
        warn(f"skipping {what}: {finding.count:,} ({reason}), such as {finding.example}")


def _seen_from(folder: Path, path: Path) -> Path:
    """Relative, so that a project and its data can move together."""
    return Path(os.path.relpath(path.resolve(), folder.resolve()))


def _package_name(folder: Path) -> str:
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower())
    return re.sub(r"^(?![a-z])", "model_", "_".join(words)).rstrip("_")
