import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nested.annotations import get_mentions
from spacy_nested.errors import InputError, PipelineError
from spacy_nested.training.calibrate import calibrate
from spacy_nested.training.ensemble import write_ensemble
from tests.mentions.fitting import fit, nested_docs, predicted


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    fit(nested_docs()).to_disk(path := tmp_path_factory.mktemp("trained"))
    return str(path)


def confidences(path):
    docs = spacy.load(path).pipe(doc.text for doc in nested_docs())
    return [mention.confidence for doc in docs for mention in get_mentions(doc, "sc")]


def test_a_model_that_is_often_wrong_becomes_less_sure_of_the_same_spans(trained, tmp_path):
    dev = nested_docs()
    dev[1].spans["sc"] = []
    DocBin(docs=dev).to_disk(tmp_path / "dev.spacy")
    calibrate(trained, tmp_path / "dev.spacy", output := tmp_path / "calibrated")
    assert sum(confidences(output)) < sum(confidences(trained))
    assert predicted(spacy.load(output), dev) == predicted(spacy.load(trained), dev)

    write_ensemble([trained, trained], twins := tmp_path / "twins")
    calibrate(str(twins), tmp_path / "dev.spacy", twins)
    assert confidences(twins) == pytest.approx(confidences(output), abs=2e-4)


def test_data_without_spans_and_a_missing_component_are_refused(trained, tmp_path):
    DocBin(docs=[spacy.blank("xx")("plain")]).to_disk(dev := tmp_path / "dev.spacy")
    with pytest.raises(InputError, match="no document with"):
        calibrate(trained, dev, tmp_path / "out")
    with pytest.raises(PipelineError, match="Name one with --component"):
        calibrate(trained, dev, tmp_path / "out", "ner")
    assert not (tmp_path / "out").exists()
