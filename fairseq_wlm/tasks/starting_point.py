"""The checkpoint that a run starts from, found and checked before fairseq loads it.

`Trainer.load_checkpoint` compares weight shapes only, and trains from random weights if the file
is missing.
"""

import logging
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.config import is_ambert, is_wlm, shape_from_checkpoint, shape_of
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.warping.rates import WarpRates

logger = logging.getLogger(__name__)

_LAST = "checkpoint_last.pt"
_DEFAULT_SAVE_DIR = "checkpoints"
_NOISE = ("noise", "noise_profile", "noise_features", "confusion_set", "clean_text")
_DEFINING_OPTIONS = {
    "task": (
        "_name",
        *(rate.name for rate in fields(WarpRates)),
        "whole_words",
        "whole_phrases",
        *_NOISE,
    ),
    "model": ("masking", "no_residual", "detector_dim"),
    "common": ("seed",),
}


@dataclass(frozen=True)
class StartingPoint:
    checkpoint: Checkpoint
    resumes: bool  # Otherwise only its weights are taken.

    @classmethod
    def find(cls, run: Any) -> "StartingPoint | None":
        """The checkpoint that fairseq's `checkpoint_utils.load_checkpoint` will load, if any."""
        options = run.checkpoint
        own = Path(options.save_dir, _LAST.replace(".pt", f"{options.checkpoint_suffix}.pt"))
        if options.restore_file != _LAST:
            resumed: Path | None = Path(options.restore_file)
        else:
            resumed = own if own.exists() else options.continue_once and Path(options.continue_once)
        if not resumed:
            pretrained = options.finetune_from_model
            return cls(Checkpoint.read(Path(pretrained)), resumes=False) if pretrained else None

        checkpoint = Checkpoint.read(resumed)
        if checkpoint.cfg.task._name != run.task._name:
            if resumed == own and options.save_dir == _DEFAULT_SAVE_DIR:
                options.save_dir = str(Path(_DEFAULT_SAVE_DIR, run.task._name))
                logger.warning(
                    "%s is of another task, so this run saves in %s", own, options.save_dir
                )
                return cls.find(run)
            if options.reset_optimizer:
                options.reset_dataloader = options.reset_meters = True
        return cls(checkpoint, resumes=not options.reset_optimizer)

    def require_same_job(self, run: Any, labels: LabelSet | None) -> None:
        """Refuse to resume a run with other settings, as when a save_dir is reused by mistake."""
        saved = self.checkpoint.cfg
        differences = [
            f"{group}.{name} {before}, not {now}"
            for group, names in _DEFINING_OPTIONS.items()
            for name in names
            # An option that is newer than the checkpoint was off then.
            if (before := getattr(saved[group], name, False))
            != (now := getattr(run[group], name, False))
            and (before or now)
        ]
        if run.checkpoint.restore_file != _LAST and saved.task._name == run.task._name:
            differences = []  # The user named the file, and so means the change.
        before, now = saved.checkpoint.finetune_from_model, run.checkpoint.finetune_from_model
        if now and not (before and Path(before).resolve() == Path(now).resolve()):
            differences.append(f"finetune_from_model {before}, not {now}")
        if self.checkpoint.task_state.labels != labels:
            differences.append("other labels than this data")
        if getattr(saved.model, "crf", False) != getattr(run.model, "crf", False):
            differences.append("another crf setting")
        if differences:
            raise WlmError(
                f"this run would resume from {self.checkpoint.path}, which has {differences[0]}. "
                "For a new run, choose another save_dir."
            )

    def is_finished(self, run: Any) -> bool:
        updates = self.checkpoint.contents["optimizer_history"][-1]["num_updates"]
        hours = self.checkpoint.contents["extra_state"].get("previous_training_time", 0) / 3600
        return self.resumes and (
            0 < run.optimization.max_update <= updates
            or 0 < run.optimization.stop_time_hours < hours
            or 0 < run.checkpoint.patience <= self.early_stopping(run).get("num_runs", 0)
        )

    def early_stopping(self, run: Any) -> dict[str, Any]:
        """The saved early-stopping state; empty if the metric changed or the meters are reset."""
        metric = self.checkpoint.cfg.checkpoint.best_checkpoint_metric
        if run.checkpoint.reset_meters or metric != run.checkpoint.best_checkpoint_metric:
            return {}
        return self.checkpoint.contents["task_state"].get("early_stopping", {})

    def usable_heads(self, labels: LabelSet | None) -> list[str]:
        """The heads to load. One trained on other labels is left out, even if its size matches."""
        saved = self.checkpoint.task_state.labels
        heads = ["token_head", "operation_head", "evidence", "gap", "below", "above", "detector"]
        heads += ["coarse_head"]
        if (
            saved
            and labels
            and saved.intents == labels.intents
            and saved.regresses == labels.regresses
        ):
            heads += ["intent_head", "coarse_intent_head", "joint_intent_head"]
        if saved and labels and saved.tags == labels.tags:
            heads += ["slot_head", "joint_slot_head", "crf"]
        return heads


def settle_shape(model_cfg: Any, start: StartingPoint | None) -> None:
    """Write the whole shape into the config, so that the next checkpoint records it."""
    saved: Any = start.checkpoint.cfg.model if start else None
    if start and is_wlm(saved) != is_wlm(model_cfg):
        raise WlmError(
            f"architecture {model_cfg._name} cannot load {start.checkpoint.path}, which is a "
            f"{saved._name}. Use that architecture, or another checkpoint."
        )
    if not is_wlm(model_cfg):
        return
    if start and is_ambert(saved):
        _settle_variant(model_cfg, saved, start)
    elif start and start.resumes and is_ambert(model_cfg):
        raise WlmError(
            f"{start.checkpoint.path} is not an AMBERT. For a new run, choose another save_dir."
        )
    if start:
        shape = shape_from_checkpoint(model_cfg, saved, start.checkpoint.path)
    else:
        shape = shape_of(model_cfg)
    for name, value in vars(shape).items():
        setattr(model_cfg, name, value)


def _settle_variant(model_cfg: Any, saved: Any, start: StartingPoint) -> None:
    variant = saved.variant or "shared"
    if not is_ambert(model_cfg) or model_cfg.variant not in (None, variant):
        raise WlmError(
            f"{start.checkpoint.path} is an AMBERT, of the variant {variant}. To go on from it, "
            "use `--arch ambert` (in a recipe, model=ambert) and no other variant."
        )
    model_cfg.variant = variant
    model_cfg.isolate_grains = model_cfg.isolate_grains or saved.isolate_grains
