"""RoBERTa's habits work on our models, and on a RoBERTa that was trained with warps."""

import shutil
from functools import partial

import pytest
import torch
from fairseq.models.roberta import RobertaHubInterface, RobertaModel
from transformers import AutoModelForMaskedLM, AutoTokenizer

import fairseq_wlm.plugin
from fairseq_wlm.models.wlm import WlmModel
from support import FINETUNE, PRETRAIN, binarized_lines, read_checkpoint, refusal, run

SHAPE = (
    "--arch roberta_base --encoder-layers 2 --encoder-embed-dim 24 --encoder-ffn-embed-dim 48 "
    "--encoder-attention-heads 2"
)
SHORT = "--batch-size 8 --max-update 2 --num-workers 0 --no-epoch-checkpoints"
TEXT, MASKED = "play some jazz", "play some <mask> now"


@pytest.fixture(scope="module")
def moved(project, tmp_path_factory):
    """A folder of checkpoints with no data beside them. The RoBERTa's data is gone."""
    folder = tmp_path_factory.mktemp("moved")
    (folder / "data").symlink_to(project / "text")
    run(f"fairseq-train data {PRETRAIN} {SHAPE} {SHORT} --lr 0.01 --save-dir .", folder)
    (folder / "data").unlink()
    (folder / "checkpoint_last.pt").rename(folder / "roberta.pt")
    shutil.copy(project / "pretrained/checkpoint_best.pt", folder / "model.pt")
    return folder


@pytest.mark.parametrize(("cls", "file"), [(WlmModel, "model.pt"), (RobertaModel, "roberta.pt")])
def test_the_interface_answers_as_fairseqs_does(project, moved, cls, file):
    ours = cls.from_pretrained(str(moved), file)
    pieces = {"sentencepiece_model": str(project / "text/sentencepiece.model")}
    stock = cls.from_pretrained(str(moved), file, bpe="sentencepiece", **pieces)
    assert type(stock) is RobertaHubInterface
    assert ours.decode(ours.encode(TEXT)) == TEXT
    for options in ({}, {"no_separator": True}):
        tokens = ours.encode(TEXT, "stop the music", **options)
        assert tokens.equal(stock.encode(TEXT, "stop the music", **options))
        assert ours.decode(tokens) == stock.decode(tokens)
    for every in (False, True):
        found, expected = (each.extract_features(tokens, every) for each in (ours, stock))
        torch.testing.assert_close(found, expected)

    # fairseq's also offers special symbols, and misnames the pieces that rank below </s>.
    with torch.no_grad():
        bias = next(each for name, each in stock.named_parameters() if name.endswith("head.bias"))
        bias[[0, 2]] -= 100
    ours.load_state_dict(stock.state_dict())
    expected = [each for each in stock.fill_mask(MASKED, 9) if "<" not in each[2]][:3]
    assert ours.fill_mask(MASKED, 3) == [(t, pytest.approx(p, rel=1e-4), w) for t, p, w in expected]


def test_logits_and_features_are_those_of_transformers(here):
    run("wlm export-hf lm.pt --out hf", here)
    theirs = AutoModelForMaskedLM.from_pretrained(here / "hf").eval()
    ours = WlmModel.from_pretrained(here / "lm.pt")
    tokens = ours.encode(TEXT)[None]
    own_ids = AutoTokenizer.from_pretrained(here / "hf")(TEXT, return_tensors="pt").input_ids
    expected = theirs(own_ids, output_hidden_states=True)
    close = partial(torch.testing.assert_close, atol=1e-4, rtol=0)
    logits, _ = ours.model(tokens)
    close(logits.sort().values, expected.logits.sort().values)  # The ids are in another order.
    close(logits[tokens > 2], ours.model(tokens, masked_tokens=tokens > 2)[0])
    close(ours.model(tokens, features_only=True)[0], expected.hidden_states[-1])
    close(ours.extract_features(tokens, return_all_hiddens=True), list(expected.hidden_states))


def test_nothing_is_ignored_in_silence(here):
    hub, labeler = (WlmModel.from_pretrained(here / name) for name in ("lm.pt", "nlu.pt"))
    tokens = hub.encode(TEXT)[None]
    assert labeler.extract_features(tokens).shape == (*tokens.shape, 128)
    with pytest.raises(TypeError, match="classification_head_name"):
        hub.model(tokens, classification_head_name="intent")
    for mistake, message in [
        (lambda: hub.model(tokens, tokens > 2, features_only=True), "Leave out masked_tokens"),
        (lambda: hub.fill_mask(TEXT), "exactly one"),
        (lambda: labeler.fill_mask(MASKED), "fills no masks"),
        (lambda: WlmModel.from_pretrained(here, "lm.pt", beam=5), "no use for beam"),
    ]:
        with pytest.raises(fairseq_wlm.WlmError, match=message):
            mistake()


def test_a_roberta_fills_masks_and_is_fine_tuned_for_intents_and_slots(here, moved):
    roberta = RobertaModel.from_pretrained(moved, "roberta.pt")
    (mask,) = run(["wlm", "fill", moved / "roberta.pt", MASKED, "--json"], here).json()["masks"]
    best = roberta.fill_mask(MASKED)[0][1]
    assert mask["candidates"][0]["probability"] == pytest.approx(best, abs=1e-4)

    # With so small a step, the encoder must still be the RoBERTa's.
    start = f"--finetune-from-model {moved}/roberta.pt --lr 1e-30 --save-dir out"
    run(f"fairseq-train labels {FINETUNE} --arch wlm {SHORT} {start}", here)
    tuned, tokens = WlmModel.from_pretrained(here / "out/checkpoint_last.pt"), roberta.encode(TEXT)
    torch.testing.assert_close(tuned.extract_features(tokens), roberta.extract_features(tokens))
    assert "intent" in run("wlm predict out/checkpoint_last.pt", here, TEXT).json()


def test_a_roberta_is_fine_tuned_by_sentence_prediction(here, moved):
    lines = binarized_lines(here / "text", "valid")[:8]
    (here / "input0").write_text("\n".join(lines) + "\n")
    (here / "label").write_text("yes\nno\n" * 4)
    for name, options in [("input0", "--srcdict text/dict.txt"), ("label", "")]:
        files = f"--trainpref {name} --validpref {name} --destdir bin/{name}"
        run(f"fairseq-preprocess --only-source {files} {options}", here)
    train = (
        "fairseq-train bin --user-dir fairseq_wlm --task sentence_prediction --num-classes 2 "
        f"--criterion sentence_prediction --optimizer adam --lr 1e-30 {SHAPE} {SHORT} "
        f"--finetune-from-model {moved}/roberta.pt --save-dir out"
    )
    assert "--max-positions 128" in refusal(train, here)
    run(f"{train} --max-positions 128", here)
    key = "encoder.sentence_encoder.embed_tokens.weight"
    paths = moved / "roberta.pt", here / "out/checkpoint_last.pt"
    before, after = (read_checkpoint(path)["model"][key] for path in paths)
    torch.testing.assert_close(after, before[:-1])
    # The result is fairseq's own, and goes through its own from_pretrained.
    stock = RobertaModel.from_pretrained(
        str(here / "out"), "checkpoint_last.pt", str(here / "bin"), bpe=None
    )
    assert stock.predict("sentence_classification_head", torch.tensor([0, 5, 2])).shape == (1, 2)
