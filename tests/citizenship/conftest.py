import pytest
import spacy

from tests.citizenship.tiny import CNN, COMPONENTS, LISTENER, TEXTS, both_components, fit


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a whole pipeline that knows the tiny corpus by heart."""
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": CNN})
    for name in ("tagger", "parser"):
        config = {"model": {"tok2vec": LISTENER}}
        nlp.add_pipe(name, config={**config, "min_action_freq": 1} if name == "parser" else config)
    fit(nlp, 30)
    ours = fit(both_components(), 50)
    for name in COMPONENTS:
        nlp.add_pipe(name, source=ours)
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def nlp(saved):
    return spacy.load(saved)


@pytest.fixture
def doc(nlp):
    return nlp(TEXTS[0])
