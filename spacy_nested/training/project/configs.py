"""The configs of configs/, fitted to a recipe."""

from pathlib import Path

from thinc.api import Config

from spacy_nested.formats.reading import blank_pipeline
from spacy_nested.training.project.recipe import Recipe

PACKAGE_PATH = Path(__file__).parents[2]
# A wheel holds configs/ inside the package, and a checkout beside it.
CONFIGS_PATH = (
    PACKAGE_PATH if (PACKAGE_PATH / "configs").is_dir() else PACKAGE_PATH.parent
) / "configs"
# The configs' own numbers of steps suit GUM, which has this many training tokens.
_REFERENCE_TOKENS = 177_000
_MIN_STEPS = 300
_MAX_SCALE = 2
_EVALUATIONS = 5
_FINE_TUNING_RATE = 0.002


def make_configs(recipe: Recipe, steps: int = 0) -> dict[str, Config]:
    """Each config that the recipe needs, by name. `steps` replaces every `max_steps`."""
    configs = {}
    if recipe.mentions:
        configs["mentions"] = _mentions(recipe)
        configs["mentions_distill"] = _read("mentions_distill")
    if recipe.parser:
        configs["parser"] = _parser(recipe)
        configs["parser_distill"] = _read("parser_distill")
    if recipe.appositions:
        configs["appositions"] = _appositions(recipe)
    if recipe.appositions and (recipe.mentions or recipe.parser):
        configs["appositions_distill"] = _read("appositions_distill")
    scale = min(recipe.tokens / _REFERENCE_TOKENS, _MAX_SCALE)
    for name, config in configs.items():
        training = config["training"]
        # The student's data is mostly the teacher's, whose size is not known yet.
        is_student = name.endswith("_distill")
        scaled = round(training["max_steps"] * (1 if is_student else scale) / 100) * 100
        training["max_steps"] = steps or max(scaled, _MIN_STEPS)
        training["eval_frequency"] = max(training["max_steps"] // _EVALUATIONS, 1)
    configs["pipeline"] = _pipeline(recipe)
    for config in configs.values():
        _set_language(config, recipe)
    return configs


def _read(name: str) -> Config:
    return Config().from_disk(CONFIGS_PATH / f"{name}.cfg", interpolate=False)


def _mentions(recipe: Recipe) -> Config:
    if not recipe.encoder:
        return _read("mentions_finetune" if recipe.fine_tune else "mentions")
    config = _read("mentions_transformer")
    config["components"]["nested_mentions"]["model"]["tok2vec"]["name"] = recipe.encoder
    return config


def _parser(recipe: Recipe) -> Config:
    if not recipe.encoder:
        return _read("parser")
    config = _read("parser_transformer")
    config["components"]["tok2vec"]["model"]["name"] = recipe.encoder
    return config


def _appositions(recipe: Recipe) -> Config:
    config = _read("appositions")
    if recipe.fine_tune:
        config["components"]["appositions"] = {"source": "spacy_nested"}
        optimizer = config["training"]["optimizer"]
        # The penalty would erase the weight of every feature that the new data lacks.
        optimizer["L2"] = 0.0
        optimizer["learn_rate"]["initial_rate"] = _FINE_TUNING_RATE
    return config


def _pipeline(recipe: Recipe) -> Config:
    config = _read("pipeline")
    if not recipe.mentions:
        config["paths"]["mentions"] = "spacy_nested"
    config["nlp"]["pipeline"] = recipe.pipeline
    config["components"] = {name: config["components"][name] for name in recipe.pipeline}
    return config


def _set_language(config: Config, recipe: Recipe) -> None:
    config["nlp"]["lang"] = recipe.lang
    config["nlp"]["tokenizer"] = (
        {"@tokenizers": "spacy_nested.FineTokenizer.v1"}
        if recipe.fine_tokenizer
        else blank_pipeline(recipe.lang).config["nlp"]["tokenizer"]
    )
    # A model should learn from the tokens that it will meet. Only a treebank's are close enough.
    _set_gold_tokens(config.get("corpora", {}), recipe.parser and not recipe.fine_tokenizer)


def _set_gold_tokens(section: dict, value: bool) -> None:
    for key, setting in section.items():
        if key == "gold_tokens":
            section[key] = value
        elif isinstance(setting, dict):
            _set_gold_tokens(setting, value)
