from pathlib import Path

import pytest
import yaml

from support import assert_same_weights, read_checkpoint, refusal, run

SHORT = "optimization.max_update=2 dataset.max_tokens=256"


def test_each_job_of_a_sweep_has_its_own_best_checkpoint_and_curves(here):
    sweep = "wlm train pretrain -m task.data=text model=tiny warp=wlm,mlm common.seed=1,2"
    run(f"{sweep} {SHORT}", here, fresh=True)
    for warp, drop_share in (("wlm", 0.1), ("mlm", 0)):
        for seed in (1, 2):
            job = here / "checkpoints" / "pretrain" / f"warp-{warp}_common.seed-{seed}"
            saved = read_checkpoint(job / "checkpoint_best.pt")
            assert (saved["cfg"].task.drop_share, saved["cfg"].common.seed) == (drop_share, seed)
            assert saved["extra_state"]["best"] == saved["extra_state"]["val_loss"]
            assert list((job / "tensorboard" / "valid").iterdir())
            assert (job / "train.log").read_text().count("done training") == 1

    run(
        f"wlm train pretrain task.data=text warp=mlm common.seed=2 {SHORT} checkpoint.save_dir=o",
        here,
    )
    assert_same_weights(job / "checkpoint_last.pt", here / "o" / "checkpoint_last.pt")


def test_recipes_run_under_stock_hydra_train(here):
    user_dir, config_dir = run("wlm path", here).stdout.splitlines()
    assert Path(user_dir, "plugin.py").is_file()
    stock = f"fairseq-hydra-train --config-dir {config_dir} --config-name"
    run(f"{stock} pretrain task.data=text {SHORT} common.user_dir={user_dir}", here, fresh=True)
    start = "checkpoint.finetune_from_model=checkpoints/pretrain/checkpoint_best.pt"
    sweep = f"-m task.data=labels {start} {SHORT} checkpoint.save_dir={here}/out common.seed=1,2"
    run(f"{stock} finetune {sweep}", here)
    assert len(list(here.glob("out/common.seed-?/checkpoint_best.pt"))) == 2

    failed = run(f"{stock} pretrain task.data=text task.tokens_per_sample=x", here, check=False)
    assert "tokens_per_sample" in failed.stderr
    assert "etype" not in failed.stderr


def test_quickened_updates_give_the_stock_trainers_weights(here):
    train = f"wlm train pretrain task.data=text model=tiny {SHORT} checkpoint.save_dir="
    stock = (
        "import fairseq_wlm.plugin, fairseq_wlm.training.repairs.quick_updates as q; "
        "q.Trainer.train_step, q.Trainer._set_seed = q._stock_train_step, q._stock_set_seed"
    )
    run(f"{train}stock", here, setup=stock)
    run(f"{train}quick", here)
    assert_same_weights(here / "stock/checkpoint_last.pt", here / "quick/checkpoint_last.pt")


def test_the_papers_recipe_passes_100_times_over_all_shards(here):
    cfg = yaml.safe_load(run("wlm train pretrain_paper --cfg job", here).stdout)
    assert (cfg["model"]["_name"], cfg["common"]["fp16"]) == ("wlm_paper", True)
    assert cfg["distributed_training"]["distributed_world_size"] == 8

    on_cpu = (
        "common.fp16=false distributed_training.distributed_world_size=1 model.encoder_layers=1"
    )
    run(
        f"wlm train pretrain_paper task.data=text:text {on_cpu} {SHORT} checkpoint.save_dir=o", here
    )
    assert read_checkpoint(here / "o" / "checkpoint_last.pt")["cfg"].optimization.max_epoch == 200


def test_a_save_dir_resumes_only_its_own_unfinished_run(here):
    command = f"wlm train pretrain task.data=text {SHORT} checkpoint.save_dir=o"
    run(command, here)
    finished = (here / "o" / "checkpoint_last.pt").read_bytes()
    assert "reached max_update" in run(command, here).stdout
    for change, message in {
        "warp=mlm": "mask_share 0.6, not 0.8",
        "common.seed=2": "seed 1, not 2",
        "checkpoint.finetune_from_model=typo.pt": "not typo.pt",
    }.items():
        assert message in refusal(f"{command} {change}", here)
    assert (here / "o" / "checkpoint_last.pt").read_bytes() == finished


def test_paths_may_have_spaces_accents_and_brackets(here):
    (here / "my données (2)").symlink_to(here / "text")
    paths = ["task.data=my données (2)", "checkpoint.save_dir=l'été 1"]
    run(["wlm", "train", "pretrain", *paths, *SHORT.split()], here)
    assert (here / "l'été 1" / "checkpoint_best.pt").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pretrian", "finetune, finetune_robust, "),
        ("pretrain", "Add task.data=DIR"),
        ("pretrain task.data=text model=huge", "tiny"),
        ("pretrain task.data=text task.drop=1", "task.drop"),
        ("pretrain task.data=text task.warp_rate=most", "warp_rate"),
        ("pretrain task.data=text optimization.max_update=many", "max_update"),
        ("pretrain task.data=text lr_scheduler.warmup_updates=0", "Give 1 or more"),
        ("pretrain task.data=text optimization.update_freq=0", "Give 1 or more"),
        ("pretrain task.data=text task.passes=-1", "Give 1 or more"),
        ("pretrain task.data=text checkpoint.finetune_from_model=", "is empty"),
        ("pretrain task.data=text distributed_training.distributed_world_size=99", "update_freq"),
        ("pretrain task.data=text task.mask_share=0.9", "add up to 1.3"),
        ("finetune task.data=labels model=small checkpoint.finetune_from_model=lm.pt", "disagrees"),
    ],
)
def test_bad_options_get_one_message_and_no_output(here, arguments, message):
    assert message in refusal(f"wlm train {arguments} checkpoint.save_dir=out", here)
    assert not (here / "out").exists()
