"""A model, task and criterion from the user's own `--user-dir` work as ours do."""

from argparse import Namespace

import pytest
import torch

from support import assert_same_weights, read_checkpoint, refusal, run

PLUGIN = """
from dataclasses import dataclass

from fairseq import metrics
from fairseq.criterions import register_criterion
from fairseq.data.data_utils import load_indexed_dataset
from fairseq.dataclass import FairseqDataclass
from fairseq.models import FairseqEncoder, FairseqEncoderModel, register_model
from fairseq.tasks import register_task
from fairseq.tasks.masked_lm import MaskedLMConfig, MaskedLMTask
from torch import nn

from fairseq_wlm import WarpDataset
from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask


@dataclass
class LookupConfig(FairseqDataclass):
    lookup_width: int = 8


class LookupEncoder(FairseqEncoder):
    def __init__(self, dictionary, width):
        super().__init__(dictionary)
        self.embedding = nn.Embedding(len(dictionary), width)
        self.output = nn.Linear(width, len(dictionary))

    def forward(self, src_tokens, src_lengths):
        assert src_lengths.equal(src_tokens.ne(self.dictionary.pad()).sum(dim=1))
        return self.output(self.embedding(src_tokens)), {}


@register_model("lookup", dataclass=LookupConfig)
class Lookup(FairseqEncoderModel):
    @classmethod
    def build_model(cls, cfg, task):
        return cls(LookupEncoder(task.source_dictionary, cfg.lookup_width))


@register_model("my_wlm", dataclass=WlmConfig)
class MyWlm(WlmModel):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.gate = nn.PReLU()
        self.encoder.embedding_norm.register_forward_hook(lambda _, __, out: self.gate(out))


@register_model("my_pretrainer", dataclass=WlmConfig)
class MyPretrainer(WarpedModel):
    pass


@register_task("plain_task", dataclass=MaskedLMConfig)
class PlainTask(MaskedLMTask):
    def __init__(self, cfg, dictionary):
        super().__init__(cfg, dictionary)
        dictionary.add_symbol("<insert>")

    def load_dataset(self, split, **options):
        lines = load_indexed_dataset(f"{self.cfg.data}/{split}", self.dictionary)
        self.datasets[split] = WarpDataset(lines, self.dictionary)


@register_task("my_task", dataclass=WarpedLMConfig)
class MyTask(WarpedLMTask):
    pass


@register_criterion("my_loss", dataclass=FairseqDataclass)
class MyLoss(LabelShiftCriterion):
    @classmethod
    def reduce_metrics(cls, logs):
        super().reduce_metrics(logs)
        metrics.log_scalar("my_score", 1)
"""
MINE = "--user-dir mine --task my_task --criterion my_loss --max-tokens 256 --num-workers 0"
STOCK = f"fairseq-train text {MINE} --arch lookup --optimizer adam --disable-validation"
RECIPE = "train pretrain task.data=text dataset.max_tokens=256 optimization.max_update=1"
LAST = "out/checkpoint_last.pt"


@pytest.fixture(autouse=True)
def _plugin(here):
    (here / "mine").mkdir()
    (here / "mine" / "__init__.py").write_text(PLUGIN)


def test_a_plain_fairseq_model_trains_resumes_validates_and_loads(here):
    for save_dir, updates in [("out", 2), ("out", 4), ("whole", 4)]:
        run(f"{STOCK} --lr 0.01 --save-dir {save_dir} --max-update {updates}", here)
    assert_same_weights(here / LAST, here / "whole/checkpoint_last.pt")
    assert run(f"fairseq-validate text {MINE} --path {LAST} --log-format json", here).logged(
        "valid"
    )
    assert run(f"wlm --user-dir mine evaluate {LAST} text --json", here).json()["perplexity"] > 1
    assert run(f"wlm --user-dir mine fill {LAST} <mask> --json", here).json()["masks"]

    # The checkpoint records its user_dir, which is there, and must not be imported.
    assert read_checkpoint(here / LAST)["cfg"].common.user_dir == "mine"
    assert "'my_task', which is not registered" in refusal(f"wlm fill {LAST} <mask>", here)


