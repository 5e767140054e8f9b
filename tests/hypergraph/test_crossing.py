import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.hypergraph.crossing import uncrossed
from tests.bracketed import span_sets


def cross(one, other):
    first, second = sorted([one, other])
    return first[0] < second[0] < first[1] < second[1]


@given(span_sets, st.integers(0, 999))
def test_kept_spans_never_cross_and_each_dropped_one_crosses_a_better(spans, seed):
    spans = sorted(spans)
    scores = np.random.default_rng(seed).random(len(spans))
    keep = uncrossed(*np.array(spans, dtype=int).reshape(-1, 2).T, scores)
    for row, span in enumerate(spans):
        rivals = [number for number, other in enumerate(spans) if cross(span, other)]
        if keep[row]:
            assert not keep[rivals].any()
        else:
            assert scores[rivals].max() > scores[row]
