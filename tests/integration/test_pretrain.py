import math
import multiprocessing
import shutil
from argparse import Namespace

import pytest
import torch

import fairseq_wlm.plugin  # noqa: F401
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from support import PRETRAIN, assert_same_weights, read_checkpoint, refusal, run

TINY = f"{PRETRAIN} --arch wlm_tiny --lr 1e-3 --log-format json"
ROBERTA = "--arch roberta --encoder-layers 1 --encoder-embed-dim 24 --encoder-ffn-embed-dim 48"
OPERATIONS = ("mask", "keep", "rand", "insert", "drop")


def make_task(project, **options):
    task = WarpedLMTask(WarpedLMConfig(data=str(project / "text"), seed=1, **options))
    task.load_dataset("train")
    return task


def test_stock_commands_train_and_validate_as_typed(here):
    trained = run(
        "fairseq-train text --user-dir fairseq_wlm --task warped_lm --criterion label_shift "
        "--arch wlm_tiny --optimizer adam --lr 1e-3 --max-tokens 2048 --max-update 20",
        here,
        fresh=True,
    )
    validated = run(
        "fairseq-validate text --user-dir fairseq_wlm --task warped_lm "
        "--path checkpoints/checkpoint_last.pt --max-tokens 2048",
        here,
        fresh=True,
    )
    during, after = (
        each.stdout.rpartition("subset | loss")[2].partition("| wps")[0]
        for each in (trained, validated)
    )
    assert all(f"{name}_ppl" in after and f"{name}_accuracy" in after for name in OPERATIONS)
    assert during.split()[2:] == after.split()[2:]


def test_pretraining_learns_and_logs_each_operation_to_tensorboard(here, project):
    scores = run("wlm evaluate lm.pt corpus/labelled/train --json", here).json()
    assert scores["perplexity"] < 200  # Guessing gives 300.
    (events,) = (project / "pretrained" / "tensorboard" / "valid").iterdir()
    tags = [f"{name}_{metric}" for name in OPERATIONS for metric in ("ppl", "accuracy")]
    assert [tag for tag in tags if tag.encode() not in events.read_bytes()] == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_warps_change_with_the_epoch_and_not_with_the_workers(project):
    def three_epochs(workers):
        task, epochs = make_task(project), []
        for epoch in (1, 2, 3):
            batches = task.get_batch_iterator(
                task.dataset("train"), max_tokens=4096, num_workers=workers, epoch=epoch
            ).next_epoch_itr()
            epochs.append(
                {
                    index: [token for token in row if token != 1]
                    for batch in batches
                    for index, row in zip(
                        batch["id"].tolist(), batch["net_input"]["src_tokens"].tolist(), strict=True
                    )
                }
            )
        return epochs

    earlier_children = multiprocessing.active_children()
    first, second, third = alone = three_epochs(0)
    for other in (second, third):
        assert sum(first[index] == other[index] for index in first) < len(first) / 10
    assert three_epochs(1) == three_epochs(2) == alone
    for worker in set(multiprocessing.active_children()) - set(earlier_children):
        worker.join(2)
        assert not worker.is_alive()


@pytest.mark.parametrize("insert_share", [0.1, 1.0])
def test_insertions_overrun_neither_the_block_nor_max_tokens(project, insert_share):
    shares = {"mask_share": 1 - insert_share, "keep_share": 0, "rand_share": 0, "drop_share": 0}
    options = {"warp_rate": 1, "pack_lines": True, "tokens_per_sample": 32}
    task = make_task(project, insert_share=insert_share, **shares, **options)
    batches = task.get_batch_iterator(task.dataset("train"), max_tokens=128).next_epoch_itr()
    shapes = [batch["net_input"]["src_tokens"].shape for batch in batches]
    assert max(length for _, length in shapes) == 32
    assert max(shape.numel() for shape in shapes) == 128


def test_the_criterion_is_cross_entropy_against_the_restored_text(project):
    task = make_task(project, warp_rate=0.5)
    dataset = task.dataset("train")
    batch = dataset.collater(range(40))
    logits = torch.randn(len(batch["operations"]), len(task.vocabulary))
    criterion = task.build_criterion(Namespace(criterion="label_shift"))

    class Model(torch.nn.Module):
        def forward(self, **inputs):
            return logits, {}

    loss, size, log = criterion(Model(), batch)

    targets, warp = [], dataset.warp(batch["id"].numpy())
    for original, operations in zip(warp.original.tolist(), warp.operations.tolist(), strict=True):
        for name in (("none", *OPERATIONS)[operation] for operation in operations):
            token = task.vocabulary.insert if name == "insert" else original and original.pop(0)
            targets += [] if name == "none" else [token]
            if name == "drop":
                original.pop(0)
    expected = torch.nn.functional.cross_entropy(logits, torch.tensor(targets), reduction="sum")
    torch.testing.assert_close(loss, expected)
    assert size == len(targets) == sum(log[f"{name}_labels"] for name in OPERATIONS)


