"""The simulated speaker, from stock `fairseq-train` to the answers of an export."""

import pytest

import fairseq_wlm
from support import ROOT, run

pytestmark = pytest.mark.slow

CAFE = ROOT / "examples/cafe"
SAID = {
    "i want a large latte": ("act", ["large", "latte"]),
    "i want a large latte no wait a mocha": ("act", ["large", "mocha"]),
    "do not make me a latte": ("reject", []),
}


@pytest.fixture(scope="module")
def trained(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("speaker")
    run(
        f"wlm prepare-labels {CAFE}/nlu.yml --values {CAFE}/values.yml --normalize "
        f"--tokenizer {tiny_bert} --out data",
        folder,
    )
    run(
        "fairseq-train data --user-dir fairseq_wlm --task sentence_labeling --arch wlm "
        f"--criterion sentence_labeling --finetune-from-model {tiny_bert} --speaker-share 0.8 "
        "--optimizer adam --lr 1e-3 --batch-size 32 --max-update 900 --validate-interval 1000 "
        "--save-interval 1000 --num-workers 0 --save-dir run",
        folder,
    )
    run("wlm export-onnx run/checkpoint_last.pt --out export", folder)
    return folder


@pytest.mark.parametrize("stored", ["run/checkpoint_last.pt", "export"])
def test_a_checkpoint_and_its_export_answer_as_the_speaker_meant(trained, stored):
    answers = fairseq_wlm.load(trained / stored).predict(list(SAID))
    found = [
        (each["decision"], [slot["resolved"] for e in each["requests"] for slot in e["slots"]])
        for each in answers
    ]
    assert found == list(SAID.values())
