import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_nested.scoring import intervals, score_mentions
from spacy_nested.scoring.coreference import count_coreference, score_coreference
from tests.bracketed import compared
from tests.coreference.stories import story

LINES = st.sampled_from(["a b", "[X a ] b", "[X a [Y b ] ]", "[Y a ] [Y b ]"])


@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=5))
def test_counts_add_up_to_the_f1_of_the_scorer(pairs):
    examples = [compared(*pair) for pair in pairs]
    counts = intervals.mention_counts(examples, "sc", [0] * len(examples))
    assert intervals.mean_f1(counts) == pytest.approx(score_mentions(examples, "sc")["spans_sc_f"])


def test_coreference_counts_add_up_to_the_conll_score():
    gold = story("[1 a ] [1 b ] [2 c ] [2 d ]")
    lines = ["[1 a ] [1 b ] [1 c ] [2 d ]", "[1 a ] [1 b ] [2 c ] d"]
    examples = [Example(story(line), gold) for line in lines]
    expected = score_coreference(examples)["coreference_conll_f"]
    assert intervals.mean_f1(count_coreference(examples)) == pytest.approx(expected)


def test_the_interval_is_that_of_a_proportion():
    counts = np.array([[(right, 1, right, 1)] for right in [0, 1] * 200], dtype=float)
    margin = 1.96 * (0.25 / 400) ** 0.5
    assert intervals.interval(counts) == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.006)
    assert intervals.interval(counts, counts) == [0, 0]
    assert intervals.interval(counts[:1]) is None
