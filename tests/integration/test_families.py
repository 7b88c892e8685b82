"""Each family of encoders against transformers, on a small model with random weights."""

import os

import onnxruntime
import pytest
import torch
from tokenizers import BertWordPieceTokenizer, SentencePieceUnigramTokenizer, Tokenizer
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForPreTraining,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    BertTokenizer,
    XLMRobertaTokenizer,
)

import fairseq_wlm
from fairseq_wlm.text.vocabulary import PAD
from fairseq_wlm.workflows.fit.defaults import ENGLISH, MULTILINGUAL
from hugging_face import largest_logit_difference, load_strictly, our_tokens, varied_sentences
from support import read_checkpoint, refusal, run

SHAPE = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 2}
SETTINGS = {
    "bert": {"intermediate_size": 40},
    "distilbert": {"hidden_dim": 40},
    "xlm-roberta": {"intermediate_size": 40, "max_position_embeddings": 514},
    "electra": {"intermediate_size": 40, "embedding_size": 16},
}
FINETUNE = (
    "wlm train finetune task.data=data checkpoint.finetune_from_model=in.pt "
    "checkpoint.save_dir=tuned optimization.max_update=3 optimization.lr=1e-3"
)
SENTENCES = ["play some jazz in the kitchen", "stop", "wake me up at noon"]


@pytest.fixture(scope="module")
def tokenizers(project):
    text = [str(project / "corpus" / "text.txt")]
    word_pieces, unigram = BertWordPieceTokenizer(), SentencePieceUnigramTokenizer()
    word_pieces.train(text, 400, show_progress=False)
    symbols = ["<s>", "<pad>", "</s>", "<unk>"]
    unigram.train(text, 300, False, symbols, unk_token="<unk>")
    pieces = [(piece, -1.0) for piece in sorted(unigram.get_vocab(), key=unigram.token_to_id)]
    by_family = dict.fromkeys(SETTINGS, BertTokenizer(vocab=word_pieces.get_vocab()))
    return by_family | {"xlm-roberta": XLMRobertaTokenizer(vocab=[*pieces, ("<mask>", 0.0)])}


def save_model(folder, tokenizers, family, auto_class=AutoModelForMaskedLM, **settings):
    settings = {"vocab_size": len(tokenizers[family]), **SHAPE, **SETTINGS[family], **settings}
    model = auto_class.from_config(AutoConfig.for_model(family, **settings))
    torch.manual_seed(1)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(folder)
    tokenizers[family].save_pretrained(folder)
    return model.eval()


@torch.no_grad()
def largest_state_difference(checkpoint, source):
    ours, sentences = fairseq_wlm.load(checkpoint), varied_sentences(40)
    tokens = our_tokens(ours.vocabulary, sentences)
    inputs = AutoTokenizer.from_pretrained(source)(sentences, padding=True, return_tensors="pt")
    expected = AutoModel.from_pretrained(source).eval()(**inputs).last_hidden_state
    return (ours.model.encoder.every_state(tokens) - expected)[tokens != PAD].abs().max().item()


@pytest.mark.parametrize("family", SETTINGS)
def test_a_family_goes_in_trains_and_goes_out(here, tokenizers, family):
    original = save_model(here / "theirs", tokenizers, family)
    run("wlm import-hf theirs --out in.pt", here)
    assert largest_logit_difference(here / "in.pt", original, here / "theirs") < 1e-4

    run("wlm prepare-labels corpus/labelled --tokenizer in.pt --out data", here)
    run(
        "wlm train pretrain task.data=data warp=wlm checkpoint.finetune_from_model=in.pt "
        "checkpoint.save_dir=warped optimization.max_update=3 lr_scheduler.warmup_updates=1 "
        "dataset.max_tokens=1024",
        here,
    )
    warped = here / "warped/checkpoint_last.pt"
    assert largest_logit_difference(warped, original, here / "theirs") > 1e-3
    run(f"wlm export-hf {warped} --out lm", here)
    exported = load_strictly(AutoModelForMaskedLM, here / "lm")
    assert exported.config.model_type == family
    assert largest_logit_difference(warped, exported, here / "lm") < 1e-4

    run(FINETUNE, here)
    run("wlm export-hf tuned/checkpoint_last.pt --out nlu", here)
    answers = fairseq_wlm.load(here / "tuned/checkpoint_last.pt").predict(SENTENCES)
    inputs = AutoTokenizer.from_pretrained(here / "nlu/intent")(
        SENTENCES, padding=True, return_tensors="pt"
    )
    intents = load_strictly(AutoModelForSequenceClassification, here / "nlu/intent")(**inputs)
    expected = intents.logits.softmax(-1).max(-1).values.tolist()
    assert [each["confidence"] for each in answers] == pytest.approx(expected, abs=1e-5)
    load_strictly(AutoModelForTokenClassification, here / "nlu/slots")


