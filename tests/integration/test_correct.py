import json
import random
import re

import pytest
import torch

import fairseq_wlm
from support import SHARED, assert_same_weights, needs_shared, read_checkpoint, refusal, run

TRAIN = "wlm train correct checkpoint.finetune_from_model=lm.pt"
STOCK = "--user-dir fairseq_wlm --task correction --criterion correction --optimizer adam"
COLOURS = ("red", "blue")


def misheard(rng, line):
    """A lost run of words, a wrong word, an extra one, and a colour that only the others know."""
    colour = rng.choice(COLOURS)
    first = f"um {line}".replace("wake me up at", "wake at").replace(" play ", " lay ")
    others = [f"{first} {each}" for each in (colour, colour, rng.choice(COLOURS))]
    return {"input": [f"{first} {rng.choice(COLOURS)}", *others], "output": f"{line} {colour}"}


@pytest.fixture(scope="module")
def trained(project):
    rng, lines = random.Random(0), ["wake me up at noon", "play some jazz", "stop the alarm"]
    for split, count in (("train", 640), ("valid", 60)):
        records = [misheard(rng, rng.choice(lines)) for _ in range(count)]
        (project / f"{split}.json").write_text(json.dumps(records))
    run(
        "wlm prepare-pairs --train train.json --valid valid.json --tokenizer text --out pairs",
        project,
    )
    run(
        "wlm train correct task.data=pairs task.noise=0 model.dropout=0 optimization.max_epoch=8 "
        "dataset.validate_interval=8 checkpoint.save_interval=8 checkpoint.save_dir=corrector",
        project,
    )
    return project


@pytest.fixture
def here(here, trained):
    for name in ("pairs", "train.json", "valid.json"):
        (here / name).symlink_to(trained / name)
    (here / "fix.pt").symlink_to(trained / "corrector/checkpoint_best.pt")
    return here


def test_other_hypotheses_help_and_validation_chose_the_threshold(here):
    scores = run("wlm evaluate fix.pt valid.json --json", here).json()
    model = fairseq_wlm.load(here / "fix.pt")
    assert model.evaluate(here / "pairs", "valid") == scores
    assert scores["after"]["wer"] < 2 < 30 < scores["before"]["wer"]
    assert model.evaluate(here / "valid.json", hypotheses=1)["after"]["wer"] > 5
    best = read_checkpoint(here / "fix.pt")["extra_state"]["best"]
    assert best == pytest.approx(scores["after"]["wer"], abs=1e-3)
    assert model.evaluate(here / "valid.json", threshold=1)["after"] == scores["before"]

    (here / "out.txt").write_text(run("wlm correct fix.pt valid.json", here).stdout)
    records = json.loads((here / "valid.json").read_text())
    (here / "said.txt").write_text("\n".join(record["output"] for record in records))
    assert run("wlm align said.txt out.txt --json", here).json()["wer"] == scores["after"]["wer"]
    assert "nrefs:1" in run("wlm evaluate fix.pt out.txt --reference said.txt", here).stdout


def test_edits_are_made_in_the_users_own_string(here):
    lines = [
        "  um Wake at  NOON, red!",
        "",
        "um “Lay” some\tjazz 東京 red",
        "stop the alarm red. " * 300,
    ]
    records = run("wlm correct fix.pt --json", here, "\n".join(lines)).json_lines()
    corrected = [record["corrected"] for record in records]
    assert corrected[:3] == ["  Wake me up at  NOON, red!", "", "“Play” some\tjazz 東京 red"]
    assert corrected[3].count(".") == 300
    for line, record in zip(lines, records, strict=True):
        for edit in reversed(record["edits"]):
            assert line[edit["start"] : edit["end"]] == edit["original"]
            assert 0 < edit["confidence"] <= 1
            line = line[: edit["start"]] + edit["replacement"] + line[edit["end"] :]
        assert line == record["corrected"]
    coloured = "import os; os.environ.update(FORCE_COLOR='1', TERM='xterm', NO_COLOR='')"
    shown = run("wlm correct fix.pt --diff", here, lines[2], setup=coloured).stdout
    assert "\x1b[31m[-Lay-]\x1b[0m\x1b[32m{+Play+}\x1b[0m" in shown


