from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_nested.annotations import Mention, get_mentions, set_mentions
from spacy_nested.mentions.model import network_of
from spacy_nested.mentions.models.gaps import best_gaps
from tests.bracketed import VOCAB
from tests.mentions.fitting import annotated, fit


def extents(doc):
    return sorted(" ... ".join(part.text for part in span._.parts) for span in doc.spans["sc"])


def test_mentions_that_share_their_bounds_are_learned_apart(tmp_path):
    gold = annotated(
        "human A , B and T cells cause muscle pain and fatigue",
        Mention(0, 7, "cell", parts=((0, 2), (6, 7))),
        Mention(0, 7, "cell", parts=((0, 1), (3, 4), (6, 7))),
        Mention(0, 7, "cell", parts=((0, 1), (5, 7))),
        Mention(8, 12, "sign"),
        Mention(8, 12, "sign", parts=((8, 9), (11, 12))),
        Mention(8, 10, "sign"),
    )
    fit([gold]).to_disk(tmp_path)
    assert extents(spacy.load(tmp_path)(gold.text.replace("pain", "pain\n"))) == [
        "human ... B ... cells",
        "human ... T cells",
        "human A ... cells",
        "muscle ... fatigue",
        "muscle pain",
        "muscle pain\n and fatigue",
    ]


def test_parts_with_only_white_space_between_them_cost_no_layers():
    gold = Doc(VOCAB, ["a", "\n", "b"], [False] * 3)
    set_mentions(gold, "sc", [Mention(0, 3, "A", parts=((0, 1), (2, 3)))])
    nlp = fit([gold])
    assert network_of(nlp.get_pipe("nested_mentions").model).gaps is None
    assert [(*each[:2], each.parts) for each in get_mentions(nlp(gold.text), "sc")] == [
        (0, 3, None)
    ]


def test_a_discontinuous_mention_that_is_too_wide_is_counted():
    wide = Mention(0, 70, "A", parts=((0, 1), (69, 70)))
    with pytest.warns(UserWarning, match="1 are discontinuous over more than 48 tokens"):
        fit([annotated("a " * 70, wide, Mention(0, 1, "A"))], steps=1)


@given(st.data(), st.lists(st.integers(-9, 9), min_size=3, max_size=8))
def test_the_best_gaps_score_as_high_as_any_that_resume_there(data, logits):
    resumption = data.draw(st.integers(2, len(logits) - 1))
    allowed = {
        sum(bit << step for step, bit in enumerate(bits)): np.dot(bits, logits)
        for bits in product((0, 1), repeat=len(logits))
        if not bits[0] and not bits[-1] and "".join(map(str, bits)).find("10") + 1 == resumption
    }
    (gaps,) = best_gaps(np.array(logits), np.array([len(logits)]), np.array([resumption]))
    assert allowed[gaps] == max(allowed.values())
