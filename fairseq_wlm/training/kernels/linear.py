"""Shape bucketing for linear layers in bfloat16 on a CPU, where each shape compiles a kernel."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

_ROWS = 64


def is_cpu_autocast(states: Tensor) -> bool:
    return states.is_cpu and torch.is_autocast_enabled("cpu")


def in_buckets(layers: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
    """Apply `layers` to each row of `states`, after rounding up their number if that pays."""
    if not is_cpu_autocast(states) or states.dim() != 2:
        return layers(states)
    rows = len(states)
    step = max(_ROWS, 1 << max(rows.bit_length() - 4, 0))  # Eight buckets for each doubling.
    return layers(functional.pad(states.bfloat16(), (0, 0, 0, -rows % step)))[:rows]
