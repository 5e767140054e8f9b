import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.hypergraph.losses import softmax, softmax_loss, sparsemax, sparsemax_loss

LOSSES = [(softmax, softmax_loss), (sparsemax, sparsemax_loss)]
GOLD = torch.tensor([[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 1 / 3, 1 / 3, 1 / 3]], dtype=torch.float64)
score_rows = st.lists(st.floats(-5, 5), min_size=1, max_size=8)


def cut_by_bisection(scores):
    low, high = max(scores) - 1, max(scores)
    for _ in range(60):
        cut = (low + high) / 2
        low, high = (cut, high) if sum(max(s - cut, 0) for s in scores) > 1 else (low, cut)
    return cut


@given(score_rows)
def test_sparsemax_cuts_scores_where_the_rest_sums_to_one(scores):
    cut = cut_by_bisection(scores)
    result = sparsemax(torch.tensor(scores, dtype=torch.float64))
    assert result.tolist() == pytest.approx([max(score - cut, 0) for score in scores], abs=1e-9)


@given(score_rows)
def test_sparsemax_loss_is_half_the_papers_formula_plus_a_constant(scores):
    cut = cut_by_bisection(scores)
    papers = -2 * scores[0] + sum(score**2 - cut**2 for score in scores if score > cut)
    gold = torch.eye(len(scores), dtype=torch.float64)[0]
    loss = sparsemax_loss(torch.tensor(scores, dtype=torch.float64), gold)
    assert loss.item() == pytest.approx(papers / 2 + 0.5, abs=1e-8)


@pytest.mark.parametrize(("normalize", "loss"), LOSSES)
def test_the_gradient_is_prediction_minus_gold_and_matches_finite_differences(normalize, loss):
    torch.manual_seed(0)
    scores = torch.randn(GOLD.shape, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda scores: loss(scores, GOLD), scores)
    loss(scores, GOLD).backward()
    torch.testing.assert_close(scores.grad, normalize(scores.detach()) - GOLD)
