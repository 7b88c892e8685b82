import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.sweep.folders import find_sweep


def folder_of(root, *files):
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def found_in(root):
    sweep = find_sweep(root)
    paths = [run.checkpoint for run in sweep.runs], sweep.without_checkpoint
    return [[str(path.relative_to(root)) for path in each] for each in paths]


def test_each_run_gives_its_best_or_else_its_last_and_other_folders_are_named(tmp_path):
    files = "a/checkpoint_best.pt a/checkpoint_last.pt a/tensorboard/events b/checkpoint_last.pt"
    folder_of(tmp_path, *files.split(), "c/train.log", "d/notes", "e/checkpoint3.pt", ".git/HEAD")
    assert found_in(tmp_path) == [["a/checkpoint_best.pt", "b/checkpoint_last.pt"], ["c", "d", "e"]]


def test_hydras_numbered_folders_are_searched_in_order(tmp_path):
    saved = [f"{job}/checkpoints/seed-{job}/checkpoint_best.pt" for job in (2, 10)]
    logs = [f"{job}/hydra_train.log" for job in (2, 3, 10)]
    folder_of(tmp_path, "multirun.yaml", *saved, *logs, "2/tensorboard/events")
    (tmp_path / "2" / "cycle").symlink_to(tmp_path)
    assert found_in(tmp_path) == [saved, ["3"]]


def test_a_fit_folder_is_one_run_and_an_unfinished_one_is_named(tmp_path):
    training = "training/checkpoint_best.pt"
    folder_of(
        tmp_path, "a/fit.json", "a/checkpoint.pt", f"a/{training}", "b/fit.json", f"b/{training}"
    )
    assert found_in(tmp_path) == [["a/checkpoint.pt"], ["b"]]


@pytest.mark.parametrize(
    "files",
    [
        ["checkpoint_last.pt", "copy/checkpoint_last.pt"],
        ["fit.json", "training/checkpoint_best.pt"],
        ["checkpoint.pt", "training/checkpoint_best.pt"],
        ["train/seq.in"],
    ],
)
def test_a_single_run_or_any_other_folder_is_no_sweep(tmp_path, files):
    assert find_sweep(folder_of(tmp_path, *files)) is None


def test_a_sweep_in_which_every_job_failed_names_them(tmp_path):
    with pytest.raises(WlmError, match=r"checkpoint_last\.pt: a, b\. See"):
        find_sweep(folder_of(tmp_path, "a/train.log", "b/train.log"))
