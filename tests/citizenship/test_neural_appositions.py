"""The contract that the components keep, for the neural `appositions` with no parser before it."""

import gc
import math
import multiprocessing
import pickle

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import set_appositions
from spacy_nested.errors import PipelineError
from tests.appositions.marked import NEWS, TINY_SCORER, example, neural_pipeline, pairs_of
from tests.citizenship.test_docs_survive import COPIES
from tests.citizenship.tiny import CNN, LISTENER, LSTM, mentions_config

TEXTS = [example(spacy.blank("en"), *lesson).text for lesson in NEWS]
LUND = TEXTS[3]


def answers(doc):
    return pairs_of(doc), [(each.label_, round(each.confidence, 2)) for each in doc._.appositions]


def fit(nlp, steps):
    spacy.util.fix_random_seed(0)
    examples = [example(nlp, *lesson) for lesson in NEWS]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("nested_mentions", config=mentions_config())
    nlp.add_pipe("appositions", config={"model": TINY_SCORER, "titles": True})
    path = tmp_path_factory.mktemp("neural")
    fit(nlp, 50).to_disk(path)
    return path


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder)


@pytest.fixture
def doc(nlp):
    return nlp(LUND)


def test_the_tiny_pipeline_gives_the_answers_that_the_other_tests_compare(doc):
    assert pairs_of(doc) == list(NEWS[3][1:])
    assert doc._.appositions[0].organizations[0]._.name.text == "Nordoil"


@pytest.mark.parametrize("way", COPIES)
def test_answers_survive_a_copy(doc, way):
    assert answers(COPIES[way](doc)) == answers(doc)


def test_answers_survive_joining_docs(nlp):
    docs = [nlp(text) for text in (TEXTS[1], "", LUND)]
    assert pairs_of(Doc.from_docs(docs)) == [pair for doc in docs for pair in pairs_of(doc)]


def test_a_batch_gives_the_answers_of_single_texts(nlp):
    texts = ["", LUND, " \n", *TEXTS]
    assert list(map(answers, nlp.pipe(texts))) == [answers(nlp(text)) for text in texts]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="cannot fork")
def test_answers_survive_two_processes(nlp, monkeypatch):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context("fork"))
    docs = nlp.pipe(TEXTS, n_process=2, batch_size=1)
    assert list(map(answers, docs)) == [answers(nlp(text)) for text in TEXTS]


def test_running_twice_changes_nothing(nlp, doc):
    before = answers(doc), doc.to_bytes()
    assert (answers(nlp.get_pipe("appositions")(doc)), doc.to_bytes()) == before
    assert doc.user_data == {}


def test_a_memory_zone_gives_the_same_answers_and_nothing_outlives_it(folder, nlp):
    fresh, expected = spacy.load(folder), list(map(answers, nlp.pipe(TEXTS)))

    def sizes_after(count):
        with fresh.memory_zone():
            assert list(map(answers, fresh.pipe(TEXTS * count))) == expected * count
        gc.collect()
        return len(gc.get_objects()), len(fresh.vocab.strings)

    (objects, strings), (later_objects, later_strings) = sizes_after(2), sizes_after(30)
    assert later_strings == strings
    assert later_objects - objects < 100


def test_loading_from_bytes_or_disk_unpickles_nothing(folder, nlp, doc, monkeypatch):
    for module, name in [(pickle, "load"), (pickle, "loads"), (torch, "load")]:
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("unpickling can run code"))
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (from_bytes, spacy.load(folder)):
        assert answers(copy(LUND)) == answers(doc)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": {"hidden_width": 0}}, "give a positive"),
        ({"model": {"hidden_width": 8}}, "model settings that it was trained"),
        ({"system": "joint"}, "trains no classifier"),
    ],
)
def test_a_wrong_setting_says_what_to_do(folder, settings, message):
    with pytest.raises(PipelineError, match=message):
        spacy.load(folder, config={"components": {"appositions": settings}})


def test_a_seed_fixes_the_weights():
    first, again = (neural_pipeline(steps=2).get_pipe("appositions").to_bytes() for _ in range(2))
    assert first == again != neural_pipeline(steps=1).get_pipe("appositions").to_bytes()


def with_encoder(tok2vec, steps):
    nlp = spacy.blank("en")
    if tok2vec is LISTENER:
        nlp.add_pipe("tok2vec", config={"model": CNN})
    nlp.add_pipe("appositions", config={"model": TINY_SCORER | {"tok2vec": tok2vec}})
    return fit(nlp, steps)


@pytest.mark.parametrize("tok2vec", [LSTM, CNN, LISTENER], ids=["lstm", "cnn", "listener"])
def test_training_takes_documents_with_nothing_in_them(tok2vec):
    nlp = with_encoder(tok2vec, 0)
    empty = []
    for words in ([], [" \n"], ["Leeds"]):
        set_appositions(gold := Doc(nlp.vocab, words), [])
        empty.append(Example(Doc(nlp.vocab, words), gold))
    for batch in (*([each] for each in empty), empty, [*empty, example(nlp, *NEWS[3])]):
        loss = nlp.update(batch)["appositions"]
        assert math.isfinite(loss)
    assert loss > 0


def test_replace_listeners_lets_it_stand_alone():
    nlp = with_encoder(LISTENER, 5)
    nlp.get_pipe("appositions").cfg["threshold"] = 0.0
    shared = answers(nlp(example(nlp, *NEWS[3]).predicted))
    nlp.replace_listeners("tok2vec", "appositions", ["model.tok2vec"])
    assert answers(nlp(example(nlp, *NEWS[3]).predicted, disable=["tok2vec"])) == shared
    assert shared[0]
