"""Calling `spacy-nested extract` in this process, and reading what it prints."""

import io
import json

import pandas
from typer.testing import CliRunner

from spacy_nested.cli import app


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, ["extract", *arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def table(result):
    return pandas.read_csv(io.StringIO(result.stdout))
