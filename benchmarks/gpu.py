"""Check the GPU path on made-up text, with no network and no data. Prints JSON.

1. Each precision's loss is close to fp32's, on the same weights and batch.
2. Each precision trains for a few hundred updates, and learns.
3. wlm_paper is timed beside fairseq in fp16; then, compiled and not, beside transformers in bf16.
4. Each attention kernel is timed on new shapes, and on shapes that it has seen.
"""

import copy
import json
import os
import re
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data.indexed_dataset import make_builder
from fairseq.utils import apply_to_sample

from benchmarks.attention import time_kernels
from benchmarks.race import Contender, race
from benchmarks.training import Pretraining
from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.formats.stored.prepared import write_vocabulary
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.text.vocabulary import EOS, Vocabulary

PRECISIONS = {
    "fp32": [],
    "bf16": ["task.bf16_autocast=true"],
    "fp16": ["common.fp16=true", "common.fp16_init_scale=4"],
    # So high a scale overflows at once, and the run must recover.
    "amp": ["common.amp=true", "common.fp16_init_scale=65536"],
}
AUTOCASTS = {"bf16": torch.bfloat16, "amp": torch.float16}
LOSS_TOLERANCE = 0.01
LOADER = "dataset.num_workers=1"  # As fairseq has by default.


def make_corpus(folder: Path, symbols: int, lines: int) -> None:
    """Each token is followed by the next of a cycle, so that there is something to learn."""
    vocabulary = Vocabulary([f"w{number}" for number in range(symbols - 6)])
    write_vocabulary(folder, vocabulary)
    rng = np.random.default_rng(0)
    for split, count in (("train", lines), ("valid", 8)):
        builder = make_builder(str(folder / f"{split}.bin"), "mmap", symbols)
        for start in rng.integers(200, size=count):
            ids = 4 + (start + np.arange(500)) % 200
            builder.add_item(torch.tensor(np.append(ids, EOS)))
        builder.finalize(str(folder / f"{split}.idx"))


@torch.no_grad()
def losses(job: Pretraining, device: str) -> dict[str, float]:
    task = WarpedLMTask(WarpedLMConfig(data=str(job.data), seed=1))
    task.load_dataset("valid")
    batch = apply_to_sample(lambda each: each.to(device), task.dataset("valid").collater(range(16)))
    model = WarpedModel(WlmConfig(_name=f"wlm_{job.size}"), len(task.vocabulary)).to(device).eval()
    found = {}
    for name in PRECISIONS:
        with torch.autocast(device, AUTOCASTS.get(name), enabled=name in AUTOCASTS):
            cast = copy.deepcopy(model).half() if name == "fp16" else model
            loss, size, _ = LabelShiftCriterion(task)(cast, batch)
        found[name] = loss.item() / size
    return found


def training_losses(data: Path, precision: str, updates: int, max_tokens: int) -> list[float]:
    """The first and the last loss that the recipe `pretrain` logs."""
    options = (
        f"task.data={data} checkpoint.save_dir={data / precision} checkpoint.no_save=true "
        f"model=tiny optimization.max_update={updates} lr_scheduler.warmup_updates={updates // 5} "
        f"common.log_interval={updates // 5} dataset.max_tokens={max_tokens} "
        "distributed_training.distributed_world_size=1"
    )
    command = [sys.executable, "-m", "benchmarks.recipe", "pretrain", *options.split()]
    # Python has made each entry of sys.path absolute, which those of PYTHONPATH may not be.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    log = subprocess.check_output(
        [*command, *PRECISIONS[precision]], cwd=data, env=environment, text=True
    )
    first, *_, last = map(float, re.findall(r" loss=([^,]+),", log))
    return [first, last]


def check(folder: Path, rehearsal: bool) -> Iterator[tuple[str, Any, list[str]]]:
    """Yield each step's name, its figures and its failures."""
    device, symbols = ("cpu", 208) if rehearsal else ("cuda", 30_000)
    if rehearsal:
        make_corpus(folder, symbols, lines=40)
        job, updates = Pretraining(folder, "tiny", 2, 128, 2, max_tokens=256), 15
    else:
        make_corpus(folder, symbols, lines=20_000)
        job, updates = Pretraining(folder, "paper", 12, 512, 16, max_tokens=32_768, gpu=True), 300
    yield "device", "cpu" if rehearsal else torch.cuda.get_device_name(), []

    found = losses(job, device)
    far = [name for name in found if not abs(found[name] / found["fp32"] - 1) < LOSS_TOLERANCE]
    yield "loss", found, [f"{name} loss is not close to fp32's" for name in far]

    def train(precision: str) -> list[float]:
        return training_losses(folder, precision, updates, min(job.max_tokens, 4096))

    names = ["fp32", "bf16"] if rehearsal else list(PRECISIONS)  # The others need CUDA.
    with ThreadPoolExecutor() as pool:
        curves = dict(zip(names, pool.map(train, names), strict=True))
    stuck = [name for name, (first, last) in curves.items() if not last < first]
    yield "training", curves, [f"{name} did not learn" for name in stuck]

    encoder = WarpedModel(WlmConfig(_name=f"wlm_{job.size}"), symbols).encoder.to(device)
    yield "attention", time_kernels(encoder, job.max_tokens // 2), []
    yield "speed", speeds(job), []


def speeds(job: Pretraining) -> dict[str, Any]:
    def ours(precision: str, *options: str) -> Contender:
        return job.ours(*([*PRECISIONS[precision], *options] if job.gpu else []), LOADER)

    def timed(**contenders: Contender) -> dict[str, Any]:
        log = Path(tempfile.gettempdir(), "wlm_gpu_check.log")
        return race(contenders, 20 if job.gpu else 2, turns=5, threads=1, log=log)

    compiled = {"compiled": ours("bf16", "task.compile_encoder=true")} if job.gpu else {}
    return {
        "fp16": timed(ours=ours("fp16"), fairseq=job.fairseq()),
        "bf16": timed(ours=ours("bf16"), **compiled, transformers=job.transformers),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rehearsal", action="store_true", help="the same steps, tiny, on the CPU")
    rehearsal = parser.parse_args().rehearsal
    if not (rehearsal or torch.cuda.is_available()):
        parser.error("torch sees no GPU. Add --rehearsal to try the steps on the CPU.")
    report: dict[str, Any] = {"failed": []}
    try:
        with tempfile.TemporaryDirectory() as folder:
            for step, figures, failures in check(Path(folder), rehearsal):
                report[step] = figures
                report["failed"] += failures
    except Exception as error:
        report["failed"].append(str(error))
        raise
    finally:  # A crash should not lose the steps before it.
        print(json.dumps(report, indent=2))
    sys.exit(bool(report["failed"]))
