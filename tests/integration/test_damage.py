"""Numbers that have gone wrong: in a checkpoint, in an option, or in training."""

import math
import zipfile

import pytest
import torch

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from support import PRETRAIN, refusal

TRAIN = f"fairseq-train text {PRETRAIN} --arch wlm --batch-size 8 --max-update 5 --save-dir out"


def zeroed(content, start):
    return content[:start] + bytes(len(content[start : start + 4096])) + content[start + 4096 :]


def with_weight(source, value, out):
    checkpoint = torch.load(source)
    next(iter(checkpoint["model"].values())).view(-1)[-1] = value
    torch.save(checkpoint, out)


def test_zeroed_bytes_are_found_anywhere_in_a_checkpoint(here):
    content = (here / "nlu.pt").read_bytes()
    with zipfile.ZipFile(here / "nlu.pt") as archive:
        index = archive.start_dir
    for start in (0, 5000, len(content) // 5, index - 2000, index + 100, len(content) - 4096):
        (here / "bad.pt").write_bytes(zeroed(content, start))
        with pytest.raises(WlmError, match=r"bad\.pt is "):
            read_fairseq_checkpoint(here / "bad.pt")


@pytest.mark.parametrize("value", [math.nan, -math.inf, 1e30])
def test_one_unusable_weight_is_found(here, value):
    with_weight(here / "nlu.pt", value, here / "bad.pt")
    with pytest.raises(WlmError, match=r"bad\.pt has NaN, infinite or huge weights, in encoder"):
        read_fairseq_checkpoint(here / "bad.pt")


def test_a_checkpoint_without_checksums_still_loads(here):
    checkpoint = torch.load(here / "nlu.pt")
    torch.save(checkpoint, here / "legacy.pt", _use_new_zipfile_serialization=False)
    with torch.utils.serialization.config.patch("save.compute_crc32", False):
        torch.save(checkpoint, here / "unsummed.pt")
    for name in ("legacy.pt", "unsummed.pt"):
        assert read_fairseq_checkpoint(here / name)["model"]


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        ("checksums", "wlm predict out/checkpoint_last.pt"),
        ("NaN", "wlm export-hf out/checkpoint_last.pt --out hf"),
        ("checksums", TRAIN),
    ],
)
def test_commands_refuse_a_damaged_checkpoint_by_name(here, damage, command):
    (here / "out").mkdir()
    bad, content = here / "out/checkpoint_last.pt", (here / "lm.pt").read_bytes()
    if damage == "NaN":
        with_weight(here / "lm.pt", math.nan, bad)
    else:
        bad.write_bytes(zeroed(content, len(content) // 5))
    message = refusal(command, here)
    assert message.startswith("error: out/checkpoint_last.pt ")
    assert damage in message


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("wlm train finetune task.data=labels task.noise=nan", "task.noise is nan"),
        (f"{TRAIN} --arch roberta --dropout 1e999", "dropout is inf"),
    ],
)
def test_an_option_that_is_not_finite_is_refused(here, command, message):
    assert refusal(command, here) == f"error: {message}. Give a finite number."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--lr 1e30", "gradients"),
        ("--lr 1e30 --max-update 1", "NaN, infinite or huge"),  # No later gradient shows it.
    ],
)
def test_divergence_gets_one_line_and_saves_nothing(here, options, cause):
    message = refusal(f"{TRAIN} {options}", here)
    assert all(part in message for part in ("diverged", cause, "lower learning rate"))
    assert not (here / "out").exists()
