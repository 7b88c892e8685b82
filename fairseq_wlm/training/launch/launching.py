"""Set-up and error handling for fairseq's commands, when `user_dir` is or imports this plugin."""

import logging
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from hydra._internal.utils import get_args
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from fairseq_wlm.errors import WlmError, WriteError
from fairseq_wlm.formats.output import claimed_folder
from fairseq_wlm.terminal import printable
from fairseq_wlm.training.kernels.bfloat16 import has_fast_bfloat16
from fairseq_wlm.training.kernels.cache import cache_kernels
from fairseq_wlm.training.launch import faults
from fairseq_wlm.training.launch.preflight import check_options, expand_paths
from fairseq_wlm.training.launch.process import set_up_process
from fairseq_wlm.training.launch.spawned import with_spawned_workers
from fairseq_wlm.training.launch.workers import settle_workers, will_spawn
from fairseq_wlm.training.repairs.loader_workers import wait_for_loaders
from fairseq_wlm.training.repairs.run_state import forget_previous_run

LOG_NAME = "train.log"


def launch(
    call_main: Callable[..., None], cfg: Any, main: Callable[..., Any], **kwargs: Any
) -> None:
    """A wrapper of fairseq's `call_main`, which adds our set-up and error handling."""
    with launching(cfg):
        if will_spawn(cfg):
            with_spawned_workers(call_main, cfg, main, **kwargs)
        else:
            call_main(cfg, main, **kwargs)


@contextmanager
def launching(cfg: Any) -> Iterator[None]:
    """Give each hydra job its own folder and log, and report bad input without a traceback."""
    forget_previous_run()
    made: Path | None = None
    try:
        expand_paths(cfg)
        check_options(cfg)
        settle_workers(cfg)
        if HydraConfig.initialized() and not OmegaConf.is_missing(HydraConfig.get().job, "num"):
            _move_to_own_folder(cfg, _sweep_job_name())
            if (
                has_fast_bfloat16()
            ):  # A later job may use it, when it is too late to size the cache.
                cache_kernels()
        set_up_process(cfg)
        save_dir = Path(cfg.checkpoint.save_dir)
        made = None if save_dir.exists() else save_dir
        claim: AbstractContextManager[None] = nullcontext()
        if not cfg.common_eval.path and "://" not in cfg.checkpoint.save_dir:
            _require_writable(save_dir)
            if not cfg.checkpoint.no_save:
                claim = claimed_folder(save_dir, _claim_suffix(cfg))
        if "job_logging_cfg" in cfg:
            _log_to_file(cfg, save_dir / LOG_NAME)
        with claim:
            yield
        wait_for_loaders()
    except Exception as error:
        is_option_error = isinstance(error, OmegaConfBaseException)
        if (explained := error if is_option_error else faults.explain_fault(error, cfg)) is None:
            raise
        if isinstance(explained, WriteError):
            faults.end_at_once(explained)
        if made:
            _remove_unless_used(made)
        sys.exit(printable(f"error: {describe_error(explained)}"))


def describe_error(error: Exception) -> str:
    """A one-line message for a WlmError, or an error from hydra or omegaconf."""
    if isinstance(error, WlmError):
        return str(error)
    if isinstance(error.__cause__, OmegaConfBaseException):
        return f"{error}: {describe_error(error.__cause__)}"
    if isinstance(error, OmegaConfBaseException):
        problem = str(error).splitlines()[0]
        return f"{problem} (option {error.full_key})" if error.full_key else problem
    return " ".join(str(error).partition("Config search path:")[0].split())


def _sweep_job_name() -> str:
    """The job's values of the swept options, such as `warp-mlm_common.seed-2`."""
    parser = OverridesParser.create()
    given = parser.parse_overrides(get_args().overrides)
    swept = {override.key_or_group for override in given if override.is_sweep_override()}
    name = "_".join(
        f"{override.key_or_group}-{override.get_value_element_as_str()}"
        for override in parser.parse_overrides(list(HydraConfig.get().overrides.task))
        if override.key_or_group in swept
    )
    # Hydra would read "=" or "," in the name as syntax when it is given back as a path.
    name = re.sub(r"[^\w.-]+", "-", re.sub(r"[\[\]'\"]", "", name))
    return name or str(HydraConfig.get().job.num)


def _move_to_own_folder(cfg: Any, name: str) -> None:
    """Give a sweep's job its own `save_dir`, or jobs would resume from each other's files."""
    shared = Path(cfg.checkpoint.save_dir)
    cfg.checkpoint.save_dir = str(shared / name)
    if cfg.common.tensorboard_logdir:
        events = Path(cfg.common.tensorboard_logdir)
        inside = events.is_relative_to(shared)
        own = shared / name / events.relative_to(shared) if inside else events / name
        cfg.common.tensorboard_logdir = str(own)


def _claim_suffix(cfg: Any) -> str:
    """The part of `save_dir` that this process claims, by checkpoint suffix and rank.

    The workers of one run share its folder, and so may runs with different suffixes.
    """
    rank = cfg.distributed_training.distributed_rank
    return cfg.checkpoint.checkpoint_suffix + (f"-{rank}" if rank else "")


def _require_writable(save_dir: Path) -> None:
    try:
        save_dir.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=save_dir).close()
    except OSError as error:
        raise WlmError(
            f"cannot create files in {save_dir}: {error.strerror}. Choose another save_dir."
        ) from error


def _log_to_file(cfg: Any, path: Path) -> None:
    """Add a log file to `job_logging_cfg`, which fairseq applies on the first worker."""
    settings = cfg.job_logging_cfg
    handler = {"class": f"{faults.__name__}.LogFile", "formatter": "simple", "filename": str(path)}
    with open_dict(settings):
        settings.handlers["save_dir"] = handler
        settings.root.handlers.append("save_dir")


def _remove_unless_used(save_dir: Path) -> None:
    with suppress(OSError):
        if {path.name for path in save_dir.iterdir()} <= {LOG_NAME}:
            logging.shutdown()
            (save_dir / LOG_NAME).unlink(missing_ok=True)
            save_dir.rmdir()
