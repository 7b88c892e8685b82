import pytest

import fairseq_wlm
from support import PRETRAIN, assert_same_weights, read_checkpoint, refusal, run

FROM_PLAIN = "model=ambert_tiny checkpoint.finetune_from_model=lm.pt"


@pytest.fixture
def here(here, phrases):
    for name in ("phrases", "phrase-labels"):
        (here / name).symlink_to(phrases / name)
    return here


def test_phrases_are_whole_words_of_the_text(here):
    lines = (here / "phrases/phrases.txt").read_text().splitlines()
    text = f" {' '.join((here / 'corpus/text.txt').read_text().lower().split())} "
    assert len(lines) == 50
    assert all(line.replace(" ", "").replace("▁", " ") + " " in text for line in lines)


def test_a_hybrid_pretrains_resumes_and_hands_its_phrases_on(here):
    command = (
        f"fairseq-train phrases {PRETRAIN} --arch ambert_tiny --variant hybrid --lr 1e-3 "
        "--finetune-from-model lm.pt --max-tokens 512 --log-format json"
    )
    (logged,) = run(f"{command} --max-update 4 --save-dir whole", here).logged("valid")
    assert {"coarse_ppl", "drop_ppl", "insert_ppl"} <= logged.keys()
    for updates in (2, 4):
        run(f"{command} --max-update {updates} --save-dir parts", here)
    assert_same_weights(here / "whole/checkpoint_last.pt", here / "parts/checkpoint_last.pt")
    model = fairseq_wlm.load(here / "whole/checkpoint_last.pt")
    assert model.evaluate(here / "text")["perplexity"] < 300
    assert len(model.fill("wake me up <mask> noon")["masks"]) == 1

    start = "checkpoint.finetune_from_model=whole/checkpoint_last.pt"
    tune = f"wlm train finetune task.data=labels {start}"
    assert "model=ambert" in refusal(tune, here)
    run(f"{tune} model=ambert optimization.max_update=1 checkpoint.save_dir=tuned", here)
    assert read_checkpoint(here / "tuned/checkpoint_last.pt")["cfg"].model.variant == "hybrid"
    assert "--stream" in refusal("wlm predict tuned/checkpoint_last.pt --stream fine", here)


def test_a_combo_learns_intents_and_slots_from_both_streams_or_one(here):
    run(
        f"wlm train finetune task.data=phrase-labels {FROM_PLAIN} model.variant=combo "
        "model.crf=true optimization.max_epoch=4 checkpoint.save_dir=out",
        here,
    )
    evaluate = "wlm evaluate out/checkpoint_last.pt labels --json"
    both, fine = (run(f"{evaluate} --stream {name}", here).json() for name in ("both", "fine"))
    assert both != fine
    assert min(each[name] for each in (both, fine) for name in ("intent_accuracy", "slot_f1")) > 15
    assert "fine stream" in refusal(f"{evaluate} --stream coarse", here)
    assert "AMBERT" in refusal("wlm export-onnx out/checkpoint_last.pt --out onnx", here)


@pytest.mark.parametrize("options", ["model=ambert_tiny", "model=tiny task.whole_phrases=true"])
def test_the_full_size_recipe_runs_small_and_a_plain_model_can_have_its_masks(here, options):
    run(
        f"wlm train pretrain_ambert task.data=phrases {options} common.fp16=false "
        "distributed_training.distributed_world_size=1 optimization.max_update=1 "
        "optimization.update_freq=1 dataset.max_tokens=512 dataset.num_workers=0",
        here,
    )
    model = fairseq_wlm.load(here / "checkpoints/pretrain_ambert/checkpoint_last.pt")
    assert model.evaluate(here / "text")["objective"]["operations"].keys() == {
        "MASK",
        "KEEP",
        "RAND",
    }


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"finetune task.data=labels {FROM_PLAIN}", "AMBERT needs phrases"),
        (f"finetune task.data=phrase-labels {FROM_PLAIN} model.variant=both", "shared, combo"),
        (f"pretrain task.data=phrases {FROM_PLAIN} warp=asr", "warped whole"),
        (f"correct task.data=phrases {FROM_PLAIN}", "AMBERT is for"),
    ],
)
def test_bad_options_get_one_message(here, command, message):
    assert message in refusal(f"wlm train {command}", here)
