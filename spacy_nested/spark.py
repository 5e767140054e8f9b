"""Mentions and appositions as columns of an Apache Spark DataFrame."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from spacy_nested.annotations import get_depth
from spacy_nested.extraction.pipeline import Pipeline
from spacy_nested.extraction.workers import make_batches
from spacy_nested.formats.docs import make_standoff
from spacy_nested.formats.standoff import CharBounds
from spacy_nested.tokenizing import tokenize

try:
    import pandas
    from pyspark.sql import DataFrame
    from pyspark.sql.functions import pandas_udf
    from pyspark.sql.types import StringType
except ImportError as error:
    raise ImportError(
        "spacy_nested.spark needs the spark extra: pip install 'spacy-nested[spark]'"
    ) from error

COLUMNS = ("mentions", "appositions", "error")
_PHRASE = "start: int, end: int, text: string"
_SCHEMA = f"""
    mentions array<struct<
        {_PHRASE}, label: string, kind: string, confidence: double, depth: int,
        head: struct<{_PHRASE}>, name: struct<{_PHRASE}>
    >>,
    appositions array<struct<
        head: struct<{_PHRASE}>, attrs: array<struct<{_PHRASE}, kind: string>>,
        label: string, confidence: double
    >>,
    error string
"""

Row = dict[str, Any]


def annotate(
    df: DataFrame, text_column: str, model: str | Path | None = None, *, max_length: int = 1_000_000
) -> DataFrame:
    """Add the columns `mentions`, `appositions` and `error`.

    `model` names a pipeline that every worker can load, and defaults to the bundled one. A row
    whose text is null or has over `max_length` characters gets an `error` and null results.
    """
    if taken := [name for name in df.columns if name.lower() in COLUMNS]:
        raise ValueError(f"The DataFrame already has {', '.join(taken)}. Rename or drop it first.")
    text = df[f"`{text_column}`" if text_column in df.columns else text_column]
    data_type = df.select(text).schema[0].dataType
    if not isinstance(data_type, StringType):
        raise TypeError(f"The column {text_column} holds {data_type.simpleString()}, not strings.")
    name = None if model is None else str(model)

    def annotate_batches(batches: Iterator[pandas.Series]) -> Iterator[pandas.DataFrame]:
        for batch in batches:
            yield pandas.DataFrame(
                _annotate_all(batch, name, max_length), columns=COLUMNS, dtype=object
            )

    # Spark would otherwise run the pipeline a second time for a filter on the new columns.
    udf = pandas_udf(annotate_batches, _SCHEMA).asNondeterministic()  # type: ignore[call-overload, unused-ignore]
    # As bytes, since a Spark string need not be valid UTF-8 and an Arrow string must be.
    result = "spacy_nested_result"
    annotated = df.withColumn(result, udf(text.cast("binary")))
    return annotated.withColumns({name: annotated[result][name] for name in COLUMNS}).drop(result)


@cache
def _get_pipeline(model: str | None) -> Pipeline:
    """Spark keeps a worker process from task to task, and this keeps its pipeline."""
    return Pipeline(model)


def _annotate_all(cells: Sequence[bytes | None], model: str | None, max_length: int) -> list[Row]:
    pipeline = _get_pipeline(model)
    key = pipeline.find_spans_key()
    rows: list[Row] = [dict.fromkeys(COLUMNS) for _ in cells]
    texts = []
    for row, cell in zip(rows, cells, strict=True):
        try:
            texts.append((row, _decode(cell, max_length)))
        except ValueError as error:
            row["error"] = str(error)
    for batch in make_batches(texts, lambda pair: len(pair[1])):
        nlp = pipeline.get()
        docs = nlp.pipe(tokenize(nlp, text) for _, text in batch)
        for (row, _), doc in zip(batch, docs, strict=True):
            row.update(_describe(doc, key))
    return rows


def _decode(cell: bytes | None, max_length: int) -> str:
    if cell is None:
        raise ValueError("the text is null")
    try:
        text = cell.decode()
    except UnicodeDecodeError:
        raise ValueError("the text is not UTF-8") from None
    if len(text) > max_length:
        raise ValueError(f"the text has {len(text):,} characters, and max_length is {max_length:,}")
    return text


def _describe(doc: Doc, key: str) -> Row:
    """A column stays null if the pipeline has no component for it."""
    record = make_standoff(doc, key)

    def phrase(bounds: CharBounds) -> Row:
        start, end = bounds
        return {"start": start, "end": end, "text": record.text[start:end]}

    row: Row = {}
    if record.mentions is not None:
        row["mentions"] = [
            {
                **phrase((mention.start, mention.end)),
                "label": mention.label,
                "kind": mention.kind,
                "confidence": mention.confidence,
                "depth": get_depth(span),
                "head": mention.head and phrase(mention.head),
                "name": mention.name and phrase(mention.name),
            }
            for mention, span in zip(record.mentions, doc.spans[key], strict=True)
        ]
    if record.appositions is not None:
        row["appositions"] = [
            {
                "head": phrase(found.head),
                "attrs": [{**phrase(attr), "kind": kind} for attr, kind, *_ in found.attrs],
                "label": found.label,
                "confidence": found.confidence,
            }
            for found in record.appositions
        ]
    return row
