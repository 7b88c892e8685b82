"""A run ends with one message if no batch fits in memory, and survives an occasional one."""

import pytest

from support import PRETRAIN, read_checkpoint, refusal, run

TRAIN = f"fairseq-train text {PRETRAIN} --arch wlm_tiny --num-workers 0 --save-dir out"
LONG_EPOCH, SHORT_EPOCH = "--max-tokens 128", "--max-tokens 8192"


def out_of_memory(when="True", step="train_step"):
    """Python that has the batches fail whose number, `n`, meets the condition."""
    return f"""
import itertools, torch
from fairseq.tasks import FairseqTask

stock, numbers = FairseqTask.{step}, itertools.count()

def step(*args, **kwargs):
    n = next(numbers)
    if {when}:
        raise torch.OutOfMemoryError("CUDA out of memory.")
    return stock(*args, **kwargs)

FairseqTask.{step} = step
"""


@pytest.mark.parametrize(
    "options",
    [
        f"{LONG_EPOCH} --max-update 5",
        f"{SHORT_EPOCH} --max-epoch 1",
        f"{SHORT_EPOCH} --max-epoch 1 --disable-validation",
        f"{SHORT_EPOCH} --max-epoch 1 --disable-validation --no-save",
    ],
)
def test_a_run_in_which_no_batch_fits_saves_nothing(here, options):
    message = refusal(f"{TRAIN} {options}", here, setup=out_of_memory())
    assert "every batch runs out of GPU memory" in message
    assert not list(here.glob("out/*.pt"))


def test_an_occasional_batch_is_skipped_and_a_resumed_run_still_stops(here):
    train = f"{TRAIN} {LONG_EPOCH} --disable-validation --save-interval-updates 3"
    run(f"{train} --max-update 3", here, setup=out_of_memory("n % 2 == 0"))
    assert "every batch" in refusal(f"{train} --max-update 6", here, setup=out_of_memory())
    saved = read_checkpoint(here / "out/checkpoint_last.pt")
    assert saved["optimizer_history"][-1]["num_updates"] == 3


def test_validation_that_does_not_fit_gets_one_message(here):
    fault = out_of_memory(step="valid_step")
    assert "out of memory" in refusal(f"{TRAIN} {LONG_EPOCH} --max-update 1", here, setup=fault)
