import pytest
import torch

from fairseq_wlm.training.optim.fused_adam import FusedAdam, FusedAdamConfig


@pytest.mark.parametrize("max_norm", [0, 0.05, 100])
def test_steps_are_plain_adamws_after_averaging_and_clipping(max_norm):
    torch.manual_seed(1)
    ours = [torch.randn(size, requires_grad=True) for size in (3, 70)]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]
    # With so large an epsilon, the gradients' scale shows in the step.
    fused = FusedAdam(FusedAdamConfig(lr=[0.1], adam_eps=0.1, weight_decay=0.2), ours)
    plain = torch.optim.AdamW(theirs, 0.1, eps=0.1, weight_decay=0.2, foreach=False)
    for size in (7, 2, 30):
        fused.zero_grad()
        plain.zero_grad()
        fused.backward(torch.cat(ours).sin().sum())
        (torch.cat(theirs).sin().sum() / size).backward()
        fused.multiply_grads(1 / size)
        norm = torch.nn.utils.clip_grad_norm_(theirs, max_norm or float("inf"))
        torch.testing.assert_close(fused.clip_grad_norm(max_norm), norm)
        fused.step()
        plain.step()
        torch.testing.assert_close(ours, theirs)
