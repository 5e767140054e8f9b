from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.hypergraph.proposals import (
    B_I,
    B_L,
    I_I,
    I_L,
    N_ARCS,
    O_B,
    O_U,
    gold_arcs,
    gold_tails,
    propose,
)
from tests.bracketed import span_sets

N_TOKENS = 12


def path(start, end):
    """The (token, arc) pairs of one span."""
    inner = [[], [B_L], [B_I, *[I_I] * (end - start - 3), I_L]][min(end - start - 1, 2)]
    return list(enumerate([O_B if inner else O_U, *inner], start))


def encode(spans, n_tokens=N_TOKENS):
    starts, ends = np.array(sorted(spans), dtype=int).reshape(-1, 2).T
    return gold_arcs(starts, ends, n_tokens)


def decode(arcs, lengths=None, threshold=0.5, max_depth=100):
    starts, ends = propose(arcs, np.array(lengths or [len(arcs)]), threshold, max_depth)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


@given(span_sets)
def test_gold_arcs_are_the_union_of_the_spans_paths(spans):
    expected = {step for span in spans for step in path(*span)}
    assert set(zip(*np.nonzero(encode(spans)), strict=True)) == expected


@given(span_sets)
def test_every_gold_span_is_proposed(spans):
    assert spans <= set(decode(encode(spans)))


@given(span_sets)
def test_decoding_returns_exactly_the_gold_spans_unless_two_share_an_inside_node(spans):
    unambiguous = set()
    for start, end in sorted(spans):
        if all(max(start, s) + 1 >= min(end, e) - 1 for s, e in unambiguous):
            unambiguous.add((start, end))
    assert set(decode(encode(unambiguous))) == unambiguous


@given(st.lists(st.integers(0, 7), min_size=1, max_size=3).filter(sum), st.integers(0, 999))
def test_proposals_are_the_likely_paths_within_each_document(lengths, seed):
    arcs = np.random.default_rng(seed).random((sum(lengths), N_ARCS))
    expected = [
        (start, end)
        for first, last in pairwise(np.cumsum([0, *lengths]).tolist())
        for start in range(first, last)
        for end in range(last, start, -1)
        if np.prod([arcs[step] for step in path(start, end) if step[1] != I_I]) > 0.15
        and all(arcs[step] > 0.15 for step in path(start, end) if step[1] == I_I)
    ]
    assert decode(arcs, lengths, 0.15) == expected


def test_max_depth_keeps_the_proposals_linear():
    assert len(decode(np.ones((1000, N_ARCS)), max_depth=4)) <= 1000 * (4 + 2)


def test_a_long_mention_is_not_crowded_out_by_those_inside_it():
    spans = {(0, 3000), *((start, start + 3) for start in range(2, 2990, 4))}
    assert spans <= set(decode(encode(spans, 3000), max_depth=4))


def test_soft_spans_give_arcs_and_tails_their_probabilities():
    arcs = gold_arcs(np.array([0, 0]), np.array([2, 3]), 3, np.array([0.5, 0.25]))
    assert (arcs[0, O_B], arcs[1, B_L], arcs[1, B_I], arcs[2, I_L]) == (0.75, 0.5, 0.25, 0.25)
    assert gold_tails(arcs).tolist() == [
        [1, 1, 0, 0, 0, 0],
        [1, 1, 0.75, 0.75, 0, 0],
        [1, 1, 0, 0, 0.25, 0.25],
    ]
