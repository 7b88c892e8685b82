"""What users stored keeps working. A release made each folder of fixtures: never remake one."""

import json
import shutil
import subprocess
import sys
import tarfile

import pytest
import torch

import fairseq_wlm
from support import ROOT, contents, read_checkpoint, refusal, run

FIXTURES = ROOT / "tests/fixtures"
FIRST = FIXTURES / "format-1"  # It has a layout of its own, and the tests at the end of this file.
LIST_ARCHITECTURES = """
from argparse import Namespace
from fairseq import models, utils
utils.import_user_module(Namespace(user_dir="fairseq_wlm"))
for name, model in models.ARCH_MODEL_REGISTRY.items():
    if model.__module__.startswith("fairseq_wlm."):
        print(name)
"""


def read_record(archive):
    """What tests/fixtures/make.py noted of a release."""
    with tarfile.open(archive) as files:
        return json.load(files.extractfile(files.next()))


RECORDS = {
    archive.parent.name: read_record(archive)
    for archive in sorted(FIXTURES.glob("*/everything.tar.xz"))
    if archive.parent != FIRST
}


def for_each(section):
    """A test for each entry in that section of each release's record."""
    cases = [
        pytest.param(release, name, entry, id=f"{release}/{name}")
        for release, record in RECORDS.items()
        for name, entry in record[section].items()
    ]
    return pytest.mark.parametrize(("release", "name", "entry"), cases)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    for release in RECORDS:
        with tarfile.open(FIXTURES / release / "everything.tar.xz") as files:
            files.extractall(folder / release, filter="data")
    return folder


@pytest.fixture
def frozen(unpacked, release):
    """The release's files. Tests only read them."""
    return unpacked / release


@pytest.fixture
def copied(frozen, tmp_path):
    return shutil.copytree(frozen, tmp_path / "copied")


def assert_prints(command, folder, printed):
    then = [json.loads(line, parse_float=approximately) for line in printed.splitlines()]
    then = [as_decoded_today(command, each) for each in then]
    assert without_new_fields(run(command, folder).json_lines(), then) == then, command


def as_decoded_today(command, answer):
    """A stored answer, less the estimates that the decoder's weights make.

    Older models get today's weights, as the changelog says. An intent's probability is the
    model's own unless hypotheses vote on it.
    """
    if not isinstance(answer, dict) or "request_confidence" not in answer:
        return answer
    is_voted = "hypothesis" in answer or "with-corrector" in command or "with-table" in command
    estimates = {"request_confidence", *(("confidence", "intent_ranking") if is_voted else ())}
    slots = [{key: each[key] for key in each if key != "confidence"} for each in answer["slots"]]
    if "with-corrector" in command and answer["text"] == "make a lottie please":
        slots[0] |= {"resolved": "latte"}  # Its corrector's `mocha` once outvoted what was heard.
    if "with-corrector" in command and answer["text"] == "um":
        estimates.add("intent")  # It has none, and the text and its correction guess differently.
    return {key: answer[key] for key in answer.keys() - estimates} | {"slots": slots}


def without_new_fields(now, then):
    """A later release may add fields, and may neither change nor drop one."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_fields(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def approximately(number):
    """Confidences are rounded to four places, so the last of those may differ too."""
    return pytest.approx(float(number), rel=1e-3, abs=1.5e-4)


@for_each("answers")
def test_a_stored_file_answers_as_it_did(frozen, name, entry):
    for command, printed in entry.items():
        assert_prints(command, frozen, printed)


@for_each("predictions")
def test_a_stored_model_predicts_in_python_as_it_did(frozen, name, entry):
    then = json.loads(json.dumps(entry["outputs"]), parse_float=approximately)
    now = fairseq_wlm.load(frozen / name).predict(entry["inputs"])
    assert without_new_fields(now, then) == then


@for_each("unfinished")
@pytest.mark.slow
def test_a_stored_run_resumes_to_the_same_end(copied, name, entry):
    log = run(entry["command"], copied).stdout
    assert f"Loaded checkpoint {name}/checkpoint_last.pt" in log.replace(f"{copied}/", "")
    assert_prints(entry["question"], copied, entry["printed"])


@for_each("starts")
@pytest.mark.slow
def test_training_on_stored_data_starts_from_stored_weights(frozen, name, entry, tmp_path):
    still = "optimization.lr=0 optimization.max_update=1 dataset.disable_validation=true"
    places = f"checkpoint.finetune_from_model={name} checkpoint.save_dir={tmp_path}"
    run(f"wlm train {entry} {still} {places}", frozen)
    then, now = (
        {key: value for key, value in weights.items() if key.startswith("encoder.")}
        for weights in (
            read_checkpoint(path)["model"]
            for path in (frozen / name, tmp_path / "checkpoint_last.pt")
        )
    )
    assert then
    torch.testing.assert_close(now, then, atol=0, rtol=0)


@for_each("fits")
def test_a_stored_fit_is_known_to_be_finished(copied, name, entry):
    before = contents(copied / name)
    shown = run(entry, copied).stdout.splitlines()
    assert [line.split()[2] for line in shown if line.startswith("$ wlm")] == ["evaluate", "serve"]
    after = contents(copied / name)
    assert {file for file in before if after[file] != before[file]} <= {"report.html", "fit.json"}


def test_every_registered_architecture_has_a_fixture(tmp_path):
    """A new one needs a line in tests/fixtures/makers/architectures.py, and a new folder."""
    command = [sys.executable, "-c", LIST_ARCHITECTURES]
    registered = set(subprocess.check_output(command, cwd=tmp_path, text=True).split())
    assert {"wlm_tiny", "ambert_base", "soft_masked", "rnn_lm"} <= registered
    stored = {name for record in RECORDS.values() for name in record["architectures"].values()}
    assert registered <= stored


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "stored")


def test_stored_checkpoints_and_folders_give_what_they_gave(stored):
    for command, printed in json.loads((stored / "expected.json").read_text()).items():
        assert_prints(command, stored, printed)


@pytest.mark.slow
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
    """With one of each kind of file that the first release wrote."""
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


@pytest.mark.slow
def test_an_unfinished_run_ends_as_it_would_have(stored, everything):
    changed = refusal(f"{everything['resume']} task.data=numbers optimization.lr=1", stored)
    assert "other normalization than this data" in changed
    assert "optimization.lr 0.002, not 1.0" in changed
    run(everything["resume"], stored)
    assert "Loaded checkpoint" in (stored / "unfinished/train.log").read_text()
    predict = "wlm predict unfinished/checkpoint_last.pt lines.txt"
    assert_prints(predict, stored, everything["finished"])


@pytest.mark.slow
def test_stored_pairs_train_and_a_stored_export_imports(stored, everything):
    start = "checkpoint.finetune_from_model=corrector.pt optimization.max_update=1"
    run(f"wlm train correct task.data=pairs checkpoint.save_dir=tuned {start}", stored)
    assert read_checkpoint(stored / "tuned/checkpoint_last.pt")["task_state"]["reading"]
    run("wlm import-hf hf --out again.pt", stored)
    filled = everything["answers"]["wlm fill imported.pt play<mask> --json"]
    assert_prints("wlm fill again.pt play<mask> --json", stored, filled)
