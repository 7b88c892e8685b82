import json
import math
import random
import re
import shutil

import pytest
import torch

import fairseq_wlm
from fairseq_wlm.text.vocabulary import BOS, EOS
from support import binarized_text, refusal, run

TRAIN = "wlm train language_model task.data=copy optimization.max_update=12 checkpoint.save_dir=out"


@pytest.mark.parametrize("name", ["feed_forward", "rnn", "lstm", "gpt"])
def test_a_model_stands_alone_agrees_with_eval_lm_and_never_sees_its_target(here, name):
    shutil.copytree(here / "text", here / "copy")
    run(f"{TRAIN} model={name}" + " model.direct_connections=true" * (name == "feed_forward"), here)
    shutil.rmtree(here / "copy")
    stock = run(
        "fairseq-eval-lm text --user-dir fairseq_wlm --path out/checkpoint_last.pt "
        "--sample-break-mode eos --max-tokens 2048",
        here,
    )
    (here / "test.txt").write_text("\n".join(binarized_text(here / "text", "test")))
    model = fairseq_wlm.load(here / "out/checkpoint_last.pt")
    scores = model.perplexity(here / "test.txt")
    bits = float(re.search(r"Loss \(base 2\): ([\d.]+)", stock.stdout + stock.stderr)[1])
    assert scores["cross_entropy"] == pytest.approx(bits, abs=1e-3)
    assert scores["perplexity"] < 250
    assert model.score(["stop " * 1200])[0].tokens > 1200

    # The output at a position predicts the next input, so a change may show only from there on.
    tokens = torch.tensor([[EOS, 10, 11, 12, 13]])
    with torch.inference_mode():
        one, other = (model.model(each)[0][0] for each in (tokens, tokens.where(tokens != 12, 20)))
    assert [torch.equal(*rows) for rows in zip(one, other, strict=True)] == [True] * 3 + [False] * 2


def test_pseudo_likelihood_masks_each_piece_in_turn(here):
    (here / "two.txt").write_text("wake me up at noon\nstop\n")
    scores = run("wlm perplexity lm.pt two.txt --json", here).json()
    model, bits = fairseq_wlm.load(here / "lm.pt"), []
    for ids in model.vocabulary.encode_lines(["wake me up at noon", "stop"]):
        for place, id_ in enumerate(ids):
            tokens = torch.tensor(
                [[BOS, *ids[:place], model.vocabulary.mask, *ids[place + 1 :], EOS]]
            )
            logits, _ = model.model(tokens, tokens == model.vocabulary.mask)
            bits.append(-math.log2(logits.softmax(1)[0, id_].item()))
    assert scores["method"] == "pseudo-likelihood"
    assert scores["cross_entropy"] == pytest.approx(sum(bits) / len(bits), rel=1e-4)
    assert scores["bits_per_character"] == pytest.approx(sum(bits) / 24, rel=1e-4)


def test_rescoring_with_tuned_weights_finds_the_better_hypotheses(here):
    rng = random.Random(0)
    for split in ("dev", "test"):
        records = []
        for said in (here / f"corpus/labelled/{split}/seq.in").read_text().splitlines():
            words = said.split()
            listed = [said, " ".join(words[::-1]), " ".join(words[:-1]), f"{said} zzz"]
            listed = rng.sample(listed, rng.randint(3, 4))
            records.append(
                {"input": listed, "output": said, "am_score": [0, -0.1, -0.2, -0.3][: len(listed)]}
            )
        (here / f"{split}.json").write_text(json.dumps(records))
    run("wlm ngram corpus/labelled/train --order 3 --out model.arpa", here)
    command = "wlm rescore model.arpa test.json --tune dev.json"
    report = run(f"{command} --json", here).json()
    assert 0 < report["wer_at_best"] <= report["wer_after"] < report["wer_before"] / 3
    (here / "chosen.txt").write_text(run(command, here).stdout)
    aligned = run("wlm align corpus/labelled/test chosen.txt --json", here).json()
    assert aligned["wer"] == pytest.approx(report["wer_after"])
    unchanged = run("wlm rescore lm.pt dev.json --model-weight 0 --json", here).json()
    assert unchanged["wer_after"] == unchanged["wer_before"]
    scores = run("wlm perplexity model.arpa test.json --json", here).json()
    assert scores == run("wlm perplexity model.arpa corpus/labelled/test --json", here).json()


def test_lists_that_also_tune_the_weights_are_read_once(here):
    (here / "lists.json").write_text('[{"hypotheses": ["play", "stop"], "reference": "play"}]')
    assert run("wlm rescore lm.pt lists.json --tune lists.json", here).stderr.count("Reading") == 1


def test_options_that_fairseq_would_run_as_code_are_refused(here):
    checkpoint = torch.load(here / "lm.pt")
    checkpoint["cfg"]["model"]["adaptive_softmax_cutoff"] = "__import__('os').mkdir('proof')"
    torch.save(checkpoint, here / "odd.pt")
    assert "unsafe" in refusal("wlm perplexity odd.pt corpus/text.txt", here)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("perplexity nlu.pt corpus/text.txt", "no language model"),
        ("rescore lm.pt short.json", "record 1 lacks a score"),
        ("rescore lm.pt bare.json --tune bare.json", "no references"),
        ("rescore lm.pt bare.json --tune scored.json", "only one of"),
        ("ngram bare.json --out model.arpa", "without references"),
    ],
)
def test_bad_input_gets_one_message(here, command, message):
    (here / "short.json").write_text('[{"hypotheses": ["a", "b"], "scores": [1]}]')
    (here / "scored.json").write_text('[{"hypotheses": ["a"], "scores": [1], "reference": "a"}]')
    (here / "bare.json").write_text('[{"hypotheses": ["a", "b"]}]')
    assert message in refusal(f"wlm {command}", here)
