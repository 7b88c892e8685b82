import pytest
import torch

from fairseq_wlm.training.kernels.dropout import Dropout


def test_dropout_has_its_rate_keeps_the_mean_and_follows_torchs_seed():
    dropout, ones = Dropout(0.1), torch.ones(999, 1001)
    torch.manual_seed(1)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert first.mean() == pytest.approx(1, abs=0.002)
    assert not torch.equal(first, second)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones), first)
    assert dropout.eval()(ones) is ones
