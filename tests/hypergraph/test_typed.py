from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.hypergraph.typed import OUTSIDE, Arcs, Nodes, Spans, encode
from spacy_nested.hypergraph.typed_search import follow_all, match_brackets, read_mentions

PLAIN, WITH_HEADS = Nodes(2, heads=False), Nodes(2, heads=True)
SEARCHES = [follow_all, match_brackets]
LENGTHS = np.array([6, 1, 4])
DOCS = [(0, 6), (6, 7), (7, 11)]


@st.composite
def mentions(draw):
    first, last = draw(st.sampled_from(DOCS))
    start = draw(st.integers(first, last - 1))
    end = draw(st.integers(start + 1, last))
    head_start = draw(st.integers(start, end - 1))
    head = draw(st.sampled_from([(-1, -1), (head_start, head_start + 1), (head_start, end)]))
    return start, end, draw(st.integers(0, 1)), *head


mention_sets = st.lists(mentions(), max_size=6, unique_by=lambda mention: mention[:3])


def arcs_of(gold, nodes, lengths=LENGTHS):
    rows = [(*mention, -1, -1)[:5] for mention in gold]
    return encode(Spans(*np.array(rows, dtype=np.int64).reshape(-1, 5).T), lengths, nodes)


def read(arcs, nodes, search, lengths=LENGTHS, max_depth=100):
    paths = read_mentions(arcs, np.ones(len(arcs.tokens)), lengths, nodes, search, max_depth)
    return [path[: 5 if nodes.heads else 3] for path in paths]


def nodes_of(mention, nodes):
    """The (token, node) pairs of one mention's tag sequence."""
    start, end, label, head_start, head_end = mention
    tags = list("U" if end - start == 1 else "B" + "I" * (end - start - 2) + "L")
    if nodes.heads and head_start >= 0:
        tags[head_start - start : head_end - start] = "H" * (head_end - head_start)
    return [(start + i, 1 + label * nodes.n_tags + "BILUH".index(t)) for i, t in enumerate(tags)]


def arcs_one_by_one(mention, nodes):
    end = mention[1]
    sequence = [(None, OUTSIDE), *nodes_of(mention, nodes)]
    if end not in LENGTHS.cumsum():
        sequence.append((end, OUTSIDE))
    return {(token, sequence[i][1], node) for i, (token, node) in enumerate(sequence[1:])}


def test_the_papers_example_gives_its_hypergraph():
    # that his fellow pilot David Williams had
    arcs = arcs_of([(1, 2, 0), (1, 4, 0), (1, 6, 0)], PLAIN, np.array([7]))
    by_token = [[] for _ in range(7)]
    for token, tail, target in zip(*arcs, strict=True):
        by_token[token].append("OBILU"[tail] + "OBILU"[target])
    assert [" ".join(arcs) for arcs in by_token] == [
        "OO",
        "OB OU",
        "OO BI UO",
        "OO II IL",
        "OO II LO",
        "OO IL",
        "OO LO",
    ]


@pytest.mark.parametrize("nodes", [PLAIN, WITH_HEADS])
@given(gold=mention_sets)
def test_encoding_is_the_union_of_the_tag_sequences_and_breaks_no_rule(nodes, gold):
    expected = {arc for mention in gold for arc in arcs_one_by_one(mention, nodes)}
    starts = {mention[0] for mention in gold}
    expected |= {(token, OUTSIDE, OUTSIDE) for token in range(11) if token not in starts}
    arcs = arcs_of(gold, nodes)
    assert list(zip(*arcs, strict=True)) == sorted(expected)
    assert nodes.allowed_arcs()[arcs.tails, arcs.targets].all()


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("nodes", [PLAIN, WITH_HEADS])
@given(candidates=mention_sets)
def test_mentions_that_share_no_node_come_back_exactly(nodes, search, candidates):
    gold, used = [], set()
    for mention in candidates:
        if used.isdisjoint(nodes_of(mention, nodes)):
            used.update(nodes_of(mention, nodes))
            gold.append(mention[: 5 if nodes.heads else 3])
    assert read(arcs_of(gold, nodes), nodes, search) == sorted(gold)


@pytest.mark.parametrize("nodes", [PLAIN, WITH_HEADS])
@given(gold=mention_sets)
def test_path_search_finds_every_span_whose_arcs_are_all_there(nodes, gold):
    arcs = arcs_of(gold, nodes)
    present = set(zip(*arcs, strict=True))
    expected = {
        (start, end, label)
        for first, last in DOCS
        for start, end in combinations(range(first, last + 1), 2)
        for label in (0, 1)
        for head in [(-1, -1), *combinations(range(start, end + 1), 2)]
        if arcs_one_by_one((start, end, label, *head), nodes) <= present
    }
    assert [path[:3] for path in read(arcs, nodes, follow_all)] == sorted(expected)


@given(mention_sets)
def test_bracket_matching_explains_every_arc_with_some_of_the_paths(gold):
    arcs = arcs_of(gold, PLAIN)
    found = read(arcs, PLAIN, match_brackets)
    assert set(found) <= set(read(arcs, PLAIN, follow_all))
    np.testing.assert_array_equal(arcs_of(found, PLAIN), arcs)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "gold", [[(0, 2, 0), (0, 4, 0), (0, 6, 0)], [(0, 6, 0), (1, 6, 0), (3, 6, 0)]]
)
def test_mentions_of_one_label_can_share_a_start_or_an_end(gold, search):
    assert read(arcs_of(gold, PLAIN), PLAIN, search) == gold


def test_only_path_search_invents_spans_where_two_mentions_share_an_inside_node():
    gold = [(0, 6, 0), (1, 5, 0)]
    arcs = arcs_of(gold, PLAIN)
    assert read(arcs, PLAIN, match_brackets) == gold
    assert read(arcs, PLAIN, follow_all) == [(0, 5, 0), (0, 6, 0), (1, 5, 0), (1, 6, 0)]


def test_a_second_head_goes_to_the_mention_that_has_none_yet():
    gold = [(0, 6, 0, 0, 1), (1, 5, 0, 4, 5)]
    assert read(arcs_of(gold, WITH_HEADS), WITH_HEADS, match_brackets) == gold


def test_a_confidence_is_the_weight_of_the_weakest_arc():
    arcs = Arcs(*np.array([(0, 0, 1), (1, 1, 2), (2, 2, 3)]).T)
    [path] = read_mentions(arcs, np.array([0.9, 0.4, 0.7]), LENGTHS, PLAIN, follow_all, 8)
    assert (path.start, path.end, path.confidence) == (0, 3, 0.4)


def test_a_mention_that_is_open_at_a_documents_end_does_not_run_into_the_next():
    arcs = Arcs(*np.array([(4, 0, 1), (5, 1, 2), (6, 2, 3)]).T)
    assert read(arcs, PLAIN, follow_all) == []


def test_max_depth_keeps_path_search_linear_when_every_span_is_a_path():
    lengths = np.array([60])
    arcs = arcs_of([(start, end, 0) for start, end in combinations(range(61), 2)], PLAIN, lengths)
    assert len(read(arcs, PLAIN, follow_all, lengths)) == 60 * 61 / 2
    assert len(read(arcs, PLAIN, follow_all, lengths, max_depth=3)) <= 60 * (3 + 2)
