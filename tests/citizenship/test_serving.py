import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

import spacy_nested
from spacy_nested.bundled import MODELS
from spacy_nested.errors import PipelineError

TEXT = "Ida Holm, the mayor of Bergen, thanked her deputy. "


@pytest.mark.parametrize("model", MODELS)
def test_a_pipeline_changes_no_global_state_and_works_after_a_fork(model):
    script = f"""
import os, random, signal, numpy, torch, spacy_nested
torch.set_num_threads(2)
def state():
    generators = torch.get_rng_state().tolist(), numpy.random.get_state()[1].tolist()
    return torch.get_num_threads(), generators, random.getstate()
before = state()
nlp = spacy_nested.load({model!r})
find = lambda: [str(doc.spans["sc"]) for doc in nlp.pipe([{TEXT * 40!r}])]
expected = find()
print(state() == before, flush=True)
if os.fork() == 0:
    signal.alarm(120)
    print(find() == expected, flush=True)
    os._exit(0)
os.wait()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.split() == ["True", "True"], result.stderr


def test_first_calls_from_several_threads_wait_for_the_bundled_weights():
    nlp = spacy.blank("en")
    nlp.add_pipe("nested_mentions")
    with ThreadPoolExecutor(6) as pool:
        docs = list(pool.map(nlp, [TEXT] * 6))
    later = nlp(TEXT)
    assert later.spans["sc"]
    assert {str(doc.spans["sc"]) for doc in docs} == {str(later.spans["sc"])}


def test_weights_overwritten_by_another_models_are_refused(tmp_path):
    nlp = spacy_nested.load(exclude=["tok2vec", "tagger", "parser", "appositions", "coreference"])
    nlp.to_disk(tmp_path / "first")
    nlp.get_pipe("nested_mentions").add_label("vehicle")
    nlp.to_disk(tmp_path / "second")
    shutil.copy(*(tmp_path / name / "nested_mentions/learned.msgpack" for name in ("second", "first")))
    with pytest.raises(PipelineError, match="another model's"):
        spacy.load(tmp_path / "first")
