import json
import os

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoTokenizer,
    RobertaTokenizer,
    pipeline,
)

import fairseq_wlm
from hugging_face import TINY_BERT, largest_logit_difference, load_strictly
from support import assert_same_weights, binarized_lines, refusal, run, write_files

UNUSED = ("pooler", "seq_relationship")
LARGE = [
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
    "distilbert/distilroberta-base",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/xlm-roberta-base",
]


def save_roberta(folder, byte_pieces, **settings):
    tokenizer = RobertaTokenizer.from_pretrained(byte_pieces)
    shape = {"hidden_size": 32, "intermediate_size": 40, "num_attention_heads": 4}
    settings = {"vocab_size": len(tokenizer), "num_hidden_layers": 2, **shape, **settings}
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model("roberta", **settings))
    torch.manual_seed(1)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(
        folder, max_shard_size="100KB" if "tie_word_embeddings" in settings else "1GB"
    )
    tokenizer.save_pretrained(folder)
    return folder


def assert_round_trip(source, checkpoint, here):
    original = load_strictly(AutoModelForMaskedLM, source, UNUSED)
    imported = largest_logit_difference(checkpoint, original, source)
    del original
    run(f"wlm export-hf {checkpoint} --out out", here)
    exported = load_strictly(AutoModelForMaskedLM, here / "out")
    back = largest_logit_difference(checkpoint, exported, here / "out")
    print(f"{source}: logits differ by {imported:.1e} after import and {back:.1e} after export")
    assert max(imported, back) < 1e-4
    before, after = (
        AutoTokenizer.from_pretrained(each).get_vocab() for each in (source, here / "out")
    )
    assert before.items() < after.items()
    assert after["<insert>"] == exported.config.vocab_size - 1


def test_a_hub_models_licence_is_recorded_though_it_has_no_licence_file(tiny_bert):
    origin = fairseq_wlm.load(tiny_bert).origin
    assert (origin.name, origin.licence) == (TINY_BERT, "apache-2.0")


def test_the_tiny_bert_goes_in_and_out_unchanged(here, tiny_bert):
    assert_round_trip(TINY_BERT, tiny_bert, here)


@pytest.mark.skipif(not os.environ.get("WLM_LARGE_MODELS"), reason="set WLM_LARGE_MODELS=1")
@pytest.mark.parametrize("name", LARGE)
def test_full_size_models_go_in_and_out_unchanged(here, name):
    run(f"wlm import-hf {name} --out in.pt", here)
    assert_round_trip(name, here / "in.pt", here)


@pytest.mark.parametrize("settings", [{}, {"tie_word_embeddings": False, "vocab_size": 512}])
def test_roberta_goes_in_and_out_unchanged(here, byte_pieces, settings):
    source = save_roberta(here / "roberta", byte_pieces, **settings)
    run("wlm import-hf roberta --out in.pt", here)
    if not settings:
        assert_round_trip(source, here / "in.pt", here)
    else:
        run("wlm export-hf in.pt --out out", here)
        for folder in (source, here / "out"):
            model = load_strictly(AutoModelForMaskedLM, folder)
            ids = [0, 1, 2, 3, *range(5, 512), 4]
            assert largest_logit_difference(here / "in.pt", model, folder, ids) < 1e-4


def test_an_export_imports_again_from_older_names_and_files(here, tiny_bert):
    run(f"wlm export-hf {tiny_bert} --out out", here)
    weights = load_file(here / "out" / "model.safetensors")
    (here / "out" / "model.safetensors").unlink()
    older = {
        key.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for key, weight in weights.items()
    }
    torch.save(older, here / "out" / "pytorch_model.bin")
    assert "no pooler" in run("wlm import-hf out --out again.pt", here).stderr
    first, again = (fairseq_wlm.load(path) for path in (tiny_bert, here / "again.pt"))
    assert again.vocabulary.symbols == first.vocabulary.symbols
    assert again.fill("a <mask> day") == first.fill("a <mask> day")


def test_fill_agrees_with_the_pipeline(here, tiny_bert):
    result = run(["wlm", "fill", tiny_bert, "Paris is a <mask>.", "--top", "3", "--json"], here)
    (mask,) = result.json()["masks"]
    expected = pipeline("fill-mask", TINY_BERT, top_k=3)("Paris is a [MASK].")
    assert mask["candidates"] == [
        {"piece": each["token_str"], "probability": pytest.approx(each["score"], rel=1e-3)}
        for each in expected
    ]
    assert "not trained with INSERT" in result.stderr


