"""A save_dir continues the run that it holds, and no other."""

import shutil

import pytest
from omegaconf import OmegaConf

import fairseq_wlm.plugin  # noqa: F401
from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.repairs.run_state import forget_previous_run
from fairseq_wlm.training.resuming.saved_run import SavedRun
from support import PRETRAIN, ROOT, contents, read_checkpoint, refusal, run

TUNE = "finetune task.data=data optimization.max_epoch=6 checkpoint.save_dir=out"
LAST = "out/checkpoint_last.pt"


@pytest.fixture
def finished(project, here):
    """The project's fine-tuning run, with its data moved and its starting weights gone."""
    shutil.copytree(project / "labels", here / "data")
    shutil.copytree(project / "finetuned", here / "out")
    return here


def updates(here):
    return read_checkpoint(here / LAST)["optimizer_history"][-1]["num_updates"]


def refused_change(command, here):
    before = {name: data for name, data in contents(here / "out").items() if name.endswith(".pt")}
    message = refusal(command, here)
    assert LAST in message
    assert before.items() <= contents(here / "out").items()
    return message


def test_one_changed_label_is_other_data(finished):
    file = finished / "data/train.labels.jsonl"
    file.write_text(file.read_text().replace('"B-', '"I-', 1))
    command = f"fairseq-hydra-train --config-dir {ROOT}/hydra_configs --config-name {TUNE}"
    message = refused_change(command, finished)
    assert "has other training data (from labels) than task.data=data holds. " in message


def test_each_changed_setting_is_named(finished):
    changes = "optimization.lr=0.5 dataset.batch_size=9 model.dropout=0 optimizer.weight_decay=1"
    assert (
        "has optimization.lr 0.001, not 0.5; dataset.batch_size 32, not 9; "
        "model.dropout 0.1, not 0.0; optimizer.weight_decay 0.01, not 1.0. "
    ) in refused_change(f"wlm train {TUNE} optimization.max_epoch=7 {changes}", finished)


def test_a_longer_run_continues_on_moved_data(finished):
    more = updates(finished) + 1
    longer = f"optimization.max_epoch=7 optimization.max_update={more} common.log_interval=7"
    assert "WARNING" not in run(f"wlm train {TUNE} {longer}", finished).stdout
    assert updates(finished) == more


@pytest.fixture
def go_on(finished, monkeypatch):
    """Resume the finished run with these options and inputs changed, and give its config."""

    def with_changes(options, inputs=None):
        saved, cfg = read_checkpoint(LAST), read_checkpoint(LAST)["cfg"]
        cfg.merge_with(OmegaConf.from_dotlist(["checkpoint.save_dir=out", *options.split()]))
        now = saved["task_state"]["inputs"] | (inputs or {})
        SavedRun((finished / LAST).relative_to(finished), saved).go_on(cfg, now)
        return cfg

    monkeypatch.chdir(finished)
    yield with_changes
    forget_previous_run()


@pytest.mark.parametrize(
    ("options", "inputs", "message"),
    [
        ("optimization.max_epoch=5", {}, "is past max_epoch 5, at 6"),
        ("", {"validation data": "other"}, "other validation data"),
        ("", {"finetune_from_model": "other"}, "another finetune_from_model than pretrained/"),
        ("optimization.lr=[1] checkpoint.reset_lr_scheduler=true", {}, "has reached its limit"),
        ("checkpoint.reset_optimizer=true", {}, "Add checkpoint.reset_dataloader"),
        # The saved optimizer would bring its own value back.
        (f"checkpoint.restore_file={LAST} optimizer.adam_eps=1", {}, "Add checkpoint.reset_opt"),
    ],
)
def test_what_would_have_no_effect_is_refused(go_on, options, inputs, message):
    with pytest.raises(WlmError, match=message):
        go_on(options, inputs)


def test_a_change_that_is_asked_for_is_logged_and_made(go_on, caplog):
    go_on("optimization.max_epoch=7 optimization.lr=[1] checkpoint.reset_lr_scheduler=true")
    assert "optimization.lr 0.001, not 1" in caplog.text
    named = f"optimization.max_epoch=7 checkpoint.restore_file={LAST}"
    assert go_on(named, {"validation data": "other"}).checkpoint.reset_meters


def test_fairseq_train_compares_the_options_of_fairseqs_older_components(here):
    command = (
        f"fairseq-train text {PRETRAIN} --arch roberta --encoder-layers 1 --encoder-embed-dim 24 "
        "--optimizer sgd --batch-size 8 --disable-validation --save-dir out"
    )
    run(f"{command} --max-update 1 --lr 0.1", here)
    message = refused_change(f"{command} --max-update 2 --lr 0.2 --momentum 0.9", here)
    assert "has optimization.lr 0.1, not 0.2; " in message
    assert "momentum 0.0, not 0.9. " in message


def test_fairseqs_own_language_modeling_task_is_checked_too(here):
    command = "wlm train language_model model=rnn optimization.max_update=1 checkpoint.save_dir=out"
    run(f"{command} task.data=text dataset.disable_validation=true", here)
    assert "other training data" in refused_change(f"{command} task.data=labels", here)
