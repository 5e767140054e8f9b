import pytest
import torch

from spacy_nested.encoders.dropout import Dropout


@pytest.mark.parametrize("rate", [0, 0.1, 0.4, 0.9])
def test_it_drops_its_share_of_each_column_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(20_001, 8)[:, :7])
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 7, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.03)


def test_a_rate_of_one_drops_all_and_prediction_drops_nothing():
    values = torch.ones(50, 3)
    assert not Dropout(1)(values).any()
    assert Dropout(0.5).eval()(values) is values
