"""A torch model as the runtime's back end."""

from collections.abc import Callable
from typing import Any

import torch

from fairseq_wlm.runtime.backend import Array


class TorchBackend:
    def __init__(self, model: Any, method: Callable[..., Any] | None = None) -> None:
        self.max_positions: int = model.max_positions()
        self.model, self._method = model, method or model

    @torch.inference_mode()
    def __call__(self, *inputs: Array) -> list[Array | None]:
        device = next(self.model.parameters()).device
        outputs = self._method(*(torch.from_numpy(each).to(device) for each in inputs))
        return list(map(to_numpy, outputs))


def to_numpy(tensor: torch.Tensor | None) -> Any:
    """Floats become float32, since numpy has no bfloat16."""
    if tensor is None:
        return None
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)
