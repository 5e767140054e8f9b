"""What users stored with each release must open, and give what it gave then.

To keep a new architecture or format, write a new folder with `python -m tests.test_releases NAME`.
Never write an old one again.
"""

import sys
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_nested import register_extensions
from spacy_nested.encoders.torch_bridge import round_weights
from spacy_nested.formats import doc_to_json, read_docs
from spacy_nested.training.ensemble import write_ensemble
from tests.citizenship.tiny import LSTM, SENTENCES, both_components, fit, parsed

RELEASES = Path(__file__).parent / "releases"
PIPELINES = sorted(config.parent for config in RELEASES.glob("*/*/config.cfg"))
SMALL_LSTM = {**LSTM, "width": 16, "rows": 64}


def predict(nlp):
    return [nlp(parsed(nlp.vocab, line)) for line, _ in SENTENCES]


def roughly(value):
    """The same JSON, but with confidences that may differ in the third decimal."""
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(roughly, value))
    return pytest.approx(value, abs=0.001) if isinstance(value, float) else value


@pytest.mark.parametrize("path", PIPELINES, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_stored_pipeline_gives_its_stored_output(path):
    expected = list(srsly.read_jsonl(path.with_suffix(".jsonl")))
    assert any(record["spans"] for record in expected)
    assert list(map(doc_to_json, predict(spacy.load(path)))) == roughly(expected)


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*/*.spacy")), ids=lambda p: p.parent.name)
def test_stored_docs_and_json_lines_open_whole(path):
    register_extensions()
    expected = list(srsly.read_jsonl(path.with_suffix(".jsonl")))
    assert any(record["appositions"] for record in expected)
    docs = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    assert list(map(doc_to_json, docs)) == expected
    assert list(map(doc_to_json, read_docs(path.with_suffix(".jsonl")))) == expected


def test_every_architecture_has_a_stored_pipeline():
    stored = "".join((path / "config.cfg").read_text() for path in PIPELINES)
    names = spacy.registry.architectures.get_all()
    ours = [name for name in names if name.startswith("spacy_nested.")]
    assert ours
    assert [name for name in ours if f'"{name}"' not in stored] == []


def write_release(folder):
    folder.mkdir(parents=True)
    tagger = spacy.blank("en")
    model = {"@architectures": "spacy_nested.HypergraphTagger.v1", "hidden_width": 16}
    model |= {"heads": True, "dropout": 0.0, "tok2vec": SMALL_LSTM}
    tagger.add_pipe("nested_mentions", config={"model": model})
    for name, nlp in {"default": both_components(SMALL_LSTM), "tagger": tagger}.items():
        fit(nlp, 150)
        round_weights(nlp.get_pipe("nested_mentions").model)
        if "appositions" in nlp.pipe_names:
            gazetteers = nlp.get_pipe("appositions").gazetteers
            for word in gazetteers.keys() - set(nlp.vocab.strings):
                del gazetteers[word]
        nlp.to_disk(folder / name)
        srsly.write_jsonl(folder / f"{name}.jsonl", map(doc_to_json, predict(nlp)))
    DocBin(docs=predict(spacy.load(folder / "default"))).to_disk(folder / "default.spacy")
    write_stored_ensemble(folder)


def write_stored_ensemble(folder):
    write_ensemble([str(folder / "tagger"), str(folder / "default")], folder / "ensemble")
    docs = predict(spacy.load(folder / "ensemble"))
    srsly.write_jsonl(folder / "ensemble.jsonl", map(doc_to_json, docs))


if __name__ == "__main__":
    write_release(RELEASES / sys.argv[1])
