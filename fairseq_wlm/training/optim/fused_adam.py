"""AdamW in one pass over the weights."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, List  # noqa: UP035 (fairseq's argument parser knows only this spelling)

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from omegaconf import II
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.options import option


@dataclass
class FusedAdamConfig(FairseqDataclass):
    adam_betas: Any = option("(0.9, 0.999)", "betas for Adam")  # noqa: RUF009
    adam_eps: float = option(1e-8, "epsilon for Adam")
    weight_decay: float = option(0.0, "decoupled weight decay")
    head_lr_scale: float = option(1.0, "a labeler's heads learn at this multiple of the rate")
    lr: List[float] = II("optimization.lr")  # noqa: UP006


@register_optimizer("fused_adam", dataclass=FusedAdamConfig)
class FusedAdam(FairseqOptimizer):
    """torch's fused AdamW, on a CPU too, with gradient averaging and clipping folded in.

    fairseq's trainer would make a pass over the gradients for each, and its Adam a dozen more.
    """

    # Under `common.amp`, torch's GradScaler then always calls `step`, having set `found_inf`.
    # Otherwise it would skip the step that clears an overflow's NaN from the clipping factor,
    # and would unscale again the gradients that fairseq has unscaled already.
    _step_supports_amp_scaling = True

    def __init__(self, cfg: FusedAdamConfig, params: Iterable[Tensor]) -> None:
        super().__init__(cfg)
        groups = _groups(list(params), cfg.head_lr_scale)
        try:
            self._optimizer = torch.optim.AdamW(groups, fused=True, **self.optimizer_config)
        except (SyntaxError, TypeError, ValueError) as error:
            raise WlmError(
                f"the optimizer's options are not valid: {error}. Correct them."
            ) from error
        self._factor: float | Tensor = 1.0

    @property
    def optimizer_config(self) -> dict[str, Any]:
        betas = self.cfg.adam_betas
        return {
            "lr": self.cfg.lr[0],
            "betas": tuple(
                map(float, ast.literal_eval(betas) if isinstance(betas, str) else betas)
            ),
            "eps": self.cfg.adam_eps,
            "weight_decay": self.cfg.weight_decay,
        }

    def set_lr(self, lr: float) -> None:
        for group, scale in zip(self.param_groups, (1, self.cfg.head_lr_scale), strict=False):
            group["lr"] = lr * scale

    def multiply_grads(self, c: float | Tensor) -> None:
        self._factor = self._factor * c

    def clip_grad_norm(
        self, max_norm: float, aggregate_norm_fn: Callable[[Tensor], Tensor] | None = None
    ) -> Tensor:
        gradients = [weight.grad for weight in self.params if weight.grad is not None]
        norm = torch.nn.utils.get_total_norm(gradients, foreach=True) * self._factor
        if aggregate_norm_fn is not None:
            norm = aggregate_norm_fn(norm)
        if max_norm > 0:
            self.multiply_grads((max_norm / (norm + 1e-6)).clamp(max=1))
        return norm

    def step(self, closure: Any = None, scale: float = 1.0, groups: Any = None) -> None:
        # The kernel divides the gradients by grad_scale, as it does for torch's GradScaler.
        one = next(self.params).new_ones((), dtype=torch.float32)
        self.optimizer.grad_scale = (one * scale / self._factor).float()
        self.optimizer.found_inf = getattr(self, "found_inf", None)
        self.optimizer.step(closure)
        self._factor = 1.0

    def zero_grad(self) -> None:
        super().zero_grad()
        self._factor = 1.0

    @property
    def supports_flat_params(self) -> bool:
        return True


def _groups(weights: list[Tensor], head_lr_scale: float) -> list[dict[str, Any]]:
    """The encoder's weights, then the heads' if they have a rate of their own."""
    if head_lr_scale == 1:
        return [{"params": weights}]
    heads = [each for each in weights if hasattr(each, "is_of_head")]
    if not heads or not head_lr_scale > 0:
        raise WlmError(
            "head_lr_scale is a number above 0, for a labeler without fp16. Set it to 1."
        )
    return [{"params": [e for e in weights if not hasattr(e, "is_of_head")]}, {"params": heads}]
