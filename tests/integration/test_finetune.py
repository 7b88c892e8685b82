import shutil

import pytest
import torch

from support import FINETUNE, PRETRAIN, assert_same_weights, read_checkpoint, refusal, run

SCORES = ("intent_accuracy", "slot_f1", "joint_accuracy")
RECIPE = "wlm train finetune checkpoint.save_dir=out common.log_format=json"


def edited_labels(here, edit):
    shutil.copytree(here / "corpus" / "labelled", here / "source")
    for path in sorted((here / "source").glob("*/*")):
        edit(path)
    run("wlm prepare-labels source --tokenizer lm.pt --out edited", here)


def test_stock_training_as_typed_starts_from_the_pretrained_encoder(here):
    (here / "checkpoints").mkdir()
    shutil.copy(
        here / "lm.pt", here / "checkpoints" / "checkpoint_last.pt"
    )  # As pre-training left it.
    run(
        "fairseq-train labels --user-dir fairseq_wlm --task sentence_labeling --criterion "
        "sentence_labeling --arch wlm_tiny --finetune-from-model lm.pt --optimizer adam --lr 1e-3 "
        "--batch-size 32 --max-epoch 1",
        here,
        fresh=True,
    )
    before, after = map(
        read_checkpoint, (here / "lm.pt", here / "checkpoints/sentence_labeling/checkpoint_best.pt")
    )
    assert after["cfg"].checkpoint.best_checkpoint_metric == "joint_accuracy"
    assert after["cfg"].checkpoint.maximize_best_checkpoint_metric
    name = "encoder.layers.0.expand.weight"
    similarity = torch.cosine_similarity(
        *(each["model"][name].flatten() for each in (before, after)), 0
    )
    assert 0.8 < similarity < 1
    assert not any(key.startswith("token_head") for key in after["model"])


@pytest.mark.parametrize("crf", ["false", "true"])
def test_validation_is_exact_and_chooses_the_best_joint_accuracy(here, crf):
    def add_unseen_labels(path):
        if path.parent.name == "dev":
            text = path.read_text().replace("play_music", "hum", 3).replace("B-day", "B-when", 3)
            path.write_text(text)

    edited_labels(here, add_unseen_labels)
    result = run(
        f"{RECIPE} task.data=edited checkpoint.finetune_from_model=lm.pt model.crf={crf} "
        "optimization.max_epoch=5 dataset.batch_size_valid=9",
        here,
    )
    best = max(reversed(result.logged("valid")), key=lambda record: record["joint_accuracy"])
    scores = run("wlm evaluate out/checkpoint_best.pt source/dev --json", here).json()
    assert [round(scores[name], 3) for name in SCORES] == [best[name] for name in SCORES]
    assert scores["utterances"] == 140
    assert 0 < scores["joint_accuracy"] < 100


@pytest.mark.parametrize(
    ("removed", "absent"), [("label", "intent_accuracy"), ("seq.out", "slot_f1")]
)
def test_ten_rows_with_one_kind_of_label_are_enough(here, removed, absent):
    def shorten(path):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:10]))
        if path.name == removed:
            path.unlink()

    edited_labels(here, shorten)
    run(f"{RECIPE} task.data=edited checkpoint.finetune_from_model=nlu.pt", here)
    scores = run("wlm evaluate out/checkpoint_last.pt source/train --json", here).json()
    assert scores.pop(absent) is None
    assert min(scores[name] for name in SCORES if name != absent) >= 80
    prediction = run("wlm predict out/checkpoint_best.pt", here, "play some jazz\n").json()
    assert prediction["intent" if removed == "label" else "tags"] is None


def test_heads_are_kept_only_for_the_same_labels(here):
    edited_labels(
        here, lambda path: path.write_text(path.read_text().replace("set_alarm", "awake"))
    )
    options = "optimization.max_update=1 optimization.lr=1e-12"
    run(f"{RECIPE} task.data=edited checkpoint.finetune_from_model=nlu.pt {options}", here)
    old, new = (
        read_checkpoint(here / path)["model"] for path in ("nlu.pt", "out/checkpoint_last.pt")
    )
    changed = {key.partition(".")[0] for key in old if not torch.allclose(old[key], new[key])}
    assert changed == {"intent_head"}
    assert "has other labels" in refusal(f"{RECIPE} task.data=labels", here)


def test_the_recipe_takes_shape_and_learning_rate_from_the_checkpoint(here):
    run(f"fairseq-train text {PRETRAIN} --arch wlm_small --max-tokens 256 --max-update 1", here)
    start = "checkpoint.finetune_from_model=checkpoints/checkpoint_last.pt"
    run(f"{RECIPE} task.data=labels {start} model.max_positions=64 optimization.max_update=1", here)
    cfg = read_checkpoint(here / "out" / "checkpoint_last.pt")["cfg"]
    assert (cfg.model.encoder_layers, cfg.model.encoder_embed_dim) == (4, 256)
    assert cfg.model.max_positions == 64
    assert 2e-4 < cfg.optimization.lr[0] < 5e-4


def test_resuming_gives_the_same_weights(here):
    command = (
        f"fairseq-train labels {FINETUNE} --arch wlm --finetune-from-model lm.pt --batch-size 128 "
        "--optimizer fused_adam --crf --slot-weight 2 --lr-scheduler linear_decay --total-updates "
        "10"
    )
    run(f"{command} --max-update 10 --save-dir straight", here)
    for updates in (4, 6, 10):
        run(f"{command} --max-update {updates} --save-dir stopped", here)
    assert_same_weights(*(here / name / "checkpoint_last.pt" for name in ("straight", "stopped")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("labels --arch wlm_small", "encoder_layers is 4 here and 2 there"),
        ("labels --encoder-attention-heads 4", "encoder_attention_heads is 4 here and 2 there"),
        ("labels --arch roberta", "no intent and slot heads"),
        ("labels --finetune-from-model typo.pt", "typo.pt does not exist"),
        ("labels --finetune-from-model corpus/text.txt", "not a"),
        ("labels --max-positions 12", "but the model's max_positions is 12"),
        ("text", "has no labels"),
    ],
)
def test_bad_options_get_one_message(here, arguments, message):
    command = f"fairseq-train {FINETUNE} --arch wlm_tiny --finetune-from-model lm.pt --batch-size 8"
    assert message in refusal(f"{command} --max-update 1 {arguments}", here)


def test_data_from_another_tokenizer_of_the_same_size_is_refused(here):
    run("wlm prepare-text corpus/labelled --vocab-size 300 --out other", here)
    run("wlm prepare-labels corpus/labelled --tokenizer other --out mismatched", here)
    message = refusal(f"{RECIPE} task.data=mismatched checkpoint.finetune_from_model=lm.pt", here)
    assert "mismatched (300 symbols" in message
    assert "lm.pt (300 symbols" in message
    validate = "fairseq-validate other --user-dir fairseq_wlm --task warped_lm --path lm.pt"
    assert "another vocabulary" in refusal(f"{validate} --max-tokens 512", here)
    assert "of the task sentence_labeling" in refusal(
        f"{validate} --batch-size 9 --path nlu.pt", here
    )
