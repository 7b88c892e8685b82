"""The checkpoint that a run starts from, found and checked before fairseq loads it.

`Trainer.load_checkpoint` compares weight shapes only, and trains from random weights if the file
is missing.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.config import is_wlm, shape_from_checkpoint, shape_of
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.text.utterance import LabelSet

_LAST = "checkpoint_last.pt"


@dataclass(frozen=True)
class StartingPoint:
    checkpoint: Checkpoint
    resumes: bool  # Otherwise only its weights are taken.

    @classmethod
    def find(cls, options: Any) -> "StartingPoint | None":
        """Choose as `checkpoint_utils.load_checkpoint` will, from the `checkpoint` options."""
        own = Path(options.save_dir, _LAST.replace(".pt", f"{options.checkpoint_suffix}.pt"))
        if options.restore_file != _LAST:
            resumed: Path | None = Path(options.restore_file)
        elif own.exists():
            resumed = own
        else:
            resumed = options.continue_once and Path(options.continue_once)
        if resumed:
            return cls(Checkpoint.read(resumed), resumes=not options.reset_optimizer)
        if options.finetune_from_model is not None:
            return cls(Checkpoint.read(Path(options.finetune_from_model)), resumes=False)
        return None

    def require_same_job(self, run: Any, labels: LabelSet | None) -> None:
        """A run can be resumed only as what it was."""
        saved = self.checkpoint.cfg
        if saved.task._name != run.task._name:
            difference = f"is of the task {saved.task._name}"
        elif self.checkpoint.task_state.labels != labels:
            difference = "has other labels than this data"
        elif getattr(saved.model, "crf", False) != getattr(run.model, "crf", False):
            difference = "has another crf setting"
        else:
            return
        raise WlmError(
            f"this run would resume from {self.checkpoint.path}, which {difference}. "
            "Choose another save_dir; to start from those weights, use finetune_from_model."
        )

    def usable_heads(self, labels: LabelSet | None) -> list[str]:
        """A head for other labels may have the right size, but its outputs mean something else."""
        saved = self.checkpoint.task_state.labels
        heads = ["token_head"]
        if saved and labels and saved.intents == labels.intents:
            heads += ["intent_head"]
        if saved and labels and saved.tags == labels.tags:
            heads += ["slot_head", "crf"]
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
    if start:
        shape = shape_from_checkpoint(model_cfg, saved, start.checkpoint.path)
    else:
        shape = shape_of(model_cfg)
    for name, value in vars(shape).items():
        setattr(model_cfg, name, value)
