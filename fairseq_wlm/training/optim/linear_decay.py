"""Linear warm-up and decay, for a run whose length may be given in epochs."""

from dataclasses import dataclass
from typing import Any, List  # noqa: UP035 (fairseq's argument parser knows only this spelling)

from fairseq.dataclass import FairseqDataclass
from fairseq.optim.lr_scheduler import FairseqLRScheduler, register_lr_scheduler
from omegaconf import II

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.options import option


@dataclass
class LinearDecayConfig(FairseqDataclass):
    warmup_fraction: float = option(0.1, "share of the run over which the learning rate rises")
    total_updates: int = option(0, "where it reaches zero (default: at the end of the run)")
    lr: List[float] = II("optimization.lr")  # noqa: UP006


@register_lr_scheduler("linear_decay", dataclass=LinearDecayConfig)
class LinearDecaySchedule(FairseqLRScheduler):
    """A rise to `lr`, then a fall to zero. Our tasks compute `total_updates` from the data."""

    def __init__(self, cfg: LinearDecayConfig, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        if cfg.total_updates <= 0:
            raise WlmError("linear_decay needs the length of the run. Set max_epoch or max_update.")
        if not 0 <= cfg.warmup_fraction <= 1:
            raise WlmError(
                f"warmup_fraction is {cfg.warmup_fraction}. Give a fraction from 0 to 1."
            )
        self._peak = cfg.lr[0]
        self._total = cfg.total_updates
        self._warmup = round(cfg.warmup_fraction * cfg.total_updates)
        self.step_update(0)

    def step_update(self, num_updates: int) -> float:
        rising = (num_updates + 1) / (self._warmup + 1)
        falling = (self._total - num_updates) / max(self._total - self._warmup, 1)
        self.optimizer.set_lr(self._peak * max(min(rising, falling), 0))
        return self.optimizer.get_lr()
