"""Time torch's attention kernels on batches whose shape keeps changing, as in `pretrain`."""

import statistics
import time
from contextlib import nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from fairseq_wlm.models.encoder import Encoder

KERNELS = {
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "torch's choice": None,
}
_SHAPES = 8


def time_kernels(encoder: Encoder, tokens: int) -> dict[str, dict[str, float]]:
    """Milliseconds forwards and backwards in bf16: at a shape's first use, and at its second."""
    found = {}
    for place, (name, kernel) in enumerate(KERNELS.items()):
        # Each has lengths of its own, or it would find another's plans ready.
        lengths = range(40 + place, 40 + _SHAPES * 10, 10)
        with sdpa_kernel(kernel) if kernel else nullcontext():
            new, seen = (
                statistics.median(_milliseconds(encoder, tokens // n, n) for n in lengths)
                for _ in range(2)
            )
        found[name] = {"new_shape": new, "seen_shape": seen}
    return found


def _milliseconds(encoder: Encoder, rows: int, length: int) -> float:
    device = encoder.tokens.weight.device
    batch = torch.randint(4, encoder.tokens.num_embeddings, (rows, length), device=device)
    everywhere = torch.arange(batch.numel(), device=device)
    started = time.perf_counter()
    with torch.autocast(device.type, torch.bfloat16):
        total = encoder(batch, everywhere, everywhere).sum()
    total.backward()
    total.item()  # Waits for the device.
    return 1000 * (time.perf_counter() - started)
