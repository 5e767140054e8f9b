"""Writing the configs and the project.yml that train a recipe."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from spacy_nested.training.project.configs import make_configs
from spacy_nested.training.project.recipe import Recipe
from spacy_nested.training.project.sources import Conversion


@dataclass(frozen=True, slots=True)
class OwnData:
    """What a project needs to stand alone, and so also to convert, evaluate and package."""

    name: str
    conversions: list[Conversion]


def write_project(
    folder: Path,
    recipe: Recipe,
    *,
    corpus: str,
    output: str,
    steps: int = 0,
    own: OwnData | None = None,
) -> None:
    """`corpus` and `output` are folders, and like all paths here are seen from `folder`."""
    configs = make_configs(recipe, steps)
    (folder / "configs").mkdir(parents=True, exist_ok=True)
    for name, config in configs.items():
        config.to_disk(folder / "configs" / f"{name}.cfg", interpolate=False)
    folded = [name for name in ("parser", "mentions") if name in configs]
    most_steps = max((configs[name]["training"]["max_steps"] for name in folded), default=0)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=_yaml_string, command=_convert_command)
    project = environment.get_template("project.yml.jinja").render(
        recipe=recipe,
        corpus=corpus,
        output=output,
        own=own,
        folded=folded,
        # Each of two folds trains on half of the data, for as many epochs.
        fold_steps=max(most_steps // 2, 1),
    )
    (folder / "project.yml").write_text(project, encoding="utf-8")


def _yaml_string(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _convert_command(conversion: Conversion, corpus: str) -> str:
    paths = conversion.source.as_posix(), Path(corpus, conversion.output).as_posix()
    options = (f"--{name}={value}" for name, value in conversion.options.items())
    return shlex.join(["python", "-m", "spacy_nested", "convert", *paths, *options])
