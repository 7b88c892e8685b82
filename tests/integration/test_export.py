import json
import shutil
import subprocess
import sys
from itertools import chain

import numpy as np
import pytest
import torch
from onnxruntime import InferenceSession
from tokenizers import Tokenizer
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    pipeline,
)

import fairseq_wlm
from fairseq_wlm.data.labelled_dataset import first_pieces, pad_rows
from fairseq_wlm.inference.filling import cut_around_masks
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD
from fairseq_wlm.text.words import STANDS_ALONE
from hugging_face import (
    DEPLOYED,
    largest_logit_difference,
    load_strictly,
    python_in,
    varied_sentences,
)
from support import PRETRAIN, assert_same_answers, refusal, run


@pytest.fixture(params=["from scratch", "bert with a crf"])
def finetuned(request, here):
    if request.param == "from scratch":
        return here / "nlu.pt"
    bert = request.getfixturevalue("tiny_bert")
    run(f"wlm prepare-labels corpus/labelled --tokenizer {bert} --out data", here)
    run(
        f"wlm train finetune task.data=data checkpoint.finetune_from_model={bert} model.crf=true "
        "optimization.max_epoch=2 checkpoint.save_dir=tuned",
        here,
    )
    # Strong transitions, so that decoding without them would show.
    contents = torch.load(here / "tuned" / "checkpoint_last.pt")
    contents["model"]["crf.transitions"] *= 50
    torch.save(contents, here / "crf.pt")
    return here / "crf.pt"


@torch.no_grad()
def our_logits(labeler, sentences):
    """Intent logits; the tag logits of all the words; and where those words start."""
    pieces = [labeler.vocabulary.encode_words(sentence.split()) for sentence in sentences]
    positions = pad_rows([first_pieces(list(map(len, words))) for words in pieces], 0)
    tokens = pad_rows([[BOS, *chain(*words), EOS] for words in pieces], PAD)
    intents, tags = labeler.model(tokens, positions)
    rows, words = positions.nonzero(as_tuple=True)
    return intents, tags[rows, words], (rows, positions[rows, words])


@pytest.mark.parametrize("options", ["", "--cased"])
def test_a_model_from_scratch_exports_with_the_same_pieces_and_logits(here, options):
    text = (here / "corpus" / "text.txt").read_text() + "\n".join(varied_sentences(12))
    (here / "in.txt").write_text(text)
    run(f"wlm prepare-text in.txt --vocab-size 500 --out data {options}", here)
    shape = "--untie-output --encoder-ffn-embed-dim 100" if options else ""
    run(
        f"fairseq-train data {PRETRAIN} --arch wlm_tiny {shape} --max-tokens 512 --max-update 3",
        here,
    )
    checkpoint = here / "checkpoints" / "checkpoint_last.pt"
    assert run(f"wlm export-hf {checkpoint} --out out", here).stderr == ""

    model = load_strictly(AutoModelForMaskedLM, here / "out")
    assert largest_logit_difference(checkpoint, model, here / "out") < 1e-4
    (best,) = pipeline("fill-mask", here / "out", top_k=1)("play some <mask> please")
    (mask,) = fairseq_wlm.load(checkpoint).fill("play some <mask> please", top=500)["masks"]
    assert best["score"] >= mask["candidates"][0]["probability"] - 1e-6
    tokenizer, vocabulary = (
        AutoTokenizer.from_pretrained(here / "out"),
        fairseq_wlm.load(checkpoint).vocabulary,
    )
    for text in ("play <mask>.", "<mask>, play (<mask>) un<mask>ly <mask> <mask>", " play  it "):
        ours = [id_ for part in cut_around_masks(text, vocabulary) for id_ in part.ids]
        assert tokenizer(text)["input_ids"][1:-1] == ours
    assert "pipeline_tag: fill-mask" in (here / "out" / "README.md").read_text()


def test_a_finetuned_model_exports_as_stock_classifiers(here, finetuned):
    labeler, sentences = fairseq_wlm.load(finetuned), varied_sentences()
    result = run(f"wlm export-hf {finetuned} --out out", here)
    for told in (result.stderr, (here / "out" / "slots" / "README.md").read_text()):
        assert ("CRF is not carried" in told) == (labeler.model.crf is not None)

    intents, tags, starts = our_logits(labeler, sentences)
    classifier = load_strictly(AutoModelForSequenceClassification, here / "out" / "intent")
    tagger = load_strictly(AutoModelForTokenClassification, here / "out" / "slots")
    tokenizer = AutoTokenizer.from_pretrained(here / "out" / "slots")
    inputs = tokenizer(sentences, padding=True, return_tensors="pt")
    torch.testing.assert_close(classifier(**inputs).logits, intents, atol=1e-4, rtol=0)
    torch.testing.assert_close(tagger(**inputs).logits[starts], tags, atol=1e-4, rtol=0)
    assert tuple(tagger.config.id2label.values()) == labeler.labels.tags

    text = "play some jazz in the kitchen"
    assert (
        pipeline("text-classification", here / "out" / "intent")(text)[0]["label"] == "play_music"
    )
    assert pipeline("token-classification", here / "out" / "slots")(text)[0]["entity"] == "B-genre"

    card, example = (here / "out" / "slots" / "README.md").read_text(), {}
    exec(python_in(card).replace("THIS_FOLDER", str(here / "out" / "slots")), example)
    by_word = [tag for sentence in sentences for tag in example["tag"](sentence)]
    assert by_word == [labeler.labels.tags[best] for best in tags.argmax(dim=1)]


