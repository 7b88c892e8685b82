"""`fit`'s training: a run that holds some examples out, and one that then learns those too."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from omegaconf import OmegaConf

from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.formats.stored import heard
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT, DATA
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.training.kernels.bfloat16 import IN_BFLOAT16
from fairseq_wlm.workflows.fit import defaults
from fairseq_wlm.workflows.fit.folder import (
    BEST,
    FINISHING,
    TEACHER,
    TRAINING,
    read_record,
    update_record,
)
from fairseq_wlm.workflows.fit.settings import option_text
from fairseq_wlm.workflows.shell import Shell

_TEACHER_OPTION = "criterion.teacher"
_UPDATES = re.compile(r"\bnum_updates=(\d+)")
_LAST_UPDATE = "Stopping training due to num_updates"
_LOGGED_WARNING = re.compile(r"\[WARNING\] - (.*)")


def train(
    wlm: Shell,
    out: Path,
    start: str,
    tuning: defaults.Tuning,
    overrides: Mapping[str, str],
    holds_out: bool,
    distils: bool = False,
) -> None:
    """Write the checkpoint. `holds_out` says that the validation split is of the user's examples.

    If it `distils`, the teacher's folder is within `out`. The options are recorded, so that any
    machine or release resumes alike.
    """
    if "training" not in read_record(out):
        update_record(out, **_plan(out, start, tuning, overrides, holds_out, distils)._asdict())
    record, trained = read_record(out), f"{TRAINING}/{BEST}"
    if not (out / FINISHING).exists():
        then = "Setting the confidence and the scope, on the validation split."
        _run(wlm, start, TRAINING, record["training"], then)
    if record.get("finishing"):
        wlm.explain("Now training on the validation split too, so that no example is lost.")
        _run(wlm, trained, FINISHING, record["finishing"])
        trained = f"{FINISHING}/{BEST}"
    _write_checkpoint(out / trained, out / CHECKPOINT)


def _plan(
    out: Path,
    start: str,
    tuning: defaults.Tuning,
    overrides: Mapping[str, str],
    holds_out: bool,
    distils: bool,
) -> defaults.Plan:
    data = PreparedFolder(out / DATA)
    splits = data.manifest["splits"]
    size = defaults.DataSize(
        train=splits["train"]["lines"],
        held_out=splits["valid"]["lines"] if holds_out else 0,
        intents=len(data.labels.intents),
        tags=len(data.labels.tags),
    )
    if (out / DATA / heard.PROFILE).exists() and overrides.get("task.noise") != "0":
        overrides = {"task.noise_profile": f"{DATA}/{heard.PROFILE}", **overrides}
    if distils:
        first, second = defaults.plan_distillation(tuning, size, overrides)
        # The student is calibrated on the validation split, so its teacher must not know that yet.
        early = f"{TEACHER}/{TRAINING}/{BEST}" if second else f"{TEACHER}/{CHECKPOINT}"
        return defaults.Plan(
            training={_TEACHER_OPTION: early, **first},
            finishing=second and {_TEACHER_OPTION: f"{TEACHER}/{CHECKPOINT}", **second},
        )
    shape = Checkpoint.read(out / start).cfg.model
    return defaults.plan_training(
        tuning,
        size,
        layers=shape.encoder_layers,
        width=shape.encoder_embed_dim,
        overrides=overrides,
    )


def _run(
    wlm: Shell, start: str, folder: str, options: Mapping[str, Any], then: str | None = None
) -> None:
    """Run the recipe. `then` explains what it does after its last update."""
    places = {"task.data": DATA, "checkpoint.finetune_from_model": start}
    options = {**places, "checkpoint.save_dir": folder, **options}
    pairs = (f"{key}={option_text(value)}" for key, value in options.items())
    with _progress(wlm, folder.capitalize(), options["optimization.max_update"], then) as follow:
        recipe = "distil" if _TEACHER_OPTION in options else "finetune_robust"
        wlm.run(["train", recipe, *pairs], follow)


@contextmanager
def _progress(
    wlm: Shell, title: str, total: int | str, then: str | None
) -> Iterator[Callable[[str], str | None]]:
    """Yield a reader of the trainer's log, which moves a bar and passes on warnings."""
    advance, done = None, 0

    def follow(line: str) -> str | None:
        nonlocal advance, done
        if updates := _UPDATES.search(line):
            if advance is None:  # A resumed run starts part of the way.
                done = int(updates[1])
                advance = stack.enter_context(progress_bar(title, int(total), done))
            advance(int(updates[1]) - done)
            done = int(updates[1])
        if IN_BFLOAT16 in line:
            wlm.explain(f"It is {line[line.index(IN_BFLOAT16) :].strip()}.")
        if _LAST_UPDATE in line:
            stack.close()
            if then:
                wlm.explain(then)
        warning = _LOGGED_WARNING.search(line)
        return warning and f"warning: {warning[1]}"

    with ExitStack() as stack:
        yield follow


def _write_checkpoint(trained: Path, out: Path) -> None:
    """Copy a checkpoint without what only training needs: the optimizer's state, and anchors."""
    contents = Checkpoint.read(trained).contents
    contents.pop("last_optimizer_state", None)
    contents["task_state"].pop("anchors", None)
    contents["cfg"] = OmegaConf.to_container(contents["cfg"], enum_to_str=True)  # For safe loading.
    with staged_file(out, overwrite=True) as file:
        torch.save(contents, file)