def test_a_recipe_sweeps_a_users_model_with_a_folder_for_each_job(here):
    options = "model._name=lookup optimization.lr=0.01 +model.lookup_width=4,6 -m"
    run(f"wlm {RECIPE} common.user_dir=mine checkpoint.save_dir=out {options}", here)
    for width in (4, 6):
        saved = read_checkpoint(here / f"out/model.lookup_width-{width}/checkpoint_best.pt")
        assert saved["model"]["encoder.embedding.weight"].shape[1] == width


def test_a_users_model_is_fine_tuned_and_predicts(here):
    mine = "model._name=my_wlm criterion._name=my_loss checkpoint.best_checkpoint_metric=my_score"
    mine += " optimization.max_update=3"  # The first update has a learning rate of 0.
    run(f"wlm --user-dir mine {RECIPE} {mine} checkpoint.save_dir=out", here)
    run(
        "wlm --user-dir mine train finetune task.data=labels model._name=my_wlm "
        f"checkpoint.finetune_from_model={LAST} checkpoint.save_dir=nlu optimization.max_update=3",
        here,
    )
    assert run("wlm --user-dir mine predict nlu/checkpoint_best.pt", here, "play").json()
    # Its own weight began at 0.25, and each of the two tasks trained it.
    paths = LAST, "nlu/checkpoint_last.pt"
    assert (
        len({0.25, *(float(read_checkpoint(here / e)["model"]["gate.weight"]) for e in paths)}) == 3
    )
    export = "wlm --user-dir mine export-onnx nlu/checkpoint_best.pt --out model"
    assert "whose own code an export would leave out" in refusal(export, here)


def test_a_task_that_is_none_of_ours_is_told_what_it_lacks(here):
    train = (
        "fairseq-train text --user-dir mine --task plain_task --criterion label_shift --arch wlm "
        "--optimizer adam --lr 0.001 --max-tokens 256 --max-update 1 --disable-validation"
    )
    assert "needs one of our tasks" in refusal(f"{train} --freeze-insert-embedding", here)
    run(f"{train} --save-dir out", here)
    assert "subclass WarpedLMTask" in refusal(f"wlm --user-dir mine fill {LAST} <mask>", here)


def test_validation_runs_no_code_from_a_checkpoints_options(here):
    contents = torch.load(here / "lm.pt", weights_only=False)
    code = "[10, __import__('os').mkdir('ran') or 20]"
    options = {"adaptive_input": True, "adaptive_input_cutoff": code}
    contents["cfg"]["model"] = Namespace(_name="transformer_lm", arch="transformer_lm", **options)
    torch.save(contents, here / "bad.pt")
    validate = "fairseq-validate text --user-dir fairseq_wlm --task warped_lm --max-tokens 256"
    assert "unsafe to load" in refusal(f"{validate} --path bad.pt", here)
    assert not (here / "ran").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (STOCK, "no default for the model lookup"),
        (f"wlm {RECIPE} common.user_dir=mine model._name=lookup model.dropout=0", "dropout"),
        (f"wlm {RECIPE} common.user_dir=absent", "absent does not exist"),
        (
            "wlm --user-dir mine train finetune task.data=labels model._name=my_pretrainer",
            "is a WarpedModel, and this task needs a LabelingModel",
        ),
        ("wlm --user-dir absent warp", "absent does not exist"),
        (f"wlm --user-dir mine {RECIPE} common.user_dir=mine", "Leave one of them out"),
    ],
)
def test_a_mistake_gets_one_line(here, command, message):
    assert message in refusal(command, here)


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPUs are made up")
def test_spawned_workers_import_the_plugin(here):
    workers = "common.cpu=true distributed_training.distributed_world_size=2"
    run(
        f"wlm --user-dir mine {RECIPE} {workers} model._name=my_wlm checkpoint.save_dir=out",
        here,
        setup="import torch; torch.cuda.device_count = lambda: 2",
    )
    assert read_checkpoint(here / LAST)["cfg"].distributed_training.distributed_world_size == 2
