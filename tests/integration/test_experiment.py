import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
import torch

from fairseq_wlm.training.kernels.bfloat16 import IN_BFLOAT16
from fairseq_wlm.workflows.experiments.cells import STDOUT, Cell, with_needs
from fairseq_wlm.workflows.experiments.devices import visible_gpus
from fairseq_wlm.workflows.experiments.plan import Plan
from fairseq_wlm.workflows.experiments.report import write_report
from fairseq_wlm.workflows.experiments.runner import Runner
from fairseq_wlm.workflows.experiments.settings import CONFIGS, read_settings
from support import BIN, refusal, run

pytestmark = pytest.mark.slow

SMOKE = "wlm experiment smoke --out out"
TASKS = """
data: {labelled: labelled}
start: %s
finetune: finetune optimization.max_epoch=1
seeds: [1]
systems:
  plain: {}
tasks:
  other:
    labelled: labelled
    train_share: 0.5
    heard: {rough: labelled/test/hyp.txt}
    reference: labelled/test
"""


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    """Killed while it pre-trains, then run again."""
    folder = tmp_path_factory.mktemp("smoke")
    first = subprocess.Popen([BIN / "wlm", *SMOKE.split()[1:]], cwd=folder, start_new_session=True)
    while not any(folder.glob("out/cells/pretrain-*/out/checkpoint_last.pt")):
        assert first.poll() is None
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    assert not re.match("0 of", run(SMOKE, folder).stderr)
    return folder


def results_in(folder):
    return json.loads((folder / "out" / "results.json").read_text())


def test_the_tables_hold_what_the_commands_give(smoke):
    results = results_in(smoke)
    assert [(each["train"], each["test"]) for each in results["understanding"]] == [
        ("transcribed", "transcribed"),
        ("transcribed", "simulated rows, transcribed"),
        ("transcribed", "simulated ASR"),
        ("simulated ASR", "simulated ASR"),
    ]
    (model,) = smoke.glob("out/cells/finetune-mlm-on-transcribed-seed-2-*/out/checkpoint_best.pt")
    (heard,) = smoke.glob("out/cells/align-simulated-test-*/out")
    options = "--reference out/cells/demo/labelled/test --exact-intents --json"
    expected = run(f"wlm evaluate {model} {heard} {options}", smoke).json()
    scores = results["understanding"][2]["scores"]
    found = {metric: systems["MLM"]["scores"][1] for metric, systems in scores.items()}
    tabled = "intent_accuracy", "slot_f1", "joint_accuracy", "slot_value_f1"
    assert found == {metric: expected[metric] for metric in tabled}
    assert expected["utterances"] == 280

    for name in ("report.md", "report.tex", "report.html"):
        text = (smoke / "out" / name).read_text()
        assert f"{scores['slot_f1']['WLM']['mean']:.2f}" in text
        assert f"{results['language_models']['MLM']['test']['perplexity']:.2f}" in text
        assert "Welch" in text
    assert text.count("data:image/svg+xml") == 3
    gain = scores["slot_f1"]["WLM"]["mean"] - scores["slot_f1"]["MLM"]["mean"]
    assert results["differences"][2]["scores"]["slot_f1"]["mean"] == pytest.approx(gain)
    assert f"{gain:+.2f} \N{PLUS-MINUS SIGN}" in text
    assert [updates for updates, _ in results["curves"]["pretraining"]["WLM"][0]][-1] == 40


def test_a_finished_experiment_runs_nothing_again_even_when_moved(smoke, tmp_path):
    shutil.copytree(smoke / "out", tmp_path / "out")
    assert re.fullmatch(r"(\d+) of \1 cells are done already.\n", run(SMOKE, tmp_path).stderr)
    assert results_in(tmp_path) == results_in(smoke)


def test_users_text_stays_text_in_every_report(smoke, tmp_path):
    name = r"<i>$a_b|c$ & \\"
    write_report(json.loads(json.dumps(results_in(smoke)).replace('"WLM"', f'"{name}"')), tmp_path)
    assert "<i>" not in (tmp_path / "report.html").read_text()
    assert r"\<i\>$a\_b\|c$ \& \\" in (tmp_path / "report.md").read_text()
    assert r"\$a\_b\textbar{}c\$ \& \textbackslash{}" in (tmp_path / "report.tex").read_text()


@pytest.fixture
def corpus(project, tmp_path):
    shutil.copytree(project / "corpus" / "labelled", tmp_path / "asr")
    return shutil.copytree(project / "corpus", tmp_path, dirs_exist_ok=True)


def cells_of(config, corpus, *overrides):
    data = {"text": "text.txt", "labelled": "labelled", "asr.harsh": "asr"}
    paths = [f"data.{key}={corpus / path}" for key, path in data.items()]
    if config == "scratch":
        paths.append(f"tasks.SLURP.labelled={corpus / 'asr'}")
    plan = Plan(read_settings(config, [*paths, "data.demo=false", *overrides]))
    return {cell.name: cell for cell in with_needs(plan.cells)}


