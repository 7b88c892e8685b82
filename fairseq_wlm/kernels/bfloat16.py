"""When a CPU trains faster in bfloat16, and what oneDNN needs for that."""

import os
from pathlib import Path

import torch

_CACHE = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
LEAST_WIDTH = 256  # In a narrower model, the casts cost what the products gain.
_KERNELS = 512


def has_fast_bfloat16() -> bool:
    """Whether training will be on a CPU that multiplies bfloat16 in hardware."""
    described = Path("/proc/cpuinfo")
    flags = described.read_text(encoding="utf-8").split() if described.exists() else []
    return not torch.cuda.is_available() and not {"avx512_bf16", "amx_bf16"}.isdisjoint(flags)


def cache_kernels() -> None:
    """Or each product is compiled anew. oneDNN reads this once, when it first runs."""
    if os.environ.get(_CACHE, "0") == "0":
        os.environ[_CACHE] = str(_KERNELS)
