"""Contenders that train. Each counts the real tokens that it reads, never the padding."""

import itertools
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.race import Contender, Tick
from benchmarks.recipe import run_recipe
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.text.vocabulary import PAD

BLOCK = 128
_BFLOAT16 = {"bf16": True}
TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"


@dataclass(frozen=True)
class Pretraining:
    """What all three contenders share. Dropout is 0.1, and gradients are clipped at 1."""

    data: Path
    size: str
    layers: int
    width: int
    heads: int
    max_tokens: int = 4096
    gpu: bool = False

    def ours(self, *options: str) -> Contender:
        recipe = [f"task.data={self.data}", f"model={self.size}", "task.pack_lines=true"]
        recipe += [f"dataset.max_tokens={self.max_tokens}", "dataset.disable_validation=true"]
        recipe += ["checkpoint.no_save=true", "distributed_training.distributed_world_size=1"]
        recipe += ["checkpoint.save_dir={scratch}", *options]
        return partial(train_with_command, ["wlm", "train", "pretrain", *recipe])

    def ours_by_stock_command(self, flags: str = "") -> Contender:
        """As in the README, with none of a recipe's choices."""
        own = "--user-dir fairseq_wlm --task warped_lm --criterion label_shift --arch wlm"
        return self._stock_command(f"{own} --pack-lines {flags}")

    def fairseq(self) -> Contender:
        own = "--task masked_lm --criterion masked_lm --arch roberta --sample-break-mode none"
        return self._stock_command(own)

    def _stock_command(self, own: str) -> Contender:
        options = (
            f"{own} --encoder-layers {self.layers} --encoder-embed-dim {self.width} "
            f"--encoder-ffn-embed-dim {4 * self.width} --encoder-attention-heads {self.heads} "
            f"--tokens-per-sample {BLOCK} --max-tokens {self.max_tokens} --optimizer adam "
            "--lr 1e-4 --weight-decay 0.01 --clip-norm 1 --disable-validation --no-save "
            "--distributed-world-size 1 --log-format simple --save-dir {scratch}"
        )
        precision = ["--fp16"] if self.gpu else []
        return partial(
            train_with_command, ["fairseq-train", str(self.data), *options.split(), *precision]
        )

    def fairseq_in_bfloat16(self, tick: Tick) -> None:
        """As `common.bf16=true` under hydra. The flag `--bf16` would ask for a TPU too."""
        from fairseq import options

        parse = options.parse_args_and_arch
        options.parse_args_and_arch = lambda *a, **k: Namespace(**vars(parse(*a, **k)) | _BFLOAT16)
        self.fairseq()(tick)

    def transformers(self, tick: Tick, in_bfloat16: bool = False) -> None:
        """Its batches are ready beforehand, so it pays nothing for data."""
        from transformers import BertConfig, BertForMaskedLM

        folder, device = PreparedFolder(self.data), "cuda" if self.gpu else "cpu"
        settings: dict[str, Any] = {
            "vocab_size": len(folder.vocabulary),
            "hidden_size": self.width,
            "intermediate_size": 4 * self.width,
            "num_hidden_layers": self.layers,
            "num_attention_heads": self.heads,
        }
        model: nn.Module = BertForMaskedLM(BertConfig(**settings))
        model.to(device).train()
        stored = np.fromfile(self.data / "train.bin", np.uint16, 8 * self.max_tokens)
        text = torch.tensor(stored.astype(np.int64), device=device).view(8, -1, BLOCK)
        selected = torch.rand(text.shape, device=device) < 0.15
        inputs = text.masked_fill(selected, folder.vocabulary.mask)
        optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
        for ids, labels in itertools.cycle(
            zip(inputs, text.masked_fill(~selected, -100), strict=True)
        ):
            with torch.autocast(device, torch.bfloat16, enabled=self.gpu or in_bfloat16):
                loss = model(input_ids=ids, labels=labels).loss
            _update(model, optimizer, loss)
            tick(ids.numel())

    def operations_per_token(self, symbols: int) -> float:
        """Multiplications and additions, forwards and backwards; none that we skip."""
        attention, rest, labelled = (
            3 * self.width**2 + 2 * BLOCK * self.width,
            9 * self.width**2,
            0.15,
        )
        layers = self.layers * attention + (self.layers - 1 + labelled) * rest
        return 6 * (layers + labelled * self.width * symbols)


