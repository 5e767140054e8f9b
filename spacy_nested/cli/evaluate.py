"""`spacy-nested evaluate`: score a pipeline on annotated data."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import get_mentions, has_appositions, is_companion
from spacy_nested.cli.common import Model, load_pipeline, parse_label_map
from spacy_nested.cli.gold import Encoding, Format, listed, read_gold, warn
from spacy_nested.errors import InputError, PipelineError
from spacy_nested.formats.files import atomic_output
from spacy_nested.render.errors_page import write_errors_page
from spacy_nested.render.score_tables import print_apposition_scores, print_mention_scores
from spacy_nested.scoring.evaluation import evaluate_appositions, evaluate_mentions
from spacy_nested.scoring.prediction import mention_components, predict, relabel


def evaluate(
    data: Annotated[Path, typer.Argument(help="A file or folder of annotations, in any format.")],
    model: Model = None,
    output: Annotated[Path | None, typer.Option(help="Write the scores to a .json file.")] = None,
    errors: Annotated[
        Path | None, typer.Option(help="Write gold against prediction to an .html page.")
    ] = None,
    gold_tokens: Annotated[
        bool, typer.Option("--gold-tokens", help="Predict on the data's tokens, not its raw text.")
    ] = False,
    label_map: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OLD=NEW,...",
            help="Rename labels in both gold and predictions. OLD= drops one.",
        ),
    ] = None,
    spans_key: Annotated[
        str | None, typer.Option(help="The span group to score. Default: the pipeline's own.")
    ] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a pipeline by label, depth and length, with heads and appositions."""
    for path, suffix, option in ((output, ".json", "--output"), (errors, ".html", "--errors")):
        if path and (path.suffix.lower() != suffix or path.resolve() == data.resolve()):
            raise typer.BadParameter(f"name a {suffix} file other than DATA", param_hint=option)
    renames = parse_label_map(label_map)
    nlp = load_pipeline(model)
    components = mention_components(nlp)
    finds_appositions = any(nlp.get_pipe_meta(n).factory == "appositions" for n in nlp.pipe_names)
    if not components and not finds_appositions:
        raise PipelineError(
            f"The pipeline '{model}' has no nested_mentions, spancat or appositions component."
        )
    key = spans_key if spans_key and spans_key in components else next(iter(components), "sc")
    golds = list(read_gold(data, format, nlp.lang or "xx", encoding, spans_key or key))
    gold_key = spans_key or (key if any(key in gold.spans for gold in golds) else "sc")
    has_mentions = bool(components) and any(gold_key in gold.spans for gold in golds)
    has_pairs = finds_appositions and any(map(has_appositions, golds))
    if not has_mentions and not has_pairs:
        wanted = [f"mentions under {gold_key!r}"] * bool(components)
        raise nothing_to_score(data, golds, wanted + ["appositions"] * finds_appositions)

    examples = list(predict(nlp, golds, gold_tokens=gold_tokens))
    metrics: dict[str, Any] = {}
    if has_mentions:
        annotated = annotated_only(examples, gold_key, key)
        model_labels = getattr(nlp.get_pipe(components[key]), "labels", ())
        align_labels(annotated, gold_key, key, renames, model_labels)
        metrics |= evaluate_mentions(annotated, key)
        print_mention_scores(metrics, key)
    if has_pairs:
        metrics |= evaluate_appositions(examples)
        print_apposition_scores(metrics)
    if errors:
        write_errors_page(examples, errors, key if has_mentions else None)
    if output:
        with atomic_output(output) as draft:
            draft.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")


def nothing_to_score(data: Path, golds: Sequence[Doc], wanted: list[str]) -> InputError:
    cause = f"no document is annotated for {' or '.join(wanted)}, which the pipeline finds"
    if keys := {key for gold in golds for key in gold.spans if not is_companion(key)}:
        cause += f"; the span groups for --spans-key are {listed(sorted(keys))}"
    return InputError(cause, data)


def annotated_only(examples: list[Example], gold_key: str, key: str) -> list[Example]:
    annotated = []
    for example in examples:
        if gold_key in example.reference.spans:
            annotated.append(example)
        else:
            example.reference.spans.pop(key, None)
    if n_skipped := len(examples) - len(annotated):
        warn(f"Documents not annotated for mentions, and so not scored for them: {n_skipped:,}.")
    return annotated


def align_labels(
    examples: list[Example],
    gold_key: str,
    key: str,
    renames: dict[str, str],
    model_labels: Sequence[str],
) -> None:
    """Apply the label map, and say where the two sides still differ."""
    gold = {
        each.label for e in examples for each in get_mentions(e.reference, gold_key, names=False)
    }
    known = {each.label for e in examples for each in get_mentions(e.predicted, key, names=False)}
    known.update(model_labels)
    if unknown := renames.keys() - gold - known:
        warn(f"--label-map names labels that neither side has: {listed(sorted(unknown))}.")
    n_gold = sum(relabel(example.reference, gold_key, key, renames) for example in examples)
    n_predicted = sum(relabel(example.predicted, key, key, renames) for example in examples)
    if n_gold or n_predicted:
        warn(f"--label-map dropped {n_gold:,} gold and {n_predicted:,} predicted mentions.")
    gold, known = ({renames.get(label, label) for label in side} - {""} for side in (gold, known))
    if gold and gold.isdisjoint(known):
        warn(
            f"The gold labels ({listed(sorted(gold))}) and the model's ({listed(sorted(known))}) "
            "do not overlap, so nothing can be right. Match them with --label-map OLD=NEW."
        )
    elif gold - known:
        warn(f"The model cannot predict these gold labels: {listed(sorted(gold - known))}.")
