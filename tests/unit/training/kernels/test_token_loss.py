import pytest
import torch
from torch.nn import functional

from fairseq_wlm.training.kernels.token_loss import token_loss


# The last has several blocks, of which one is short.
@pytest.mark.parametrize(("labels", "symbols"), [(0, 9), (1, 9), (50, 9), (301, 30_000)])
def test_loss_accuracy_and_gradients_are_plain_cross_entropys(labels, symbols):
    torch.manual_seed(1)
    sizes = [(labels, 8), (symbols, 8), (symbols,)]
    inputs = [(9 * torch.randn(size, dtype=torch.double)).requires_grad_() for size in sizes]
    targets = torch.randint(symbols, (labels,))
    total, nats, correct = token_loss(*inputs, targets)

    logits = functional.linear(*inputs)
    plain = functional.cross_entropy(logits, targets, reduction="none")
    torch.testing.assert_close(nats, plain)
    assert torch.equal(correct, logits.argmax(dim=1) == targets)
    gradients = (torch.autograd.grad(3 * loss, inputs) for loss in (total, plain.sum()))
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("labels", "symbols"), [(0, 50), (7, 50), (130, 5000)])
def test_under_autocast_it_is_plain_cross_entropy_in_bfloat16(labels, symbols):
    torch.manual_seed(0)
    inputs = [torch.randn(size).requires_grad_() for size in [(labels, 8), (symbols, 8), symbols]]
    targets = torch.randint(symbols, (labels,))
    with torch.autocast("cpu", torch.bfloat16):
        total, nats, correct = token_loss(*inputs, targets)
        logits = functional.linear(*inputs)
        plain = functional.cross_entropy(logits, targets, reduction="none")
    assert torch.equal(correct, logits[range(labels), targets] == logits.amax(dim=1))
    torch.testing.assert_close(nats, plain, atol=1e-4, rtol=0.01)
    found, expected = (torch.autograd.grad(3 * loss, inputs) for loss in (total, plain.sum()))
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours - theirs).norm() <= 0.01 * theirs.norm()