def test_onnx_gives_the_same_logits_and_a_program_for_the_bare_graph_the_same_slots(
    here, finetuned
):
    labeler, folder = fairseq_wlm.load(finetuned), here / "my-model"
    assert run(f"wlm export-onnx {finetuned} --out my-model", here).stderr == ""

    assert b"encoder.py" not in (folder / "model.onnx").read_bytes()

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding(pad_id=json.loads((folder / "labels.json").read_text())["pad_id"])
    session = InferenceSession(folder / "model.onnx")
    for sentences in (varied_sentences(), ["noon"], ["play " * 510]):
        encoded = tokenizer.encode_batch(sentences)
        inputs = {
            "input_ids": np.array([each.ids for each in encoded]),
            "attention_mask": np.array([each.attention_mask for each in encoded]),
        }
        intent_logits, slot_logits = map(torch.from_numpy, session.run(None, inputs))
        intents, tags, starts = our_logits(labeler, sentences)
        torch.testing.assert_close(intent_logits, intents, atol=1e-4, rtol=0)
        torch.testing.assert_close(slot_logits[starts], tags, atol=1e-4, rtol=0)

    lines = (here / "corpus/labelled/test/seq.in").read_text().splitlines()
    lines += ["", "play \u200b [MASK] <mask>", *varied_sentences(20)]
    lines = [line for line in lines if not STANDS_ALONE.search(line)]
    deployed = subprocess.check_output(
        [sys.executable, "-c", DEPLOYED], input="\n".join(lines), cwd=here, text=True
    )
    assert json.loads(deployed.splitlines()[-1]) == [
        {
            "intent": each["intent"],
            "tags": each["tags"],
            "slots": [{"name": slot["name"], "value": slot["value"]} for slot in each["slots"]],
        }
        for each in labeler.predict(lines)
    ]
    heard = [*lines, *varied_sentences(20), lines[:5], "play some jazz " * 300]
    assert_same_answers(fairseq_wlm.load(folder).predict(heard), labeler.predict(heard))


@pytest.mark.parametrize("absent", ["label", "seq.out"])
def test_a_model_with_one_kind_of_label_exports(here, absent):
    shutil.copytree(here / "corpus/labelled", here / "one", ignore=shutil.ignore_patterns(absent))
    run("wlm prepare-labels one --tokenizer text --out data", here)
    run("wlm train finetune task.data=data optimization.max_epoch=1 checkpoint.save_dir=out", here)
    run("wlm export-onnx out/checkpoint_best.pt --out my-model", here)
    deployed = subprocess.check_output([sys.executable, "-c", DEPLOYED], input=b"play it", cwd=here)
    (found,) = json.loads(deployed.splitlines()[-1])
    expected = fairseq_wlm.load(here / "out/checkpoint_best.pt").predict("play it")
    assert (found["intent"], found["tags"]) == (expected["intent"], expected["tags"])
    assert_same_answers(fairseq_wlm.load(here / "my-model").predict("play it"), expected)


@pytest.mark.parametrize("axis", [0, 1], ids=["batch", "length"])
def test_a_graph_with_a_fixed_axis_is_refused(here, axis):
    fix_the_axis = f"""
import torch
export = torch.onnx.export
def export_fixed(*arguments, dynamic_shapes, **options):
    shapes = tuple({{**free, {axis}: torch.export.Dim.STATIC}} for free in dynamic_shapes)
    return export(*arguments, dynamic_shapes=shapes, **options)
torch.onnx.export = export_fixed
"""
    message = refusal("wlm export-onnx nlu.pt --out out", here, setup=fix_the_axis)
    assert "a fixed batch size or length" in message
    assert not (here / "out").exists()


def test_exports_are_replaced_only_on_request(here):
    run("wlm export-hf nlu.pt --out out", here)
    assert "--overwrite" in refusal("wlm export-hf lm.pt --out out", here)
    run("wlm export-hf lm.pt --out out --overwrite", here)
    assert not (here / "out" / "intent").exists()
    assert "is a language model" in refusal("wlm export-onnx lm.pt --out onnx", here)
