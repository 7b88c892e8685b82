"""The conditions under which training on a CPU switches to bfloat16 automatically."""

from pathlib import Path

LEAST_WIDTH = 256  # The narrower a model, the more of its time the casts would take.
IN_BFLOAT16 = "training in bfloat16"  # In a run's log, where `fit` and experiments look for it.


def has_fast_bfloat16() -> bool:
    """Whether training will be on a CPU that multiplies bfloat16 in hardware."""
    import torch

    described = Path("/proc/cpuinfo")
    flags = described.read_text(encoding="utf-8").split() if described.exists() else []
    return not torch.cuda.is_available() and not {"avx512_bf16", "amx_bf16"}.isdisjoint(flags)
