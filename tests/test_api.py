"""The public API. A later release may add to each list, but not remove from it or reorder it."""

import inspect
from importlib import import_module
from importlib.util import find_spec

import pytest
import spacy
import typer
from spacy.tokens import Doc, Span

import spacy_nested
from spacy_nested.cli import app

FUNCTIONS = {
    "load": "**overrides",
    "register_extensions": "",
    "render": "doc spans_key",
    "Apposition": "head attrs kinds label_ confidence",
    "annotations.Mention": "start end label head kind confidence name kb_id",
    "annotations.get_appositions": "doc",
    "annotations.get_children": "mention",
    "annotations.get_confidence": "mention",
    "annotations.get_depth": "mention",
    "annotations.get_head": "mention",
    "annotations.get_kind": "mention",
    "annotations.get_mentions": "doc key names",
    "annotations.get_name": "mention",
    "annotations.get_near_misses": "doc key",
    "annotations.get_parent": "mention",
    "annotations.has_appositions": "doc",
    "annotations.is_companion": "key",
    "annotations.set_appositions": "doc appositions",
    "annotations.set_head": "mention head",
    "annotations.set_kind": "mention kind",
    "annotations.set_mentions": "doc key mentions near_misses",
    "annotations.slicing.slice_doc": "doc start end",
    "errors.InputError": "cause path line",
    "formats.Tally": "adjusted skipped",
    "formats.doc_id": "doc",
    "formats.doc_to_json": "doc key",
    "formats.read_docs": "path format lang encoding spans_key tally",
    "spark.annotate": "df text_column model max_length",
}
REGISTERED = {
    "architectures HypergraphTagger.v1": (
        "tok2vec decoder loss search heads hidden_width dropout max_depth stretch"
    ),
    "architectures LogLinear.v1": "rows",
    "architectures SpanProposer.v1": (
        "tok2vec hidden_width dropout arc_threshold max_depth learn_rate_factor"
    ),
    "architectures WindowLSTM.v1": (
        "width depth embed_width rows window context dropout word_dropout spelling_dropout "
        "neighbour_loss static_vectors"
    ),
    "architectures Ensemble.v1": "members",
    "augmenters EverydayText.v1": "lower upper line_breaks",
    "callbacks SettleOptimizer.v1": "",
    "misc ByteWindows.v1": "size stride",
    "optimizers Adadelta.v1": "learn_rate rho eps",
    "optimizers TwoRateAdam.v1": "learn_rate thinc_factor beta1 beta2",
    "readers Corpus.v1": "path gold_tokens max_length limit augmenter",
    "readers DistillationCorpus.v1": "gold silver gold_copies",
    "readers HeldOut.v1": "path predicted gold_parses gold_entities mentions_key",
    "readers ParserCorpus.v1": "path max_length marks raw_share",
    "tokenizers FineTokenizer.v1": "",
}
SETTINGS = {
    "nested_mentions": (
        "spans_key threshold keep_kinds keep_labels label_map ents overwrite_ents soft_targets "
        "model"
    ),
    "appositions": (
        "system threshold mentions_key titles syntactic_constraint semantic_features model"
    ),
}
FLAGS = {
    "extract": (
        "text model output table n-process format encoding text-field id-field carry-fields "
        "keep-kinds keep-labels label-map threshold spans-key titles apposition-labels attr-kinds "
        "apposition-threshold"
    ),
    "convert": (
        "format to lang encoding spans-key from-ents keep-labels drop-labels label-map exclude "
        "split seed split-lists"
    ),
    "inspect": "lang spans-key format encoding",
    "init": "data lang encoder fine-tune format encoding",
    "evaluate": "model output errors gold-tokens label-map spans-key format encoding",
}


def assert_takes(function, arguments):
    """Any further argument must have a default, or old calls would break."""
    parameters = list(inspect.signature(function).parameters.values())
    names = arguments.split()
    if names and names[-1].startswith("**"):
        assert str(parameters.pop()).startswith(names.pop())
    count = len(names)
    assert [parameter.name for parameter in parameters[:count]] == names
    assert all(parameter.default is not parameter.empty for parameter in parameters[count:])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_keep_their_arguments(name):
    if name.startswith("spark") and not find_spec("pyspark"):
        pytest.skip("needs the spark extra")
    module, _, function = f"spacy_nested.{name}".rpartition(".")
    assert_takes(getattr(import_module(module), function), FUNCTIONS[name])


@pytest.mark.parametrize("entry", REGISTERED)
def test_registered_functions_keep_their_arguments(entry):
    group, name = entry.split()
    assert_takes(spacy.registry.get(group, f"spacy_nested.{name}"), REGISTERED[entry])


@pytest.mark.parametrize("factory", SETTINGS)
def test_components_keep_their_settings(factory):
    defaults = spacy.blank("en").get_factory_meta(factory).default_config
    assert set(SETTINGS[factory].split()) <= defaults.keys()


@pytest.mark.parametrize("command", FLAGS)
def test_commands_keep_their_flags(command):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag for parameter in parameters for flag in parameter.opts}
    assert {f"--{name}" for name in FLAGS[command].split()} <= flags


def test_extensions_and_kinds_keep_their_names():
    spacy_nested.register_extensions()
    assert all(
        map(Span.has_extension, ["head", "confidence", "kind", "name", "parent", "children"])
    )
    assert Doc.has_extension("appositions")
    assert spacy_nested.annotations.KINDS[:4] == ("name", "nominal", "pronoun", "other")
    assert {"description", "alias", "age", "title", "other"} <= set(
        spacy_nested.annotations.ATTR_KINDS
    )