@pytest.mark.parametrize(
    ("family", "auto_class"),
    [("bert", AutoModel), ("xlm-roberta", AutoModel), ("electra", AutoModelForPreTraining)],
)
def test_an_encoder_needs_no_masked_word_head(here, tokenizers, family, auto_class):
    save_model(here / "theirs", tokenizers, family, auto_class)
    assert "no masked-word head" in run("wlm import-hf theirs --out in.pt", here).stderr
    assert largest_state_difference(here / "in.pt", here / "theirs") < 1e-4


@pytest.mark.skipif(not os.environ.get("WLM_LARGE_MODELS"), reason="set WLM_LARGE_MODELS=1")
@pytest.mark.parametrize("name", [ENGLISH.encoder, MULTILINGUAL.encoder])
def test_the_default_encoders_give_transformers_states(here, name):
    run(f"wlm import-hf {name} --out in.pt", here)
    difference = largest_state_difference(here / "in.pt", name)
    print(f"{name}: states differ by {difference:.1e}")
    assert difference < 1e-4


def test_a_huge_table_of_embeddings_is_kept_whole_and_not_trained(here, tokenizers):
    save_model(here / "theirs", tokenizers, "bert", vocab_size=250_000)
    run("wlm import-hf theirs --out in.pt", here)
    run("wlm prepare-labels corpus/labelled --tokenizer in.pt --out data", here)
    run(FINETUNE, here)
    run(FINETUNE.replace("max_update=3", "max_update=4"), here)
    before, after = (read_checkpoint(here / p) for p in ("in.pt", "tuned/checkpoint_last.pt"))
    assert torch.equal(*(each["model"]["encoder.tokens.weight"] for each in (before, after)))
    moments = after["last_optimizer_state"]["state"].values()
    assert 0 < sum(each["exp_avg"].numel() for each in moments) < 250_000


def test_mean_pooling_goes_to_onnx_and_not_to_stock_classes(here, tokenizers):
    save_model(here / "theirs", tokenizers, "electra")
    run("wlm import-hf theirs --out in.pt", here)
    run("wlm prepare-labels corpus/labelled --tokenizer in.pt --out data", here)
    run(f"{FINETUNE} model.pooling=mean optimizer.head_lr_scale=5", here)
    trained = "tuned/checkpoint_last.pt"
    assert "intents are not carried" in run(f"wlm export-hf {trained} --out nlu", here).stderr
    run(f"wlm export-onnx {trained} --out graph", here)
    tokenizer = Tokenizer.from_file(str(here / "graph/tokenizer.json"))
    tokenizer.enable_padding()
    encoded = tokenizer.encode_batch(SENTENCES)
    inputs = {
        "input_ids": [each.ids for each in encoded],
        "attention_mask": [each.attention_mask for each in encoded],
    }
    logits, _ = onnxruntime.InferenceSession(here / "graph/model.onnx").run(None, inputs)
    expected = torch.tensor(logits).softmax(-1).max(-1).values.tolist()
    answers = fairseq_wlm.load(here / trained).predict(SENTENCES)
    assert [each["confidence"] for each in answers] == pytest.approx(expected, abs=1e-5)
    assert "Give first or mean" in refusal(f"{FINETUNE}2 model.pooling=max", here)
