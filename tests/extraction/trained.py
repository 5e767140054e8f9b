"""A pipeline of all three components that knows the Varga story by heart."""

from pathlib import Path

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import join_docs
from tests.appositions.marked import TINY_SCORER
from tests.citizenship.tiny import mentions_config
from tests.coreference.stories import config_with
from tests.index.annotated import make_varga

STORY = make_varga().text
INT8_PIPELINE = str(Path(__file__).parents[1] / "releases" / "0.1.1" / "pretrained")


def train_on_story():
    """As in `fast`, titles and coreference are off."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("nested_mentions", config=mentions_config())
    nlp.add_pipe("appositions", config={"model": TINY_SCORER, "titles": False})
    nlp.add_pipe("coreference", config=config_with())
    story = make_varga()
    story = join_docs([story], words=[token.text.replace("\r", "") for token in story])
    gold = Doc(nlp.vocab).from_bytes(story.to_bytes())
    optimizer = nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)])
    optimizer.learn_rate = 0.01
    for _ in range(50):
        examples = [Example(nlp.make_doc(gold.text), gold)]
        nlp.update(examples, sgd=optimizer, annotates=["nested_mentions", "appositions"])
    nlp.disable_pipe("coreference")
    return nlp
