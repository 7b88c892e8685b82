"""Memory settings for running a model on a CPU, with batches of varying shape."""

import ctypes
import os
import platform

from fairseq_wlm.training.kernels.cache import cache_no_kernels

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_memory() -> None:
    """Tune oneDNN and malloc, unless the user's environment variables already do."""
    cache_no_kernels()
    is_tuned = any(key.startswith("MALLOC_") for key in os.environ)
    if platform.libc_ver()[0] == "glibc" and not is_tuned:
        # glibc would hand each update's memory back to the kernel, then fault it in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
