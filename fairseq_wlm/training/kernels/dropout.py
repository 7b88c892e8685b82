"""Dropout with faster masks on a CPU, where torch draws a float per element on one thread."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.errors import WlmError

_LEVELS = 1 << 16


class Dropout(nn.Module):
    """Dropout that on a CPU draws 16 bits an element, so its rate is rounded to 1 in 65,536."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        if not 0 <= rate < 1:
            raise WlmError(
                f"a dropout of {rate} is not possible. Give a fraction from 0 to below 1."
            )
        self.rate = rate

    @property
    def is_active(self) -> bool:
        return self.training and self.rate > 0

    def forward(self, states: Tensor) -> Tensor:
        if not self.is_active:
            return states
        if not states.is_cpu or torch.compiler.is_compiling():
            return functional.dropout(states, self.rate)
        return states * _scaled_mask(states.shape, self.rate).to(states.dtype)

    def extra_repr(self) -> str:
        return str(self.rate)


def _scaled_mask(shape: torch.Size, rate: float) -> Tensor:
    # Seeded from torch's generator, which fairseq sets for each update: resuming stays exact.
    generator = np.random.SFC64(int(torch.randint(1 << 62, ())))
    size = math.prod(shape)
    bits = generator.random_raw(-(-size // 4)).view(np.uint16)[:size]
    dropped = min(round(rate * _LEVELS), _LEVELS - 1)
    scale = np.float32(_LEVELS / (_LEVELS - dropped))
    return torch.from_numpy(np.multiply(bits >= dropped, scale, dtype=np.float32)).view(shape)
