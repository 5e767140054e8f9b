from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_nested.scoring.ceilings import count_reachable, most_disjoint
from spacy_nested.scoring.layout import depths, lengths, overlapping
from tests.bracketed import VOCAB, span_sets


def overlap(first, second):
    return first[0] < second[1] and second[0] < first[1]


@given(span_sets)
def test_the_sweep_finds_each_overlap_once(spans):
    expected = [sorted(pair) for pair in combinations(spans, 2) if overlap(*pair)]
    assert sorted(map(sorted, overlapping(spans))) == sorted(expected)


@given(span_sets, span_sets)
def test_depth_counts_the_gold_spans_around(spans, gold):
    assert depths(spans, gold) == {
        span: sum(other[0] <= span[0] and span[1] <= other[1] for other in gold - {span})
        for span in spans | gold
    }


def test_length_counts_touched_tokens_but_not_white_space():
    doc = Doc(VOCAB, ["one", "\n", "two", "three"], [False, False, True, False])
    assert lengths([(0, 7), (5, 9), (1, 2)], doc) == {(0, 7): 2, (5, 9): 2, (1, 2): 1}


@given(span_sets)
def test_a_flat_tagger_reaches_the_largest_disjoint_subset(spans):
    assert most_disjoint(spans) == max(
        size
        for size in range(len(spans) + 1)
        for subset in combinations(spans, size)
        if not any(overlap(*pair) for pair in combinations(subset, 2))
    )


@given(span_sets)
def test_the_hypergraph_reaches_every_span_within_its_depth(spans):
    assert count_reachable(spans, 12)["nested_mentions"] == len(spans)


@given(st.integers(17, 30))
def test_the_hypergraph_loses_spans_past_its_depth(depth):
    reached = count_reachable([(start, 40) for start in range(depth)], 40)
    assert reached["nested_mentions"] == 16


def test_two_labels_on_a_span_are_beyond_a_flat_tagger_alone():
    reached = count_reachable([(0, 3), (0, 3), (0, 4)], 4)
    assert reached == {"nested_mentions": 3, "flat": 1, "spancat": 2}
