"""`spacy-nested extract`: find mentions and appositions in texts."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_nested.annotations import ATTR_KINDS, KINDS
from spacy_nested.cli.common import Model, option, parse_label_map, split_names
from spacy_nested.cli.progress import Totals, track
from spacy_nested.errors import InputError
from spacy_nested.extraction import outputs
from spacy_nested.extraction.pipeline import Pipeline
from spacy_nested.extraction.runner import Runner
from spacy_nested.extraction.workers import count_cores
from spacy_nested.formats import Tally
from spacy_nested.formats.texts.stream import (
    STANDARD_INPUT,
    SUFFIXES,
    InputText,
    TextFormat,
    TextReader,
    list_files,
)
from spacy_nested.messages import printable
from spacy_nested.render.tables import Table

STANDARD_OUTPUT = Path("-")
OUTPUTS = {
    ".jsonl": outputs.JsonLinesOutput,
    ".spacy": outputs.DocBinOutput,
    ".html": outputs.PageOutput,
}


def extract(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files (.txt, .jsonl, .csv, .tsv, .spacy) or folders. Default: standard input.",
            metavar="INPUT",
        ),
    ] = None,
    text: Annotated[str | None, option("Annotate this string.", "TEXT")] = None,
    model: Model = None,
    output: Annotated[
        Path | None,
        option("Write a .jsonl, .csv, .spacy or .html file; - prints JSON Lines.", "FILE"),
    ] = None,
    table: Annotated[Table | None, option("Give CSV, with a row per mention or per ATTR.")] = None,
    n_process: Annotated[int, option("Processes to use; -1 for one per core.", "N", min=-1)] = 1,
    format: Annotated[
        TextFormat | None, option("The input's format, whatever its name.", case_sensitive=False)
    ] = None,
    encoding: Annotated[str, option("The input's encoding.", "NAME")] = "utf-8",
    text_field: Annotated[str, option("The field with the text.", "NAME")] = "text",
    id_field: Annotated[str | None, option("The field with the id. Default: id.", "NAME")] = None,
    carry_fields: Annotated[
        list[str] | None,
        option("Copy these fields to the output. Default: all, or none for a table.", "A,B"),
    ] = None,
    keep_kinds: Annotated[
        list[str] | None, option(f"Keep mentions of these kinds: {', '.join(KINDS)}.", "A,B")
    ] = None,
    keep_labels: Annotated[
        list[str] | None, option("Keep mentions with these labels, after renaming.", "A,B")
    ] = None,
    label_map: Annotated[list[str] | None, option("Rename labels.", "OLD=NEW,...")] = None,
    threshold: Annotated[
        float | None, option("The lowest confidence for a mention.", "P", min=0, max=1)
    ] = None,
    spans_key: Annotated[
        str | None, option("The span group to report, if the pipeline has several.", "KEY")
    ] = None,
    titles: Annotated[
        bool, typer.Option("--titles", help='Also link titles, as in "Mayor Ada Okafor".')
    ] = False,
    apposition_labels: Annotated[
        list[str] | None, option("Keep appositions whose HEAD has one of these labels.", "A,B")
    ] = None,
    attr_kinds: Annotated[
        list[str] | None, option(f"Keep ATTRs of these kinds: {', '.join(ATTR_KINDS)}.", "A,B")
    ] = None,
    apposition_threshold: Annotated[
        float | None, option("The lowest confidence for an apposition.", "P", min=0, max=1)
    ] = None,
) -> None:
    """Find nested mentions and appositions in texts."""
    table = _choose_table(output, table)
    n_process = _limit_processes(n_process)
    carried = split_names(carry_fields) or ([] if table else None)
    kinds = split_names(attr_kinds, "--attr-kinds", ATTR_KINDS)
    if "title" in kinds:
        titles = True
    settings = {
        "nested_mentions": _given(
            keep_kinds=split_names(keep_kinds, "--keep-kinds", KINDS) or None,
            keep_labels=split_names(keep_labels) or None,
            label_map=parse_label_map(label_map) or None,
            threshold=threshold,
        ),
        "appositions": _given(titles=titles or None, threshold=apposition_threshold),
    }
    reader = TextReader(format, encoding, text_field, id_field, carried)
    tally = Tally()
    files = list_files(_choose_inputs(inputs, text, reader), format, tally)
    destination = None if output == STANDARD_OUTPUT else output
    if destination is not None:
        _check_destination(destination, inputs or [], files)

    pipeline = Pipeline(model, settings)
    if table == "appositions" or apposition_labels or attr_kinds:
        pipeline.require("appositions")
    key = pipeline.find_spans_key(spans_key)
    labels = split_names(apposition_labels, "--apposition-labels", pipeline.list_labels())
    writer = _make_output(output, table, key, carried or [])

    def read(tally: Tally) -> Iterator[InputText]:
        texts = reader.read(files, tally) if text is None else [InputText("text", text)]
        return _limit_size(texts, writer.max_characters)

    characters = None
    if destination is not None and all(file.is_file() for file in files):
        # Reading is fast, so a fault in the last row is reported before hours of work, not after.
        characters = sum(len(each.text) for each in read(Tally()))
    totals = Totals()
    with closing(Runner(pipeline, writer, labels, kinds).run(read(tally), n_process)) as results:
        show = sys.stderr.isatty() and (destination is not None or not sys.stdout.isatty())
        with closing(track(results, totals, characters, show=show)) as encoded:
            if destination is not None:
                writer.write(encoded, destination)
            elif isinstance(writer, outputs.TextOutput):
                _print(writer, encoded)
    totals.report(tally, destination)


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _choose_table(output: Path | None, table: Table | None) -> Table | None:
    if output is None or output == STANDARD_OUTPUT:
        return table
    if output.suffix.lower() == ".csv":
        return table or "mentions"
    if table or output.suffix.lower() not in OUTPUTS:
        wanted = ".csv, for a --table" if table else f"{', '.join(OUTPUTS)} or .csv"
        raise typer.BadParameter(f"the name must end in {wanted}", param_hint="--output")
    return None


def _limit_processes(n_process: int) -> int:
    cores = count_cores()
    if n_process == 0:
        raise typer.BadParameter("give 1 or more, or -1 for all cores", param_hint="--n-process")
    if n_process > cores:
        typer.echo(f"Using {cores} processes, not {n_process}: one for each core.", err=True)
    return cores if n_process < 0 else min(n_process, cores)


def _choose_inputs(inputs: list[Path] | None, text: str | None, reader: TextReader) -> list[Path]:
    if text is not None:
        if inputs:
            raise typer.BadParameter("give either INPUT or --text, not both", param_hint="--text")
        if text != text.encode(errors="replace").decode():
            raise InputError("--text is not UTF-8; save it to a file and use --encoding")
        return []
    if not inputs and sys.stdin.isatty():
        raise typer.BadParameter("give a file, a folder or --text, or pipe text in")
    inputs = inputs or [STANDARD_INPUT]
    if STANDARD_INPUT in inputs:
        names_fields = reader.text_field != "text" or reader.id_field or reader.carry_fields
        if reader.format == "spacy" or (reader.format is None and names_fields):
            cause = "say whether standard input is txt, jsonl, csv or tsv"
            raise typer.BadParameter(cause, param_hint="--format")
    return inputs


def _check_destination(destination: Path, given: list[Path], files: list[Path]) -> None:
    if destination.is_dir():
        raise typer.BadParameter("name a file, not a folder", param_hint="--output")
    inputs = (file for file in files if file != STANDARD_INPUT)
    if destination.exists() and any(map(destination.samefile, inputs)):
        cause = "this file is one of the inputs; write somewhere else"
        raise typer.BadParameter(cause, param_hint="--output")
    inside = any(path.resolve() in destination.resolve().parents for path in given if path.is_dir())
    if inside and destination.suffix.lower() in SUFFIXES:
        cause = "it lies in an input folder, where the next run would read it; write somewhere else"
        raise typer.BadParameter(cause, param_hint="--output")


def _make_output(
    output: Path | None, table: Table | None, key: str, carried: list[str]
) -> outputs.Output:
    if table:
        return outputs.TableOutput(key, table, carried)
    if output is None:
        return outputs.TreeOutput(key)
    return OUTPUTS.get(output.suffix.lower(), outputs.JsonLinesOutput)(key)


def _limit_size(texts: Iterable[InputText], limit: int | None) -> Iterator[InputText]:
    total = 0
    for text in texts:
        total += len(text.text)
        if limit is not None and total > limit:
            raise InputError(
                f"the input has over {limit:,} characters, the limit for this kind of output, "
                "which is built in memory; split the input, or write .jsonl or .csv"
            )
        yield text


def _print(writer: outputs.TextOutput, encoded: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not isinstance(writer, outputs.TreeOutput):
        # Data is the same bytes in any locale.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    # A table's cells hold the text as it is, which only a terminal would act on.
    neutralise = isinstance(writer, outputs.TableOutput) and sys.stdout.isatty()
    for chunk in writer.chunks(encoded):
        sys.stdout.write("\n".join(map(printable, chunk.split("\r\n"))) if neutralise else chunk)