@pytest.mark.parametrize("model", ["--arch wlm_tiny", ROBERTA], ids=["wlm", "roberta"])
def test_resuming_gives_the_same_weights_across_shards(here, model):
    run("wlm prepare-text corpus/text.txt --tokenizer text --shards 3 --out shards", here)
    command = f"fairseq-train shards {PRETRAIN} {model} --lr 1e-3 --max-tokens 2048"
    log = run(f"{command} --max-update 20 --save-dir straight", here).stdout
    run(f"{command} --max-update 10 --save-dir stopped --num-workers 0", here)
    run(f"{command} --max-update 20 --save-dir stopped --num-workers 2", here)
    assert all(f"shards/shard{number}" in log for number in range(3))
    assert_same_weights(*(here / name / "checkpoint_last.pt" for name in ("straight", "stopped")))
    assert run("wlm evaluate stopped/checkpoint_last.pt shards --json", here).json()["labels"]


@pytest.mark.parametrize("language", ["", "--source-lang en"])
def test_plain_fairseq_folders_train_as_shards(here, language):
    lines = (here / "corpus" / "text.txt").read_text().splitlines()[:200]
    for name in ("plain", "plain.en"):
        (here / name).write_text("\n".join([*lines, "", "a <mask> </s> <pad> word"]) + "\n")
    preprocess = f"fairseq-preprocess --only-source {language} --trainpref plain"
    run(f"{preprocess} --validpref plain --destdir a", here)
    run(f"{preprocess} --srcdict {next(here.glob('a/dict*'))} --destdir b", here)
    result = run(f"fairseq-train a:b {TINY} --max-tokens 2048 --passes 1", here)
    assert [record["epoch"] for record in result.logged("valid")] == [1, 2]
    assert run("wlm evaluate checkpoints/checkpoint_last.pt plain --json", here).json()["labels"]
    assert "another vocabulary" in refusal(f"fairseq-train a:text {TINY} --max-tokens 99", here)


def test_one_word_lines_and_overlong_lines_give_a_finite_loss(here):
    words = [f"{letter}{other}" for letter in "abcd" for other in "abcd"]
    (here / "in.txt").write_text("\n".join([*words, *(f"{word} " * 700 for word in words)]))
    run("wlm prepare-text in.txt --tokenizer text --out odd", here)
    command = f"fairseq-train odd {TINY} --max-update 30 --log-interval 1"
    for limit in ("--batch-size 1 --curriculum 1", "--max-tokens 50 --max-positions 40"):
        result = run(f"{command} {limit} --no-save", here)
        assert math.isfinite(result.logged("train")[0]["loss"])
        assert "skipped" not in result.stdout


def test_every_trained_weight_of_roberta_gets_a_gradient(project):
    task = make_task(project)
    shape = {"encoder_layers": 1, "encoder_embed_dim": 24, "encoder_ffn_embed_dim": 48}
    model = task.build_model(Namespace(arch="roberta", **shape))
    model(**task.dataset("train").collater(range(9))["net_input"])[0].sum().backward()
    assert all(weight.grad is not None for weight in model.parameters() if weight.requires_grad)


def test_every_option_trains(here):
    options = (
        "--arch wlm_small --encoder-layers 1 --encoder-embed-dim 32 --encoder-ffn-embed-dim 48 "
        "--encoder-attention-heads 8 --max-positions 64 --untie-output --dropout 0.2 "
        "--attention-dropout 0.3 --warp-rate 0.3 --mask-share 0.5 --keep-share 0 --rand-share 0.1 "
        "--insert-share 0.2 --drop-share 0.2 --whole-words --tokens-per-sample 48 --pack-lines "
        "--lr-scheduler linear_decay --warmup-fraction 0.5 --best-checkpoint-metric drop_accuracy"
    )
    command = f"fairseq-train text {PRETRAIN} {options} --max-tokens 4096 --passes 1"
    (valid,) = run(f"{command} --log-format json", here).logged("valid")
    assert "keep_ppl" not in valid
    saved = read_checkpoint(here / "checkpoints" / "checkpoint_best.pt")
    assert saved["model"]["token_head.weight"].shape == (300, 32)
    assert saved["cfg"].model.attention_dropout == 0.3
    assert saved["cfg"].lr_scheduler.total_updates == valid["num_updates"]
    assert saved["cfg"].checkpoint.maximize_best_checkpoint_metric


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "missing does not exist"),
        ("corpus", "not prepared data"),
        ("cut", "train.bin has 100 bytes"),
        ("text --warp-rate 1 --mask-share 0 --drop-share 0.7", "cannot be placed legally"),
        ("text --restore-file typo.pt", "typo.pt does not exist"),
        ("text --criterion masked_lm", "--criterion label_shift"),
        ("text --best-checkpoint-metric f1", "Choose from loss, ppl"),
        ("text --valid-subset dev", "no 'dev' split"),
        ("text --encoder-attention-heads 3", "divided among 3 heads"),
        ("text --tokens-per-sample 3", "no room for text"),
        ("text --crf", "needs slot tags"),
    ],
)
def test_bad_options_get_one_message_and_no_output(here, arguments, message):
    shutil.copytree(here / "text", here / "cut")
    (here / "cut" / "train.bin").write_bytes(bytes(100))
    command = f"fairseq-train {TINY} --max-tokens 512 --max-update 1 {arguments}"
    assert message in refusal(command, here)
    assert not (here / "checkpoints").exists()