def test_a_phrase_table_learns_what_recurs_and_serves_as_a_checkpoint(here):
    run("wlm phrase-table --train train.json --valid valid.json --out table.json", here)
    result = run("wlm correct table.json", here, "um Wake at noon red\n")
    assert result.stdout == "Wake me up at noon red\n"
    scores = run("wlm evaluate table.json valid.json --json", here).json()
    assert 5 < scores["after"]["wer"] < scores["before"]["wer"] / 2


@pytest.mark.parametrize(
    "options",
    [
        "task.data=pairs task.clean_text=text task.warp_rate=0.1 task.clean_share=0.3",
        "task.data=text model=soft_masked model.masking=hard task.confusion_set=alike.txt",
    ],
)
def test_synthetic_noise_is_the_same_after_resuming_and_with_workers(here, options):
    (here / "alike.txt").write_text("a: e o\ne: a\n")
    command = f"{TRAIN} {options} lr_scheduler.total_updates=4 dataset.disable_validation=true"
    run(f"{command} optimization.max_update=4 checkpoint.save_dir=whole", here)
    for updates in (2, 4):
        resumed = f"optimization.max_update={updates} dataset.num_workers=1"
        run(f"{command} {resumed} checkpoint.save_dir=parts", here)
    assert_same_weights(here / "whole/checkpoint_last.pt", here / "parts/checkpoint_last.pt")


def test_stock_commands_train_and_validate_on_text_alone(here):
    options = "--batch-size 16 --log-format json"
    model = "--arch soft_masked --detector-dim 8 --no-residual --warp-rate 0.1 --max-update 2"
    (logged,) = run(f"fairseq-train text {STOCK} {model} {options}", here).logged("valid")
    validate = "fairseq-validate text --user-dir fairseq_wlm --task correction --path"
    (again,) = run(f"{validate} checkpoints/checkpoint_best.pt {options}", here).logged("valid")
    assert 0 < logged["wer"] == again["wer"]


def test_the_untuned_baseline_is_the_checkpoints_first_layers(here):
    recipe = "wlm train correct_sighan model=bert_untuned model.first_layers=1"
    run(
        f"{recipe} task.data=pairs checkpoint.finetune_from_model=lm.pt checkpoint.save_dir=out",
        here,
    )
    weights, start = (
        read_checkpoint(here / n)["model"] for n in ("out/checkpoint_best.pt", "lm.pt")
    )
    first = {key: value for key, value in start.items() if "layers.1." not in key}
    torch.testing.assert_close(dict(weights), first, atol=0, rtol=0)
    shown = run("wlm evaluate out/checkpoint_best.pt valid.json", here).stdout
    assert "detection, official" in shown
    assert "correction, strict" in shown


@needs_shared
def test_the_official_scores_are_those_of_sighans_own_tool(tmp_path):
    toy = SHARED / "sighan/SIGHAN15_Toy"
    scores = run(f"wlm score {toy}_Truth.txt {toy}_Result.txt --json", tmp_path).json()
    report = toy.with_name("SIGHAN15_Toy_Evaluation.txt").read_text()
    ours = [value for level in scores["official"].values() for value in level.values()]
    theirs = [100 * float(number) for number in re.findall(r" = ([\d.]+)", report)]
    assert [scores["false_positive_rate"], *ours] == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("wlm correct lm.pt", "is a language model, and no corrector"),
        ("wlm predict fix.pt", "is a corrector"),
        ("wlm export-hf fix.pt --out out", "is a corrector"),
        ("wlm evaluate fix.pt valid.json --strict", "Leave out --strict"),
        ("wlm evaluate fix.pt text", "has no pairs"),
        (f"{TRAIN} task.data=text task.noise=0", "needs noise"),
        (f"{TRAIN} task.data=pairs model.first_layers=3", "Give 1 to 2"),
        (f"{TRAIN} task.data=pairs model=soft_masked model.masking=firm", "soft, hard, none"),
        ("wlm train pretrain task.data=text model._name=soft_masked", "is a corrector"),
    ],
)
def test_bad_input_gets_one_message(here, command, message):
    assert message in refusal(command, here)