def train_with_command(command: Sequence[str], tick: Tick) -> None:
    """Run the real trainer, with its data loading and logging. Only the count is added."""
    from fairseq.trainer import Trainer

    train_step = Trainer.train_step

    def counted_step(trainer: Any, batches: list[Any]) -> Any:
        tokens = sum(int((batch["net_input"]["src_tokens"] != PAD).sum()) for batch in batches)
        log = train_step(trainer, batches)
        tick(tokens)
        return log

    Trainer.train_step = counted_step
    with tempfile.TemporaryDirectory() as scratch:
        sys.argv = [word.replace("{scratch}", scratch) for word in command]
        if sys.argv[:2] == ["wlm", "train"]:
            run_recipe(sys.argv[2], sys.argv[3:])
        else:
            (script,) = entry_points(group="console_scripts", name=command[0])
            script.load()()


def our_finetuning(data: Path, encoder: Path, *options: str) -> Contender:
    recipe = [f"task.data={data}", f"checkpoint.finetune_from_model={encoder}", *options]
    recipe += ["dataset.disable_validation=true", "checkpoint.no_save=true"]
    return partial(
        train_with_command, ["wlm", "train", "finetune", *recipe, "checkpoint.save_dir={scratch}"]
    )


def transformers_finetuning(
    data: Path,
    tick: Tick,
    name: str = TINY_BERT,
    in_bfloat16: bool = False,
    pad_to_50: bool = False,
) -> None:
    """Two heads on BertModel. Padding is to a batch's longest, or to 50 pieces as in JointBERT."""
    from transformers import AutoModel, AutoTokenizer

    folder = PreparedFolder(data)
    labels, utterances = folder.labels, [row.utterance for row in folder.labelled_rows("train")]
    words = [list(each.words) for each in utterances]
    settings = {
        "padding": "max_length",
        "max_length": 50,
        "truncation": True,
        "return_tensors": "pt",
    }
    inputs = AutoTokenizer.from_pretrained(name)(words, is_split_into_words=True, **settings)
    intents = torch.tensor([labels.intent_id(each.intent) for each in utterances])
    tags = torch.full((len(words), 50), -100)
    for row, each in enumerate(utterances):
        for word, tag in enumerate(each.tags or ()):
            if span := inputs.word_to_tokens(row, word):
                tags[row, span.start] = labels.tag_id(tag)

    bert, dropout = AutoModel.from_pretrained(name), nn.Dropout(0.1)
    width = bert.config.hidden_size
    intent_head, slot_head = (nn.Linear(width, len(each)) for each in (labels.intents, labels.tags))
    model = nn.ModuleList([bert, intent_head, slot_head]).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=True)
    while True:
        for rows in torch.randperm(len(words)).split(32):
            lengths = inputs["attention_mask"][rows].sum(1)
            end = 50 if pad_to_50 else int(lengths.max())
            with torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16):
                states = bert(**{key: values[rows, :end] for key, values in inputs.items()})
                intent_logits = intent_head(dropout(states.pooler_output))
                slot_logits = slot_head(dropout(states.last_hidden_state)).flatten(0, 1)
                loss = functional.cross_entropy(intent_logits, intents[rows])
                loss = loss + functional.cross_entropy(slot_logits, tags[rows, :end].flatten())
            _update(model, optimizer, loss)
            tick(int(lengths.sum()))


def matrix_product(tick: Tick) -> None:
    """The machine's limit, in operations."""
    matrix, product = torch.randn(2, 4096, 4096)
    while True:
        for _ in range(2):
            torch.mm(matrix, matrix, out=product)
        tick(2 * 2 * 4096**3)


def _update(model: nn.Module, optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1)
    optimizer.step()
    optimizer.zero_grad()
