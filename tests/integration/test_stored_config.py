"""A checkpoint's options are brought up to date wherever fairseq loads it."""

from argparse import Namespace

import pytest
import torch

from support import PRETRAIN, read_checkpoint, refusal, run

# A later release, in which the model and the task each have an option that no checkpoint has.
LATER_RELEASE = """
from dataclasses import dataclass
from fairseq import models, tasks
from omegaconf import II
import fairseq_wlm.plugin
from fairseq_wlm.models.wlm import WlmModel

@dataclass
class Model(models.MODEL_DATACLASS_REGISTRY["wlm"]):
    new_option: int = 7

@dataclass
class Task(tasks.TASK_DATACLASS_REGISTRY["warped_lm"]):
    new_seed: int = II("common.seed")

models.MODEL_DATACLASS_REGISTRY["wlm"], tasks.TASK_DATACLASS_REGISTRY["warped_lm"] = Model, Task
build = WlmModel.build_model.__func__

def build_with_new_options(cls, cfg, task):
    print("new options:", cfg.new_option, task.cfg.new_seed)
    return build(cls, cfg, task)

WlmModel.build_model = classmethod(build_with_new_options)
"""


@pytest.mark.parametrize(
    "train",
    [
        "wlm train pretrain task.data=text model=tiny common.seed=5 optimization.max_update=1 "
        "checkpoint.save_dir=out",
        f"fairseq-train text {PRETRAIN} --arch wlm_tiny --seed 5 --max-update 1 --max-tokens 512 "
        "--save-dir out",
    ],
    ids=["hydra", "argparse"],
)
def test_any_later_option_gets_its_default_under_an_architectures_name(here, train):
    run(train, here)
    filled = run("wlm fill out/checkpoint_last.pt play<mask>", here, setup=LATER_RELEASE)
    assert "new options: 7 5" in filled.stdout


def with_consistency_weight(path, weight):
    contents = torch.load(path, weights_only=False)
    assert not isinstance(contents["cfg"]["criterion"], Namespace)
    contents["cfg"]["criterion"]["consistency_weight"] = weight
    torch.save(contents, path)


def test_a_run_that_used_a_retired_option_opens_but_resumes_only_when_named(here):
    train = "wlm train finetune_robust task.data=labels model=tiny checkpoint.save_dir=out"
    run(f"{train} optimization.max_update=1", here)
    last = here / "out/checkpoint_last.pt"
    with_consistency_weight(last, 1.0)

    validate = "fairseq-validate labels --user-dir fairseq_wlm --task sentence_labeling"
    assert "joint_accuracy" in run(f"{validate} --path {last} --batch-size 64", here).stdout
    train += " optimization.max_update=2"
    assert "no longer exists" in refusal(f"{train} criterion.consistency_weight=1", here)
    refused = refusal(train, here)
    assert "consistency_weight 1.0, an option that this release lacks" in refused
    assert "give checkpoint.restore_file=" in refused
    run(f"{train} checkpoint.restore_file=out/checkpoint_last.pt", here)
    assert read_checkpoint(last)["optimizer_history"][-1]["num_updates"] == 2
