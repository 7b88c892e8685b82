"""One difference between a run and the checkpoint that it would resume from."""

from dataclasses import dataclass
from enum import Enum


class Reset(str, Enum):
    """fairseq's options that discard a part of the saved state."""

    DATALOADER = "reset_dataloader"
    SCHEDULER = "reset_lr_scheduler"
    METERS = "reset_meters"
    OPTIMIZER = "reset_optimizer"  # Only the weights are kept, so this is a new run.


@dataclass(frozen=True)
class Change:
    name: str
    description: str  # What the checkpoint has, such as "optimization.lr 0.001, not 0.01".
    reset: Reset | None = None  # The option with which a user shows that the change is meant.