def test_a_change_renews_the_cells_that_depend_on_it_and_no_others(corpus):
    before = {name: cell.folder for name, cell in cells_of("cpu", corpus).items()}

    def renewed(*overrides):
        cells = cells_of("cpu", corpus, "seeds=[1]", *overrides)
        return {name for name, cell in cells.items() if cell.folder != before[name]}

    assert renewed() == set()
    changed = renewed("systems.MLM.pretrain=warp=mlm model.dropout=0")
    assert changed == {name for name in cells_of("cpu", corpus, "seeds=[1]") if "MLM" in name}
    heard = corpus / "asr/train/hyp.txt"
    heard.write_text(heard.read_text().replace("play", "pray"))
    assert "finetune WLM on harsh ASR, seed 1" in renewed()
    assert all("harsh" in name for name in renewed())


def test_systems_that_differ_only_in_fine_tuning_share_their_pre_training(corpus):
    cells = cells_of("scratch", corpus, "tasks.SLURP.seeds=[]")
    trainings = [cell for cell in cells.values() if cell.recipe]
    assert len(trainings) == 3 + 2 * 3 * (8 + 3)
    noisy = cells["finetune WLM + warps on a tenth, seed 3"]
    assert [each.name for each in noisy.needs] == ["prepare a tenth", "pretrain WLM"]
    assert {"task.noise=1", "optimization.max_epoch=45"} <= {*noisy.command}


def test_an_override_keeps_the_other_keys_of_its_task_or_system(corpus):
    cells = cells_of("scratch", corpus, "systems.MLM.finetune=model.crf=true")
    assert "warp=mlm" in cells["pretrain MLM"].command
    assert "finetune MLM on SLURP, seed 3" in cells
    assert "finetune MLM on SLURP, seed 4" not in cells


def test_a_task_with_data_of_its_own_is_scored_as_evaluate_scores_it(corpus, project):
    (corpus / "tasks.yaml").write_text(TASKS % (project / "pretrained/checkpoint_best.pt"))
    run("wlm experiment tasks.yaml --out out", corpus)
    found = results_in(corpus)["understanding"][-1]
    assert (found["train"], found["test"]) == ("other", "rough ASR")
    (model,) = corpus.glob("out/cells/finetune-plain-on-other-*/out/checkpoint_best.pt")
    options = "--reference labelled/test --exact-intents --json"
    expected = run(f"wlm evaluate {model} labelled/test/hyp.txt {options}", corpus).json()
    assert found["scores"]["slu_f1"]["plain"]["scores"] == [expected["slu_f1"]]
    half, whole = sorted(corpus.glob("out/cells/prepare-*/out/train.labels.jsonl"))
    assert half.read_text().count("\n") == math.ceil(whole.read_text().count("\n") / 2)


def test_text_that_is_prepared_already_is_taken_as_it_is(corpus, project):
    cells = cells_of("gpu", corpus, f"data.text={project / 'text'}")
    assert "prepare text" not in cells
    assert f"task.data={project / 'text'}" in cells["pretrain WLM"].command


@pytest.mark.parametrize(
    ("jobs", "given"),
    [
        (None, ["2", "3", "5", "7"]),
        (1, ["2,3,5,7"] * 4),
        (2, ["2,5", "3,7"]),
        (6, ["2", "2", "3", "3", "5", "7"]),
    ],
)
def test_jobs_that_run_together_share_out_the_gpus(tmp_path, monkeypatch, jobs, given):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,3,5,7")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nprintf %s $CUDA_VISIBLE_DEVICES\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    cells = [Cell(str(number), [str(number)]) for number in range(len(given))]
    Runner(tmp_path, jobs, visible_gpus()).run(cells)
    assert sorted((tmp_path / cell.folder / STDOUT).read_text() for cell in cells) == given


def test_the_console_names_the_cells_that_trained_in_bfloat16(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sys, "executable", "echo")
    with caplog.at_level("INFO"):
        Runner(tmp_path).run([Cell("wide", [IN_BFLOAT16]), Cell("narrow", ["done training"])])
    assert [each for each in caplog.messages if "bfloat16" in each] == ["wide trained in bfloat16."]


@pytest.mark.parametrize("config", [file.stem for file in sorted(CONFIGS.glob("*.yaml"))])
def test_hydra_takes_the_options_of_every_config(corpus, config):
    checked = set()
    for cell in cells_of(config, corpus, "train_on_asr=false").values():
        options = {word for word in cell.command if not re.search("cells/|common.seed", word)}
        if not cell.recipe or (pairs := {(cell.command[1], each) for each in options}) <= checked:
            continue
        checked |= pairs
        assert "save_dir: cells/" in run(["wlm", *cell.command, "--cfg", "job"], corpus).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cpus --out out", "Name a file, or"),
        ("cpu --out out", "Add data.labelled=PATH"),
        ("smoke --out out sedes=[1]", "sedes"),
        ("smoke --out out seeds=[1,1]", "all different"),
        ("smoke --out out systems.WLM.against=[BERT]", "Choose from MLM."),
        ("smoke --out out tasks.few.train_share=10", "more than 0, up to 1"),
        ("smoke --out out tasks.more.heard.kaldi=corpus", "Add tasks.more.labelled=PATH"),
        ("smoke --out corpus", "holds other files"),
        ("smoke --out out prepare_text=--vocab-size=3", "prepare text: --vocab-size 3 cannot"),
    ],
)
def test_bad_settings_get_one_message(here, arguments, message):
    assert message in refusal(f"wlm experiment {arguments}", here)
