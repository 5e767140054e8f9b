"""The shipped `large`, without its encoder. `test_hard_cases.py` runs it whole."""

import spacy

from spacy_nested.bundled import MODELS


def test_its_components_load_without_the_encoder():
    nlp = spacy.load(MODELS["large"], exclude=["encoder"])
    assert nlp.pipe_names[2:] == ["nested_mentions", "appositions", "coreference", "claims"]
    assert nlp.config["nlp"]["tokenizer"] == {"@tokenizers": "spacy_nested.MarkupTokenizer.v1"}
