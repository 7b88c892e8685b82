"""Contenders that turn binarized text into training batches, through each task's own iterator."""

import itertools
from pathlib import Path
from typing import Any

from benchmarks.race import Tick
from benchmarks.training import BLOCK
from fairseq_wlm.text.vocabulary import PAD


def our_batches(data: Path, tick: Tick) -> None:
    from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask

    cfg = WarpedLMConfig(data=str(data), seed=1, tokens_per_sample=BLOCK, pack_lines=True)
    _read(WarpedLMTask(cfg), tick)


def wrapped_batches(data: Path, tick: Tick) -> None:
    """`WarpDataset` around `masked_lm`'s own blocks, as a task of the user's would have it."""
    from fairseq.tasks.masked_lm import MaskedLMConfig, MaskedLMTask

    from fairseq_wlm import WarpDataset

    class WrappingTask(MaskedLMTask):
        def load_dataset(self, split: str) -> None:
            self.dictionary.add_symbol("<insert>")
            blocks = self._load_dataset_split(split, epoch=1, combine=False)
            self.datasets[split] = WarpDataset(blocks, self.dictionary, seed=1)

    cfg = MaskedLMConfig(data=str(data), seed=1, tokens_per_sample=BLOCK, sample_break_mode="none")
    _read(WrappingTask.setup_task(cfg), tick)


def fairseq_batches(data: Path, tick: Tick) -> None:
    from fairseq.tasks.masked_lm import MaskedLMConfig, MaskedLMTask

    cfg = MaskedLMConfig(data=str(data), seed=1, tokens_per_sample=BLOCK, sample_break_mode="none")
    _read(MaskedLMTask.setup_task(cfg), tick)


def _read(task: Any, tick: Tick) -> None:
    task.load_dataset("train")
    for epoch in itertools.count(1):
        batches = task.get_batch_iterator(task.dataset("train"), max_tokens=4096, epoch=epoch)
        for batch in batches.next_epoch_itr():
            tick(int((batch["net_input"]["src_tokens"].numpy() != PAD).sum()))
