"""What the commands share: loading a pipeline, and turning errors into one message."""

import sys
from typing import Any

import typer
from typer.core import TyperGroup

from spacy_nested.errors import InputError, PipelineError
from spacy_nested.loading import load_pipeline
from spacy_nested.render.terminal import printable

__all__ = ["ReportingGroup", "load_pipeline"]


class ReportingGroup(TyperGroup):
    """Ends with one message and status 1 on any error that the user can put right."""

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except BrokenPipeError:
            # The reader has left, as `head` does. Typer then ends without a message.
            raise
        except (InputError, PipelineError) as error:
            message = str(error)
        except OSError as error:
            message = str(InputError(error.strerror or str(error), error.filename))
        typer.echo("Error: " + "\n".join(map(printable, message.split("\n"))), err=True)
        raise typer.Exit(1)
