import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from fairseq_wlm.formats.output import claimed_folder, staged_folder
from support import (
    BIN,
    FINETUNE,
    PRETRAIN,
    assert_same_weights,
    contents,
    read_checkpoint,
    refusal,
    run,
)

TRAIN = (
    f"fairseq-train text {PRETRAIN} --arch wlm_tiny --lr 1e-3 --max-tokens 512 --num-workers 0 "
    "--max-update 9 --save-interval-updates 3"
)
PREPARE = "wlm prepare-text corpus/text.txt --tokenizer text --out out"


def killed_at(function, call):
    """Python that has the process sent SIGKILL as it makes that call of `function`."""
    return f"""
import itertools, os, pathlib, shutil, torch, fairseq.trainer
calls, real = itertools.count(1), {function}
def perhaps_die(*args, **kwargs):
    if next(calls) == {call}:
        if {function!r} == "shutil.copyfile":
            pathlib.Path(args[1]).write_bytes(pathlib.Path(args[0]).read_bytes()[:9999])
        os.kill(os.getpid(), 9)
    return real(*args, **kwargs)
{function} = perhaps_die
"""


@pytest.fixture(scope="module")
def undisturbed(project):
    run(f"{TRAIN} --save-dir undisturbed", project)
    return project / "undisturbed"


@pytest.mark.parametrize(
    ("before", "function", "call"),
    [
        ("nothing", "pathlib.Path.unlink", 2),
        ("an empty folder", "pathlib.Path.rename", 6),
        ("an earlier output", "pathlib.Path.rename", 2),
    ],
)
def test_killed_preparation_leaves_nothing_that_passes_for_whole(here, before, function, call):
    command = PREPARE
    if before == "an empty folder":
        (here / "out").mkdir()
    elif before == "an earlier output":
        shutil.copytree(here / "text", here / "out")
        command += " --overwrite"
    assert run(command, here, check=False, setup=killed_at(function, call)).code == -signal.SIGKILL
    message = refusal("wlm prepare-labels corpus/labelled --tokenizer out --out no", here)
    assert "out is unfinished" in message or "out does not exist" in message
    run(command, here)
    assert contents(here / "out") == contents(here / "text")
    assert not [*here.glob(".*"), *here.glob("out/.*")]


@pytest.mark.parametrize(
    ("function", "call"),
    [("fairseq.trainer.Trainer.train_step", 5), ("torch.save", 2), ("shutil.copyfile", 4)],
)
def test_killed_training_finishes_with_the_same_weights(here, undisturbed, function, call):
    command = f"{TRAIN} --save-dir out"
    assert run(command, here, check=False, setup=killed_at(function, call)).code == -signal.SIGKILL
    assert read_checkpoint(here / "out/checkpoint_last.pt")["optimizer_history"]
    run(command, here)
    assert contents(here / "out").keys() == contents(undisturbed).keys()
    for name in ("checkpoint_last.pt", "checkpoint_best.pt"):
        assert_same_weights(here / "out" / name, undisturbed / name)


def test_patience_outlasts_a_kill_and_a_finished_run_stays_finished(here):
    command = f"{TRAIN} --lr 1e-30 --save-interval-updates 1 --patience 3 --save-dir out"
    run(command, here, check=False, setup=killed_at("fairseq.trainer.Trainer.train_step", 4))
    run(command, here)
    assert (
        read_checkpoint(here / "out/checkpoint_last.pt")["optimizer_history"][-1]["num_updates"]
        == 4
    )
    before = contents(here / "out")
    run(command, here)
    assert contents(here / "out") == before


def test_when_one_of_two_workers_dies_the_job_ends_and_resumes(here):
    def on_two_workers(folder, setup=""):
        command = (
            f"{TRAIN} --save-dir {folder} --cpu --distributed-world-size 2 --distributed-no-spawn "
            "--heartbeat-timeout 120 "
            "--distributed-backend gloo --ddp-backend legacy_ddp "
            f"--distributed-init-method file://{here}/{folder}.rendezvous --distributed-rank"
        )

        def work(rank):
            return run(f"{command} {rank}", here, check=False, setup=setup * rank), time.monotonic()

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(work, (0, 1)))

    dying = killed_at("fairseq.trainer.Trainer.train_step", 5)
    (survivor, ended), (dead, died) = on_two_workers("out", dying)
    assert (survivor.code, dead.code) == (1, -signal.SIGKILL)
    assert ended - died < 30
    assert "error: a worker died" in survivor.stderr
    for folder in ("out", "whole"):
        assert [result.code for result, _ in on_two_workers(folder)] == [0, 0]
    assert_same_weights(here / "out/checkpoint_last.pt", here / "whole/checkpoint_last.pt")


@pytest.mark.parametrize(
    ("claim", "command"),
    [(staged_folder, f"{PREPARE} --overwrite"), (claimed_folder, "wlm experiment smoke --out out")],
)
def test_a_second_command_with_one_out_is_refused(here, claim, command):
    with claim(here / "out"):
        assert "out is in use by another command" in refusal(command, here)