def test_every_command_takes_an_imported_checkpoint(here, tiny_bert):
    (here / "in.txt").write_text("".join(f"[MASK] Playing {n}\n" for n in range(50)))
    run(f"wlm prepare-text in.txt --tokenizer {tiny_bert} --out words", here)
    assert binarized_lines(here / "words", "valid")[0].startswith("[ mask ] playing ")
    run(f"wlm prepare-labels corpus/labelled --tokenizer {tiny_bert} --out data", here)
    before = run(f"wlm evaluate {tiny_bert} data --split valid --json", here).json()
    assert list(before["objective"]["operations"]) == ["MASK", "KEEP", "RAND"]

    run(
        f"wlm train pretrain task.data=data checkpoint.finetune_from_model={tiny_bert} "
        "checkpoint.save_dir=warped optimization.max_update=30 lr_scheduler.warmup_updates=5 "
        "dataset.max_tokens=1024 task.whole_words=true dataset.validate_interval=9 "
        "checkpoint.save_interval=9",
        here,
    )
    after = run("wlm evaluate warped/checkpoint_last.pt data --split valid --json", here).json()
    assert after["perplexity"] < before["perplexity"] / 2
    run(
        "fairseq-train data --user-dir fairseq_wlm --task sentence_labeling --criterion "
        "sentence_labeling --arch wlm_tiny --finetune-from-model warped/checkpoint_last.pt "
        "--optimizer adam --lr 1e-12 --batch-size 32 --max-update 1",
        here,
    )
    pooler = fairseq_wlm.load(here / "checkpoints" / "checkpoint_last.pt").model.pooler
    original = AutoModel.from_pretrained(TINY_BERT).pooler.dense
    torch.testing.assert_close(pooler.weight, original.weight)


def edit_weights(folder, edit):
    weights = load_file(folder / "model.safetensors")
    edit(weights)
    save_file(weights, folder / "model.safetensors")


def edit_config(folder, **settings):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda at: edit_config(at, model_type="gpt2"), "architecture 'gpt2'"),
        (lambda at: edit_config(at, auto_map={"AutoModel": "own.Model"}), "has auto_map"),
        (lambda at: edit_config(at, model_type=None), 'no "model_type"'),
        (lambda at: edit_config(at, hidden_size="wide"), "config.json is not valid"),
        (lambda at: edit_config(at, hidden_act="relu"), "hidden_act 'relu'"),
        (lambda at: edit_config(at, intermediate_size=41), "wrongly shaped"),
        (
            lambda at: edit_weights(at, lambda w: w.pop("lm_head.bias")),
            "missing weights: lm_head.bias",
        ),
        (lambda at: edit_weights(at, lambda w: w.update(x=torch.ones(1))), "unexpected weights: x"),
        (lambda at: (at / "model.safetensors").write_bytes(b"cut"), "damaged"),
        (lambda at: [file.unlink() for file in at.glob("tokenizer*")], "tokenizer beside it"),
        (lambda at: (at / "config.json").unlink(), "config.json"),
    ],
)
def test_a_model_that_cannot_be_carried_whole_is_refused(here, byte_pieces, damage, message):
    damage(save_roberta(here / "roberta", byte_pieces))
    before = set(here.iterdir())
    assert message in refusal("wlm import-hf roberta --out in.pt", here)
    assert set(here.iterdir()) == before


def test_the_output_cannot_replace_the_model(here, byte_pieces):
    save_roberta(here / "roberta", byte_pieces)
    command = "wlm import-hf roberta --out roberta/model.safetensors --overwrite"
    assert "is also the input" in refusal(command, here)


def test_an_offline_cache_may_hold_only_the_older_weights_file(here, byte_pieces):
    cached, commit = here / "cache" / "models--someone--tiny", "0" * 40
    write_files(cached / "refs", main=commit)
    folder = save_roberta(cached / "snapshots" / commit, byte_pieces)
    run(f"wlm import-hf {folder} --out expected.pt", here)
    weights = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    offline = (
        "from huggingface_hub import constants\n"
        f"constants.HF_HUB_OFFLINE, constants.HF_HUB_CACHE = True, {str(cached.parent)!r}"
    )
    command = "wlm import-hf someone/tiny --out in.pt"
    assert "cannot fetch model.safetensors" in refusal(command, here, setup=offline)
    torch.save(weights, folder / "pytorch_model.bin")
    run(command, here, setup=offline)
    assert_same_weights(here / "in.pt", here / "expected.pt")
