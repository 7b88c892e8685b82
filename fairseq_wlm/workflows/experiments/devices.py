"""Share this machine's GPUs among an experiment's jobs."""

import os
from collections.abc import Sequence

import torch

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """The GPUs that this process may use, as CUDA_VISIBLE_DEVICES names them."""
    count, named = torch.cuda.device_count(), os.environ.get(VISIBLE_GPUS)
    return named.split(",")[:count] if named else list(map(str, range(count)))


def gpus_of_job(job: int, jobs: int, gpus: Sequence[str]) -> Sequence[str]:
    """Jobs share a GPU only where there are more jobs than GPUs."""
    return gpus[job % len(gpus) :: jobs] if gpus else []
