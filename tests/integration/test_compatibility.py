"""What users stored keeps working. A release made each folder of fixtures: never remake one."""

import json
import shutil
import subprocess

import pytest

from support import ROOT, contents, read_checkpoint, refusal, run


@pytest.fixture(params=[1])
def stored(request, tmp_path):
    return shutil.copytree(ROOT / f"tests/fixtures/format-{request.param}", tmp_path / "stored")


def assert_prints(command, folder, printed):
    then = [json.loads(line, parse_float=approximately) for line in printed.splitlines()]
    assert without_new_fields(run(command, folder).json_lines(), then) == then, command


def without_new_fields(now, then):
    """A later release may add fields, and may neither change nor drop one."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_fields(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def approximately(number):
    return pytest.approx(float(number), rel=1e-3)


def test_stored_checkpoints_and_folders_give_what_they_gave(stored):
    for command, printed in json.loads((stored / "expected.json").read_text()).items():
        assert_prints(command, stored, printed)


def test_a_stored_run_resumes_and_stored_data_trains(stored):
    (stored / "run").mkdir()
    shutil.copy(stored / "lm.pt", stored / "run/checkpoint_last.pt")
    run(
        "wlm train pretrain task.data=text checkpoint.save_dir=run optimization.max_update=201 "
        "dataset.max_tokens=512",
        stored,
    )
    assert "Loaded checkpoint" in (stored / "run/train.log").read_text()
    start = "checkpoint.finetune_from_model=nlu.pt optimization.max_update=1"
    run(f"wlm train finetune task.data=labels checkpoint.save_dir=tuned {start}", stored)
    assert read_checkpoint(stored / "tuned/checkpoint_last.pt")["task_state"]["labels"]
    run("wlm convert labels --out converted", stored)
    run("wlm prepare-labels converted --tokenizer text --out again", stored)
    assert contents(stored / "again")["train.bin"] == contents(stored / "labels")["train.bin"]


def test_a_newer_folder_is_refused_by_name(stored):
    manifest = stored / "labels/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    assert "labels has format version 99" in refusal("wlm inspect labels", stored)


@pytest.fixture
def everything(stored):
    """With one of each kind of file that the release wrote: see tests/fixtures/make.py."""
    subprocess.run(["tar", "-xf", "everything.tar.xz"], cwd=stored, check=True)
    return json.loads((stored / "answers.json").read_text())


def test_every_kind_of_stored_file_gives_what_it_gave(stored, everything):
    for command, printed in everything["answers"].items():
        assert_prints(command, stored, printed)


def test_an_old_checkpoint_exports_the_normalization_that_it_had(stored, everything):
    run("wlm export-hf crf-numbers.pt --out again", stored)
    now, then = (
        json.loads((stored / folder / "tokenizer.json").read_text())["normalizer"]
        for folder in ("again/slots", "onnx")
    )
    assert now == then


def test_an_unfinished_run_ends_as_it_would_have(stored, everything):
    changed = refusal(f"{everything['resume']} task.data=numbers optimization.lr=1", stored)
    assert "other normalization than this data" in changed
    assert "optimization.lr 0.002, not 1.0" in changed
    run(everything["resume"], stored)
    assert "Loaded checkpoint" in (stored / "unfinished/train.log").read_text()
    predict = "wlm predict unfinished/checkpoint_last.pt lines.txt"
    assert_prints(predict, stored, everything["finished"])


def test_stored_pairs_train_and_a_stored_export_imports(stored, everything):
    start = "checkpoint.finetune_from_model=corrector.pt optimization.max_update=1"
    run(f"wlm train correct task.data=pairs checkpoint.save_dir=tuned {start}", stored)
    assert read_checkpoint(stored / "tuned/checkpoint_last.pt")["task_state"]["reading"]
    run("wlm import-hf hf --out again.pt", stored)
    filled = everything["answers"]["wlm fill imported.pt play<mask> --json"]
    assert_prints("wlm fill again.pt play<mask> --json", stored, filled)
