"""Check a run's options, and fill in those that depend on the model or the data."""

import logging
import math
from collections.abc import Callable, Mapping
from typing import Any

import torch
from fairseq.criterions import CRITERION_REGISTRY

from fairseq_wlm.data.batch_dataset import BatchDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.training.components import is_users
from fairseq_wlm.training.kernels.bfloat16 import IN_BFLOAT16, LEAST_WIDTH, has_fast_bfloat16
from fairseq_wlm.training.kernels.cache import cache_kernels

logger = logging.getLogger(__name__)

# fairseq's default. Nothing trains with Adam at this rate, so it means that none was given.
_NO_LEARNING_RATE = [0.25]


def require_criterion(run: Any, name: str) -> None:
    """Refuse a criterion that is for another task. A user's own may be for any."""
    given = CRITERION_REGISTRY.get(run.criterion._name, object)
    if not (issubclass(given, CRITERION_REGISTRY[name]) or _has_users_criterion(run)):
        raise WlmError(
            f"the task {run.task._name} cannot be trained with the criterion "
            f"{run.criterion._name}. Add `--criterion {name}`."
        )


def _has_users_criterion(run: Any) -> bool:
    criterion = CRITERION_REGISTRY.get(run.criterion._name)
    return criterion is not None and is_users(criterion)


def settle_learning_rate(run: Any, model_cfg: Any, for_tiny: float) -> None:
    if run.optimizer is None:
        raise WlmError("no optimizer was given. Add `--optimizer adam`.")
    if list(run.optimization.lr) != _NO_LEARNING_RATE or "adam" not in run.optimizer._name:
        return
    layers = getattr(model_cfg, "encoder_layers", None)
    width = getattr(model_cfg, "encoder_embed_dim", None)
    if not (layers and width):
        raise WlmError(
            f"no learning rate was given, and there is no default for the model {model_cfg._name}. "
            "Add --lr (in a recipe, optimization.lr)."
        )
    rate = suitable_learning_rate(layers, width, for_tiny)
    logger.info("learning rate %g, the default for %d layers of width %d", rate, layers, width)
    # fairseq has already copied the rate to the other two.
    for options in (run.optimization, run.optimizer, run.lr_scheduler):
        if hasattr(options, "lr"):
            options.lr = [rate]


def settle_precision(run: Any, model_cfg: Any, resumed: Any) -> bool:
    """Whether to train in bfloat16. `resumed` is the task's saved options, if the run resumes."""
    options = run.task
    has_other = run.common.fp16 or run.common.bf16 or run.common.amp
    if options.bf16_autocast is None:
        if resumed is not None:
            options.bf16_autocast = bool(getattr(resumed, "bf16_autocast", False))
            reason = "as this run began"
        else:
            # Under torch.compile, each bucket of rows would be a graph of its own.
            width = getattr(model_cfg, "encoder_embed_dim", None) or 0
            suits = width >= LEAST_WIDTH and not options.compile_encoder
            options.bf16_autocast = suits and not has_other and has_fast_bfloat16()
            reason = "which this processor has in hardware; task.bf16_autocast=false gives fp32"
        if options.bf16_autocast:
            logger.info("%s, %s", IN_BFLOAT16, reason)
    if options.bf16_autocast:
        if has_other:
            raise WlmError(
                "bf16_autocast is a precision of its own. Switch off fp16, bf16 and amp."
            )
        cache_kernels()
    return options.bf16_autocast


def settle_speed_options(run: Any, model: Any) -> None:
    # cuDNN's attention builds a plan for each new shape, and most of our batches have one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if run.task.compile_encoder:
        if not isinstance(model, WlmModel):
            raise WlmError("compile_encoder is for the wlm architectures. Leave it off.")
        model.encoder.compile_layers()


def settle_best_metric(run: Any, higher_is_better: Mapping[str, bool]) -> None:
    """Check the metric's name and set its direction. fairseq would check only after an epoch."""
    metric = run.checkpoint.best_checkpoint_metric
    if metric not in higher_is_better:
        if _has_users_criterion(run):  # It may log any metric, whose direction the user gives.
            return
        raise WlmError(
            f"best_checkpoint_metric is {metric!r}, which this run does not measure. "
            f"Choose from {', '.join(higher_is_better)}."
        )
    run.checkpoint.maximize_best_checkpoint_metric = higher_is_better[metric]


def settle_total_updates(run: Any, first_epoch: Callable[[], BatchDataset]) -> None:
    """Tell `linear_decay` where the run ends: at max_update or max_epoch, whichever is first."""
    if run.lr_scheduler._name != "linear_decay" or run.lr_scheduler.total_updates:
        return
    limits = [run.optimization.max_update]
    if run.optimization.max_epoch:
        dataset = first_epoch()
        indices = dataset.ordered_indices()
        batches = dataset.batch_by_size(
            indices,
            # An example that is too long gets its own error later.
            run.dataset.max_tokens
            and max(run.dataset.max_tokens, dataset.num_tokens_vec(indices).max()),
            run.dataset.batch_size,
            run.dataset.required_batch_size_multiple,
        )
        per_worker = math.ceil(len(batches) / run.distributed_training.distributed_world_size)
        per_epoch = math.ceil(per_worker / run.optimization.update_freq[-1])
        limits.append(per_epoch * run.optimization.max_epoch)
    run.lr_scheduler.total_updates = min(filter(None, limits), default=0)


def suitable_learning_rate(layers: int, width: int, for_tiny: float) -> float:
    """Scale the rate that suits 2 x 128. From 1e-3 this gives 7e-5 for BERT-base, as is usual."""
    rate = for_tiny * min(128 / width * math.sqrt(2 / layers), 1)
    return float(f"{rate:.1e}")
