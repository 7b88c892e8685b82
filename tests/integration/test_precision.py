"""A recipe chooses bfloat16 by itself. Here the processor's answer is made up."""

import os

import pytest

import fairseq_wlm
from fairseq_wlm.training.kernels.cache import KERNEL_CACHE
from support import read_checkpoint, run

TRAIN = (
    "wlm train pretrain task.data=text model=tiny model.encoder_layers=1 dataset.max_tokens=256 "
    "dataset.max_valid_steps=1 checkpoint.save_dir=out"
)
WIDE = "model.encoder_embed_dim=256"


def precision_of(here, options, is_fast, updates=1):
    setup = f"import fairseq_wlm.tasks.run_options as r; r.has_fast_bfloat16 = lambda: {is_fast}"
    log = run(f"{TRAIN} {options} optimization.max_update={updates}", here, setup=setup).stdout
    stored = read_checkpoint(here / "out/checkpoint_last.pt")["cfg"].task.bf16_autocast
    assert ("training in bfloat16" in log) == stored
    return "bf16" if stored else "fp32"


def test_a_run_keeps_bfloat16_on_another_processor_and_its_weights_do_not(here, monkeypatch):
    assert precision_of(here, WIDE, is_fast=True) == "bf16"
    assert precision_of(here, WIDE, is_fast=False, updates=2) == "bf16"
    monkeypatch.setenv(KERNEL_CACHE, "0")
    fairseq_wlm.load(here / "out/checkpoint_last.pt")
    assert os.environ[KERNEL_CACHE] == "0"
    assert precision_of(here, f"{WIDE} checkpoint.reset_optimizer=true", is_fast=False) == "fp32"


def test_a_run_keeps_fp32_on_another_processor(here):
    assert precision_of(here, WIDE, is_fast=False) == "fp32"
    assert precision_of(here, WIDE, is_fast=True, updates=2) == "fp32"


def test_a_sweep_keeps_kernels_from_its_first_job_on(here):
    """oneDNN reads the cache's size once, and a sweep's jobs share a process."""
    setup = (
        "import fairseq_wlm.training.launch.launching as l; l.has_fast_bfloat16 = lambda: True; "
        "import os; os.environ['ONEDNN_VERBOSE'] = 'profile_create'; "
        f"os.environ.pop('{KERNEL_CACHE}', None)"
    )
    sweep = f"{TRAIN} -m optimization.max_update=1 optimization.lr=0.001,0.002"
    assert "cache_hit" in run(sweep, here, setup=setup).stdout


@pytest.mark.parametrize("options", ["", f"{WIDE} task.bf16_autocast=false"])
def test_a_narrow_model_or_the_user_keeps_fp32(here, options):
    assert precision_of(here, options, is_fast=True) == "fp32"
