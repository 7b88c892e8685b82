"""Workers as fairseq starts them on a machine with two GPUs, here on the CPU."""

import errno
import os
import threading
from argparse import Namespace

import pytest
import torch
import yaml

from fairseq_wlm import WlmError
from fairseq_wlm.training.launch.spawned import with_spawned_workers
from support import read_checkpoint, refusal, run

GPUS = "import torch; torch.cuda.device_count = lambda: {}"
TRAIN = (
    "wlm train pretrain_paper task.data=text model=tiny common.fp16=false common.cpu=true "
    "distributed_training.distributed_world_size=2 task.passes=0 optimization.update_freq=1 "
    "dataset.max_tokens=8192 checkpoint.save_dir=out"
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(torch.cuda.is_available(), reason="the GPUs are made up"),
]


def test_they_end_quietly_and_their_loaders_start_no_new_python(here):
    setup = f"{GPUS.format(2)}; import os; os.environ['PYTHONPROFILEIMPORTTIME'] = '1'"
    options = "dataset.num_workers=1 optimization.max_epoch=2 optimization.max_update=100"
    lines = run(f"{TRAIN} {options}", here, setup=setup).stderr.splitlines()
    assert sum(line.startswith("import time") and line.endswith(" torch") for line in lines) == 2
    assert [line for line in lines if "Traceback" in line or "Warning:" in line] == []
    assert list((here / "out/tensorboard/valid").iterdir())
    cfg = read_checkpoint(here / "out/checkpoint_last.pt")["cfg"]
    assert cfg.distributed_training.distributed_world_size == 2


def test_a_failed_write_in_one_of_them_is_one_message(here):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))"
    command = f"{TRAIN} dataset.num_workers=0 optimization.max_update=1"
    assert "File too large" in refusal(command, here, setup=f"{GPUS.format(2)}; {limit}")


def test_a_full_disk_under_a_workers_tensorboard_thread_ends_the_run():
    def fill_the_disk():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def train(_):
        writer = threading.Thread(target=fill_the_disk)
        writer.start()
        writer.join()

    def call_main(cfg, worker):
        torch.multiprocessing.start_processes(lambda _: worker(cfg), start_method="fork")

    cfg = Namespace(common=Namespace(tensorboard_logdir="curves"))
    with pytest.raises(WlmError, match="cannot write curves: No space left"):
        with_spawned_workers(call_main, cfg, train)


@pytest.mark.parametrize(
    "recipe",
    [
        "pretrain",
        "finetune",
        "finetune_robust",
        "finetune_sentences",
        "correct",
        "correct_sighan",
        "language_model",
    ],
)
def test_a_small_recipe_takes_one_device_of_eight(tmp_path, recipe):
    """fairseq's default is the number of GPUs that it finds as it is imported."""
    setup = (
        "from fairseq.dataclass import configs; "
        "configs.FairseqConfig.distributed_training.distributed_world_size = 8"
    )
    shown = run(f"wlm train {recipe} --cfg job", tmp_path, setup=setup).stdout
    assert yaml.safe_load(shown)["distributed_training"]["distributed_world_size"] == 1
