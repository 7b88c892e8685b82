"""Check the GPU path on made-up text, with no network and no data. Prints JSON.

1. Each precision's loss is close to fp32's, on the same weights and batch.
2. Each precision trains for a few hundred updates, and learns.
3. wlm_paper is timed beside fairseq in fp16, its only mixed precision; then, compiled, beside
   transformers in bf16.
"""

import copy
import json
import re
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data.indexed_dataset import make_builder
from fairseq.utils import apply_to_sample

from benchmarks.race import Contender, race
from benchmarks.training import Pretraining
from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.formats.stored.prepared import write_vocabulary
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.wlm import WarpedModel
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.text.vocabulary import EOS, Vocabulary

PRECISIONS = {"fp32": [], "bf16": ["task.bf16_autocast=true"], "fp16": ["common.fp16=true"]}
LOSS_TOLERANCE = 0.01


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
        with torch.autocast(device, torch.bfloat16, enabled=name == "bf16"):
            cast = copy.deepcopy(model).half() if name == "fp16" else model
            loss, size, _ = LabelShiftCriterion(task)(cast, batch)
        found[name] = loss.item() / size
    return found


def training_losses(data: Path, precision: str, updates: int, max_tokens: int) -> list[float]:
    """The first and the last that `wlm train` logs."""
    options = (
        f"task.data={data} checkpoint.save_dir={data / precision} checkpoint.no_save=true "
        f"model=tiny optimization.max_update={updates} lr_scheduler.warmup_updates={updates // 5} "
        f"common.log_interval={updates // 5} dataset.max_tokens={max_tokens} "
        "common.fp16_init_scale=4 distributed_training.distributed_world_size=1"
    )
    command = [sys.executable, "-m", "fairseq_wlm", "train", "pretrain", *options.split()]
    log = subprocess.check_output([*command, *PRECISIONS[precision]], text=True)
    first, *_, last = map(float, re.findall(r" loss=([^,]+),", log))
    return [first, last]


def check(folder: Path, rehearsal: bool) -> dict[str, Any]:
    if rehearsal:
        make_corpus(folder, symbols=208, lines=40)
        job, updates = Pretraining(folder, "tiny", 2, 128, 2, max_tokens=256), 15
        options = []
    else:
        make_corpus(folder, symbols=30_000, lines=20_000)
        job, updates = Pretraining(folder, "paper", 12, 512, 16, max_tokens=32_768, gpu=True), 300
        options = [*PRECISIONS["bf16"], "task.compile_encoder=true", "dataset.num_workers=2"]
    report: dict[str, Any] = {"device": "cpu" if rehearsal else torch.cuda.get_device_name()}
    report["loss"] = found = losses(job, "cpu" if rehearsal else "cuda")
    failed = [
        f"{name} loss is not close to fp32's"
        for name, loss in found.items()
        if not abs(loss / found["fp32"] - 1) < LOSS_TOLERANCE
    ]

    def train(precision: str) -> list[float]:
        return training_losses(folder, precision, updates, min(job.max_tokens, 4096))

    names = [name for name in PRECISIONS if name != "fp16" or not rehearsal]  # It needs CUDA.
    with ThreadPoolExecutor() as pool:
        report["training"] = curves = dict(zip(names, pool.map(train, names), strict=True))
    failed += [
        f"{name} did not learn" for name, (first, last) in curves.items() if not last < first
    ]

    def timed(**contenders: Contender) -> dict[str, Any]:
        log = Path(tempfile.gettempdir(), "wlm_gpu_check.log")
        return race(contenders, 2 if rehearsal else 20, turns=5, threads=1, log=log)

    fp16 = [] if rehearsal else PRECISIONS["fp16"]
    report["speed"] = {
        "fp16": timed(ours=job.ours(*fp16, "dataset.num_workers=1"), fairseq=job.fairseq())
    }
    if find_spec("transformers"):
        report["speed"]["bf16"] = timed(ours=job.ours(*options), transformers=job.transformers)
    else:
        failed.append("transformers is not installed, so it was not timed")
    return report | {"failed": failed}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rehearsal", action="store_true", help="the same steps, tiny, on the CPU")
    rehearsal = parser.parse_args().rehearsal
    if not (rehearsal or torch.cuda.is_available()):
        parser.error("torch sees no GPU. Add --rehearsal to try the steps on the CPU.")
    with tempfile.TemporaryDirectory() as folder:
        report = check(Path(folder), rehearsal)
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["failed"]))
