"""What the bundled weights of `fast` make of plain cases."""

from pathlib import Path

import pytest
import spacy
import srsly

import spacy_nested
from tests.claims.marked import lines

SAMPLE = Path(__file__).parents[2] / "assets" / "claims" / "written-dev.jsonl"


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy_nested.load("fast")
    for name in ("coreference", "claims"):
        nlp.enable_pipe(name)
    return nlp


def test_an_insult_is_reported_with_its_source(nlp):
    doc = nlp("Susan Tennant tweeted that Peter Harlow was a fraud.")
    assert lines(doc._.claims) == [
        "Peter Harlow | description | | a fraud | reported | present | Susan Tennant"
    ]


def test_a_bare_component_takes_the_bundled_weights():
    nlp = spacy.blank("en")
    for name in ("nested_mentions", "appositions", "coreference", "claims"):
        nlp.add_pipe(name)
    doc = nlp("Ida Kroll of Tarn University spoke.")
    assert lines(doc._.claims) == ["Ida Kroll | position | Tarn University"]


@pytest.mark.parametrize("skipped", [[], ["tagger", "parser"]])
def test_the_other_texts_of_a_batch_change_no_claim(nlp, skipped):
    texts = [record["text"] for record in srsly.read_jsonl(SAMPLE)]
    texts += ['"We won," said Mayor Mary Smith of Leeds.', "Mayor Ann Lee", "Bo Ek, a spy"]
    alone = [claim for text in texts for claim in nlp(text, disable=skipped)._.claims]
    together = [claim for doc in nlp.pipe(texts, disable=skipped) for claim in doc._.claims]
    assert alone
    assert lines(together) == lines(alone)
    # Stored confidences are rounded, and so are the links' that they are products of.
    confidences = [claim.confidence for claim in alone]
    assert [claim.confidence for claim in together] == pytest.approx(confidences, abs=3e-4)
