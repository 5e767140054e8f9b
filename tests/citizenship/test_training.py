import math

import numpy
import pytest
import spacy
import srsly
from spacy.cli import app
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from typer.testing import CliRunner

from spacy_nested.annotations import get_mentions, set_appositions, set_mentions
from spacy_nested.errors import PipelineError
from tests.citizenship.tiny import (
    CNN,
    COMPONENTS,
    LISTENER,
    LSTM,
    TEXTS,
    answers,
    both_components,
    examples_for,
    fit,
    gold_docs,
    mentions_config,
)


def run_spacy(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def weights(nlp):
    return {name: component.to_bytes() for name, component in nlp.pipeline}


def found(nlp):
    return [get_mentions(doc, "sc") for doc in nlp.pipe(TEXTS)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "tiny.spacy"
    DocBin(docs=gold_docs(spacy.blank("en").vocab)).to_disk(path)
    return path


@pytest.fixture
def write_config(corpus, tmp_path):
    def write(config, **training):
        config["paths"].update(train=str(corpus), dev=str(corpus))
        config["training"].update(max_steps=3, eval_frequency=2, **training)
        config.to_disk(tmp_path / "config.cfg", interpolate=False)
        return tmp_path / "config.cfg"

    return write


def sourcing(folder, names):
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = list(names)
    config["components"] = {name: {"source": str(folder)} for name in names}
    return config


@pytest.fixture(scope="module")
def listening():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": CNN})
    nlp.add_pipe("tagger", config={"model": {"tok2vec": LISTENER}})
    nlp.add_pipe("nested_mentions", config=mentions_config(LISTENER))
    return fit(nlp, 40)


def test_a_seed_fixes_the_weights():
    first, again, other = (
        weights(fit(both_components(), 2, seed=seed, drop=0.2)) for seed in (1, 1, 2)
    )
    assert first == again
    assert all(first[name] != other[name] for name in COMPONENTS)


@pytest.mark.parametrize("tok2vec", [LSTM, CNN, LISTENER], ids=["lstm", "cnn", "listener"])
def test_training_takes_documents_with_nothing_in_them(tok2vec):
    nlp = fit(both_components(tok2vec), 0)
    empty = []
    for words in ([], [" \n"], ["Leeds"]):
        size = len(words)
        doc = Doc(nlp.vocab, words, tags=["NNP"] * size, heads=[0] * size, deps=["ROOT"] * size)
        gold = doc.copy()
        set_mentions(gold, "sc", [])
        set_appositions(gold, [])
        empty.append(Example(doc, gold))
    for batch in (*([example] for example in empty), empty, [*empty, *examples_for(nlp)]):
        losses = nlp.update(batch)
        assert all(math.isfinite(losses[name]) for name in COMPONENTS)
    assert all(losses[name] > 0 for name in COMPONENTS)


def test_a_shared_tok2vec_learns_from_mentions_alone():
    untrained, trained = (fit(both_components(LISTENER), steps) for steps in (0, 2))
    assert weights(untrained)["tok2vec"] != weights(trained)["tok2vec"]


def test_a_tok2vec_is_shared_with_a_tagger(listening):
    assert listening.get_pipe("tok2vec").listening_components == ["tagger", "nested_mentions"]
    scores = listening.evaluate(examples_for(listening))
    assert min(scores["tag_acc"], scores["spans_sc_f"]) > 0.8


def test_a_listener_whose_source_has_not_run_says_so(listening):
    with pytest.raises(PipelineError, match="Put that component before it"):
        listening(TEXTS[0], disable=["tok2vec", "tagger"])


def test_replace_listeners_lets_the_component_stand_alone(listening, tmp_path):
    listening.to_disk(tmp_path / "shared")
    nlp = spacy.load(tmp_path / "shared")
    nlp.replace_listeners("tok2vec", "nested_mentions", ["model.tok2vec"])
    nlp.to_disk(tmp_path / "alone")
    alone = spacy.load(tmp_path / "alone", exclude=["tok2vec", "tagger"])
    assert found(alone) == found(listening)


@pytest.mark.parametrize(
    "tok2vec", [{**LSTM, "static_vectors": True}, {**CNN, "pretrained_vectors": True}]
)
def test_static_vectors_are_read_and_survive_saving(tok2vec, tmp_path):
    nlp = spacy.blank("en")
    for seed, word in enumerate(["Curie", "Leeds", "daughter"]):
        nlp.vocab.set_vector(word, numpy.random.default_rng(seed).normal(size=8).astype("f"))
    nlp.add_pipe("nested_mentions", config=mentions_config(tok2vec, threshold=0.05))
    fit(nlp, 10).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert found(loaded) == found(nlp)
    loaded.vocab.vectors.data *= -1
    assert found(loaded) != found(nlp)


@pytest.mark.parametrize("trained", COMPONENTS)
def test_spacy_train_changes_a_sourced_component_and_no_frozen_one(
    saved, nlp, write_config, tmp_path, trained
):
    frozen = [name for name in nlp.pipe_names if name != trained]
    config = sourcing(saved, nlp.pipe_names)
    path = write_config(config, frozen_components=frozen, annotating_components=frozen)
    train(path, tmp_path / "out")
    before, after = weights(nlp), weights(spacy.load(tmp_path / "out" / "model-last"))
    assert [name for name in COMPONENTS if before[name] != after[name]] == [trained]


def test_spacy_assemble_joins_sourced_components(saved, nlp, doc, write_config, tmp_path):
    run_spacy("assemble", write_config(sourcing(saved, nlp.pipe_names)), tmp_path / "out")
    assert answers(spacy.load(tmp_path / "out")(doc.text)) == answers(doc)


def test_spacy_assemble_takes_the_bundled_pipeline_as_a_source(write_config, tmp_path):
    config = sourcing("spacy_nested", ["nested_mentions"])
    run_spacy("assemble", write_config(config), tmp_path / "out")
    doc = spacy.load(tmp_path / "out")(TEXTS[0])
    assert "Marie Curie" in [span.text for span in doc.spans["sc"]]


def test_spacy_debug_config_accepts_both_components(write_config):
    path = write_config(both_components().config)
    assert "Config is valid" in run_spacy("debug", "config", path)


def test_labels_from_spacy_init_labels_are_enough_to_initialize(write_config, tmp_path):
    run_spacy("init", "labels", write_config(both_components().config), tmp_path / "labels")
    labels = srsly.read_json(tmp_path / "labels" / "nested_mentions.json")
    nlp = spacy.blank("en")
    component = nlp.add_pipe("nested_mentions", config=mentions_config())
    component.initialize(lambda: [Example(nlp.make_doc("a"), nlp.make_doc("a"))], labels=labels)
    assert component.labels == ("person", "place")


def test_a_new_label_leaves_what_the_model_knew(saved):
    nlp = spacy.load(saved, enable=["nested_mentions"])
    before = found(nlp)
    nlp.get_pipe("nested_mentions").add_label("event")
    assert nlp.get_pipe("nested_mentions").labels == ("person", "place", "event")
    assert [[mention[:5] for mention in each] for each in found(nlp)] == [
        [mention[:5] for mention in each] for each in before
    ]
