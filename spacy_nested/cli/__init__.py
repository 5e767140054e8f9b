"""The `spacy-nested` command. Each subcommand is a function in a file of the same name."""

import io
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from spacy_nested.cli.common import ReportingGroup

app = typer.Typer(
    cls=ReportingGroup,
    help="Nested entity mentions and appositions for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    # Rich would read the square brackets in a user's text as markup.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)


@app.callback()
def root() -> None:
    pass


for name in ("extract", "convert", "inspect", "init", "evaluate"):
    if find_spec(f"{__name__}.{name}"):
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks a character shows its code, as on standard error.
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="spacy-nested")