def test_a_second_run_in_one_save_dir_is_refused_and_the_first_finishes(here):
    os.mkfifo(here / "gate")
    waiting = """
import fairseq_cli.train as train
real = train.train
train.train = lambda *args: open("gate").read() or real(*args)
"""
    command = f"{TRAIN} --max-update 1 --save-dir out"
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(run, command, here, setup=waiting)
        with (here / "gate").open("w"):  # It opens once the first run is about to train.
            second = "wlm train pretrain task.data=text checkpoint.save_dir=out"
            assert "out is in use by another command" in refusal(second, here)
        first.result()
    assert contents(here / "out").keys() == {"checkpoint_best.pt", "checkpoint_last.pt"}


FILES_OF_8_KB = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))"


@pytest.mark.parametrize(
    "command",
    [
        f"{PREPARE} --overwrite",
        "wlm prepare-labels corpus/labelled --tokenizer text --out out --overwrite",
    ],
)
def test_a_write_that_fails_leaves_the_earlier_output(here, command):
    shutil.copytree(here / "text", here / "out")
    assert "out: File too large" in refusal(command, here, setup=FILES_OF_8_KB)
    assert contents(here / "out") == contents(here / "text")
    assert not list(here.glob(".*"))


def on_a_small_disk(options, script, here):
    """Run a shell script in a namespace of its own, where `disk` is a tmpfs."""
    (here / "disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o {options} none disk"]
    if (
        not shutil.which("unshare")
        or subprocess.run(mount, cwd=here, capture_output=True).returncode
    ):
        pytest.skip("this system does not let a user mount a small disk")
    mount[-1] += f" && PATH={shlex.quote(str(BIN))}:$PATH && {script}"
    done = subprocess.run(mount, cwd=here, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in done.stderr, done.stderr
    return [line for line in done.stderr.splitlines() if line.startswith("error: ")]


def test_a_full_disk_ends_training_and_keeps_the_last_checkpoint(here, undisturbed):
    shutil.copy(undisturbed / "checkpoint_last.pt", here)
    size = (here / "checkpoint_last.pt").stat().st_size * 3 // 2
    script = (
        f"cp checkpoint_last.pt disk; {TRAIN} --max-update 10 --save-dir disk "
        "--tensorboard-logdir disk/curves; mkdir after; cp disk/check* after"
    )
    (message,) = on_a_small_disk(f"size={size}", script, here)
    assert "No space left on device" in message
    assert contents(here / "after") == {
        "checkpoint_last.pt": (here / "checkpoint_last.pt").read_bytes()
    }


def test_an_unwritable_folder_is_named(here):
    script = f"wlm convert labels --out disk/out; {TRAIN} --save-dir disk"
    messages = on_a_small_disk("ro", script, here)
    assert [("disk: Read-only file system" in message) for message in messages] == [True, True]


@pytest.mark.parametrize("name", ["train.bin", "train.idx", "train.labels.jsonl", "dict.txt"])
def test_a_prepared_file_that_is_cut_short_is_named(here, name):
    file = shutil.copytree(here / "labels", here / "cut") / name
    content = file.read_bytes()[: file.stat().st_size // 2]
    file.write_bytes(content if name.endswith(("bin", "idx")) else content.rpartition(b"\n")[0])
    command = f"fairseq-train cut {FINETUNE} --arch wlm --batch-size 8 --max-update 1"
    assert f"cut/{name}" in refusal(command, here)


class RunsCode:
    def __reduce__(self):
        return os.mkdir, ("proof",)


@pytest.mark.parametrize(
    "command",
    [
        "wlm predict bad.pt",
        "wlm prepare-labels corpus/labelled --tokenizer bad.pt --out out",
        "wlm import-fairseq bad.pt --dict text/dict.txt --spm text/sentencepiece.model --out o.pt",
        f"{TRAIN} --finetune-from-model bad.pt",
        f"{TRAIN} --restore-file bad.pt",
    ],
)
def test_a_checkpoint_that_would_run_code_is_refused(here, command):
    torch.save({**torch.load(here / "lm.pt"), "extra": RunsCode()}, here / "bad.pt")
    unguarded = "import os; os.environ['TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD'] = '1'"
    assert "unsafe to load" in refusal(command, here, setup=unguarded)
    assert not (here / "proof").exists()


@pytest.mark.parametrize(
    ("part", "key", "name"),
    [
        ("model", "_name", "wav2vec"),
        ("task", "_name", "translation"),
        ("task", "task", "translation"),
        ("criterion", "_name", "ctc"),
    ],
)
def test_a_checkpoint_that_names_an_unsupported_part_is_refused(here, part, key, name):
    checkpoint = torch.load(here / "nlu.pt")
    checkpoint["cfg"][part][key] = name
    torch.save(checkpoint, here / "odd.pt")
    assert f"names the {part} {name!r}" in refusal("wlm predict odd.pt", here)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_predict_answers_a_pipe_line_by_line_in_level_memory(here):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "wlm", "predict", "nlu.pt"], cwd=here, **pipes) as process:

        def peak_after(lines):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(print, *lines, sep="\n", file=process.stdin, flush=True)
                assert all(line in process.stdout.readline() for line in lines)
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(status.partition("VmHWM:")[2].split()[0])

        peak_after(["play jazz"])
        # Batches of ever new shapes are what would make it grow.
        texts = (here / "corpus/text.txt").read_text().splitlines()
        kilobytes = [peak_after(random.Random(0).choices(texts, k=n)) for n in (8_000, 24_000)]
        assert kilobytes[1] - kilobytes[0] < 40_000
