import pickle
import shutil

import numpy as np
import pytest

from spacy_nested.errors import PipelineError
from spacy_nested.extraction import pipeline as module
from spacy_nested.extraction.pipeline import Pipeline
from spacy_nested.formats import doc_to_json
from tests.citizenship.tiny import TEXTS
from tests.extraction.trained import INT8_PIPELINE

TEXT = "Marie Curie met her husband in Paris."
SETTINGS = {"nested_mentions": {"label_map": {"person": "PER"}, "keep_labels": ["PER"]}}


def test_new_words_are_forgotten_and_the_settings_are_not(monkeypatch):
    monkeypatch.setattr(module, "MAX_NEW_STRINGS", 300)
    pipeline = Pipeline(None, SETTINGS)
    first = pipeline.get()
    before = doc_to_json(first(TEXT))
    assert {span["label"] for span in before["spans"]} == {"PER"}
    assert pipeline.get() is first
    first.make_doc(" ".join(f"word{number}" for number in range(300)))
    assert "word7" not in pipeline.get().vocab.strings
    assert doc_to_json(pipeline.get()(TEXT)) == before


def test_a_pipeline_can_be_sent_to_a_spawned_process():
    pipeline = Pipeline(None, SETTINGS)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert doc_to_json(copy.get()(TEXT)) == doc_to_json(pipeline.get()(TEXT))


def test_a_setting_for_a_missing_component_is_an_error():
    with pytest.raises(PipelineError, match="need a pipeline with the component appositions"):
        Pipeline("blank:en", {"appositions": {"titles": True}})


def test_the_pipeline_is_renewed_without_its_folder(rules, monkeypatch):
    monkeypatch.setattr(module, "MAX_NEW_STRINGS", 0)
    pipeline = Pipeline(str(shutil.copytree(rules, "model")))
    pipeline.get()("Ada left Ravenscar.")
    shutil.rmtree("model")
    assert "Ravenscar" not in pipeline.get().vocab.strings
    doc = pipeline.get()("Ada left.")
    assert [span.text for span in doc.spans["sc"]] == ["Ada"]


def test_on_a_device_of_torchs_the_encoder_runs_in_float_also_after_renewal(monkeypatch):
    pipeline = Pipeline(INT8_PIPELINE)
    in_int8 = pipeline.get()(TEXTS[0])
    pipeline.encode_on("cpu")
    in_float = pipeline.get()(TEXTS[0])
    assert 0 < np.abs(in_float.tensor - in_int8.tensor).max() < 0.2
    assert [span.text for span in in_float.spans["sc"]] == [s.text for s in in_int8.spans["sc"]]
    monkeypatch.setattr(module, "MAX_NEW_STRINGS", -1)
    for copy in (pipeline, pickle.loads(pickle.dumps(pipeline))):
        assert np.array_equal(copy.get()(TEXTS[0]).tensor, in_float.tensor)


def test_a_gpu_is_refused_for_a_pipeline_that_would_not_use_it(rules):
    with pytest.raises(PipelineError, match="has no pretrained encoder"):
        Pipeline(rules).encode_on("cuda:0")
