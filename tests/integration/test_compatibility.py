"""What users stored keeps working. A release made each folder of fixtures: never remake one."""

import json
import shutil

import pytest

from fairseq_wlm.formats.version import FORMAT_VERSION
from support import ROOT, contents, read_checkpoint, refusal, run


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return shutil.copytree(ROOT / f"tests/fixtures/format-{request.param}", tmp_path / "stored")


def loosely(text):
    return [json.loads(line, parse_float=approximately) for line in text.splitlines()]


def approximately(number):
    return pytest.approx(float(number), rel=1e-3)


def test_stored_checkpoints_and_folders_give_what_they_gave(stored):
    for command, printed in json.loads((stored / "expected.json").read_text()).items():
        assert run(command, stored).json_lines() == loosely(printed)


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
