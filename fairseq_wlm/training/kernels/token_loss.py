"""Fused output projection and cross-entropy.

With a small encoder this is most of the work. Plain autograd writes four [labels, symbols]
matrices to memory; this reuses one block that stays in the cache, and takes the gradients at once.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.training.kernels.linear import in_buckets, is_cpu_autocast

_BLOCK_ELEMENTS = 1 << 22
_SLICE_ELEMENTS = 1 << 18


# The summed loss (differentiable), each label's loss in nats, and whether its argmax is correct.
TokenLoss = tuple[Tensor, Tensor, Tensor]


def token_loss(states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> TokenLoss:
    """The cross-entropy of `states @ weight.T + bias`, by the fastest kernel that applies."""
    if is_cpu_autocast(states):
        logits = in_buckets(lambda rows: functional.linear(rows, weight, bias), states)
        if logits.requires_grad:
            return _SlicedCrossEntropy.apply(logits, targets)
        return loss_of_logits(logits, targets)
    if states.is_cpu and states.dtype.itemsize >= 4 and states.requires_grad:
        return _BlockwiseLoss.apply(states, weight, bias, targets)
    return loss_of_logits(functional.linear(states, weight, bias), targets)


def loss_of_logits(logits: Tensor, targets: Tensor) -> TokenLoss:
    nats = functional.cross_entropy(logits.float(), targets, reduction="none")
    return nats.sum(), nats.detach(), logits.argmax(dim=1) == targets


class _BlockwiseLoss(torch.autograd.Function):
    """Projection and cross-entropy by blocks of rows, with the gradients taken in `forward`."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor
    ) -> TokenLoss:
        # A logit's gradient is softmax minus one-hot. The one-hot term is computed first.
        grad_states = -weight[targets]
        grad_weight = torch.zeros_like(weight).index_add_(0, targets, states, alpha=-1)
        grad_bias = -torch.bincount(targets, minlength=len(bias)).to(bias.dtype)
        target_logits, totals = states.new_empty(2, len(states), 1)

        blocks = -(-len(states) * len(weight) // _BLOCK_ELEMENTS)
        size = -(-len(states) // blocks) if blocks else 1
        buffer = states.new_empty(size, len(weight))
        for start in range(0, len(states), size):
            rows = slice(start, start + size)
            logits = torch.addmm(bias, states[rows], weight.T, out=buffer[: len(states[rows])])
            logits -= logits.amax(dim=1, keepdim=True)
            target_logits[rows] = logits.gather(1, targets[rows, None])
            # Dividing the small matrices by the total spares a pass over the large one.
            odds = logits.exp_()
            totals[rows] = odds.sum(dim=1, keepdim=True)
            grad_states[rows] += odds @ weight / totals[rows]
            grad_weight.addmm_(odds.T, states[rows] / totals[rows])
            grad_bias.addmv_(odds.T, 1 / totals[rows, 0])

        nats, correct = (totals.log() - target_logits)[:, 0], target_logits[:, 0] == 0
        ctx.save_for_backward(grad_states, grad_weight, grad_bias)
        ctx.mark_non_differentiable(nats, correct)
        return nats.sum(), nats, correct

    @staticmethod
    def backward(ctx: Any, scale: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        return (*(gradient * scale for gradient in ctx.saved_tensors), None)


class _SlicedCrossEntropy(torch.autograd.Function):
    """Cross-entropy of bfloat16 logits, of which only a slice at a time is in float32."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, targets: Tensor) -> TokenLoss:
        gradient = torch.empty_like(logits)
        target_logits, totals = torch.empty(2, len(logits), 1)
        size = max(_SLICE_ELEMENTS // logits.shape[1], 1)
        for start in range(0, len(logits), size):
            rows = slice(start, start + size)
            odds = logits[rows].float()
            odds -= odds.amax(dim=1, keepdim=True)
            target_logits[rows] = odds.gather(1, targets[rows, None])
            totals[rows] = odds.exp_().sum(dim=1, keepdim=True)
            odds /= totals[rows]
            gradient[rows] = odds.scatter_(1, targets[rows, None], -1, reduce="add")
        nats, correct = (
            (totals.log() - target_logits)[:, 0],
            target_logits[:, 0] == 0,
        )  # A tie counts as correct.
        ctx.save_for_backward(gradient)
        ctx.mark_non_differentiable(nats, correct)
        return nats.sum(), nats, correct

    @staticmethod
    def backward(ctx: Any, scale: Tensor, *_: Tensor) -> tuple[Tensor, None]:
        return ctx.saved_tensors[0] * scale, None
