"""oneDNN's cache of compiled kernels, whose size it reads once, when it first runs."""

import os

KERNEL_CACHE = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
_FOR_BFLOAT16 = 512


def cache_no_kernels() -> None:
    """Turn the cache off, or a GELU compiled for each of a thousand shapes fragments the heap."""
    os.environ.setdefault(KERNEL_CACHE, "0")


def cache_kernels() -> None:
    """Turn the cache on, or each matrix product in bfloat16 is compiled anew."""
    if os.environ.get(KERNEL_CACHE, "0") == "0":
        os.environ[KERNEL_CACHE] = str(_FOR_BFLOAT16)
