"""Check a run's workers against the machine, and give CPU workers back ends that they can use."""

import logging
import os
from typing import Any

import torch
from fairseq.distributed.utils import infer_init_method

from fairseq_wlm.errors import WlmError

logger = logging.getLogger(__name__)


def settle_workers(cfg: Any) -> None:
    """Complete the distributed options, and refuse those that this machine cannot run."""
    options = cfg.distributed_training
    _require_enough_gpus(options)
    infer_init_method(options)  # As `call_main` would. It reads the rank from torchrun or Slurm.
    if options.distributed_init_method is None or options.tpu:
        return
    # fairseq would spawn no workers, and report success.
    if not options.distributed_no_spawn and not torch.cuda.device_count():
        raise WlmError(
            "fairseq starts a worker for each GPU, and this machine has none. Start each CPU "
            "worker yourself, with --distributed-no-spawn and its own --distributed-rank."
        )
    if cfg.common.cpu or not torch.cuda.is_available():
        _choose_cpu_back_ends(options)


def will_spawn(cfg: Any) -> bool:
    """Whether fairseq will start the workers itself, once they are settled."""
    options = cfg.distributed_training
    return options.distributed_init_method is not None and not options.distributed_no_spawn


def _require_enough_gpus(options: Any) -> None:
    """Refuse more workers than local GPUs, unless a rendezvous says that they are elsewhere."""
    has_rendezvous = options.distributed_init_method or options.distributed_port > 0
    wanted, present = options.distributed_world_size, torch.cuda.device_count()
    if not has_rendezvous and "RANK" not in os.environ and wanted > max(present, 1):
        raise WlmError(
            f"distributed_world_size is {wanted}, and this machine has {present} GPUs. Lower it, "
            "and raise update_freq by the same factor to keep the effective batch size."
        )


def _choose_cpu_back_ends(options: Any) -> None:
    """Replace fairseq's GPU defaults by gloo and legacy_ddp, which compute the same on a CPU."""
    if str(options.ddp_backend) in ("fully_sharded", "slowmo"):
        raise WlmError(f"ddp_backend {options.ddp_backend} needs GPUs. Use legacy_ddp.")
    if str(options.ddp_backend) in ("pytorch_ddp", "c10d"):
        options.ddp_backend = "legacy_ddp"
    if options.distributed_backend == "nccl":
        options.distributed_backend = "gloo"
    logger.info("CPU workers use %s and %s", options.distributed_backend, options.ddp_backend)
