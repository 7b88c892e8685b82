import pytest
import sentencepiece
import torch
from fairseq.checkpoint_utils import load_model_ensemble_and_task
from fairseq.data import Dictionary
from fairseq.data.data_utils import load_indexed_dataset
from fairseq.data.encoders.gpt2_bpe_utils import get_encoder
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    pipeline,
)

import fairseq_wlm
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.text.vocabulary import PAD, UNK
from fairseq_wlm.text.words import CHARACTER
from hugging_face import load_strictly, our_tokens, varied_sentences
from support import PRETRAIN, refusal, run

ROBERTA = (
    "--arch roberta --encoder-layers 2 --encoder-embed-dim 24 --encoder-ffn-embed-dim 48 "
    "--lr 1e-2 --max-tokens 1024 --max-update 5 --save-dir stock --tokens-per-sample 256"
)
STOCK = f"fairseq-train data-bin --task masked_lm --criterion masked_lm --optimizer adam {ROBERTA}"


def make_data_bin(here, kind, byte_pieces):
    """As a user of stock fairseq would. Return their encoder, and our option for it."""
    lines = (here / "corpus" / "text.txt").read_text().splitlines()[:300] + varied_sentences(20)
    if kind == "gpt2":
        encode = get_encoder(byte_pieces / "encoder.json", byte_pieces / "vocab.bpe").encode
        option = f"--gpt2-bpe {byte_pieces}"
    else:
        settings = {"vocab_size": 280, "character_coverage": 1, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines), model_prefix=here / "spm", model_type=kind, **settings
        )
        pieces = sentencepiece.SentencePieceProcessor(str(here / "spm.model"))
        encode, option = pieces.encode_as_pieces, "--spm spm.model"

    def cut(line):
        return " ".join(map(str, encode(line)))

    (here / "cut").write_text("".join(f"{cut(line)}\n" for line in lines))
    run("fairseq-preprocess --only-source --trainpref cut --validpref cut --destdir data-bin", here)
    return cut, f"--dict data-bin/dict.txt {option}"


@torch.no_grad()
def assert_same_logits_as_fairseq(here, cut):
    (stock,), _, task = load_model_ensemble_and_task(
        [str(here / "stock" / "checkpoint_last.pt")], {"data": str(here / "data-bin")}
    )
    ours, sentences = fairseq_wlm.load(here / "in.pt"), varied_sentences()
    tokens = our_tokens(ours.vocabulary, sentences)
    for row, sentence in zip(tokens, sentences, strict=True):
        expected = task.source_dictionary.encode_line(
            f"<s> {cut(sentence)}", add_if_not_exist=False
        )
        assert row[row != PAD].tolist() == expected.tolist()
    expected, _ = stock.eval()(tokens, masked_tokens=tokens != PAD)
    logits, _ = ours.model(tokens, tokens != PAD)
    torch.testing.assert_close(logits[:, : expected.shape[1]], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["bpe", "unigram", "gpt2"])
def test_a_stock_model_imports_goes_on_with_warps_and_exports(here, byte_pieces, kind):
    cut, options = make_data_bin(here, kind, byte_pieces)
    run(STOCK + (" --untie-weights-roberta" if kind == "unigram" else ""), here)
    run(f"wlm import-fairseq stock/checkpoint_last.pt {options} --out in.pt", here)
    assert_same_logits_as_fairseq(here, cut)

    untouched = {file: file.read_bytes() for file in (here / "data-bin").iterdir()}
    short = "optimization.max_update=3 checkpoint.finetune_from_model"
    run(f"wlm train pretrain task.data=data-bin checkpoint.save_dir=warped {short}=in.pt", here)
    assert untouched == {file: file.read_bytes() for file in (here / "data-bin").iterdir()}

    warped = "warped/checkpoint_last.pt"
    exported = run(f"wlm export-hf {warped} --out lm", here)
    assert ("unigram" in exported.stderr) == (kind == "unigram")
    ours, fill = fairseq_wlm.load(here / warped), pipeline("fill-mask", here / "lm")
    sentences = [each for each in varied_sentences() if kind != "unigram" or "00" not in each]
    tokens = our_tokens(ours.vocabulary, sentences)
    inputs = fill.tokenizer(sentences, padding=True, return_tensors="pt")
    ids = inputs["input_ids"]
    assert torch.equal(ids.masked_fill(ids >= len(ours.vocabulary), UNK), tokens)
    logits, _ = ours.model(tokens, tokens != PAD)
    theirs = load_strictly(AutoModelForMaskedLM, here / "lm")(**inputs).logits[tokens != PAD]
    torch.testing.assert_close(theirs[:, : logits.shape[1]], logits, atol=1e-4, rtol=0)
    assert theirs.softmax(dim=1)[:, logits.shape[1] :].sum() == 0
    assert len(fill("play some <mask> please")) == 5

    run(f"wlm prepare-labels corpus/labelled --tokenizer {warped} --out data", here)
    run(f"wlm train finetune task.data=data checkpoint.save_dir=tuned {short}={warped}", here)
    run("wlm export-hf tuned/checkpoint_last.pt --out nlu", here)
    classifier = load_strictly(AutoModelForSequenceClassification, here / "nlu" / "intent")
    sentences = [each for each in sentences if kind != "gpt2" or not CHARACTER.search(each)]
    predictions = fairseq_wlm.load(here / "tuned" / "checkpoint_last.pt").predict(sentences)
    tokenizer = AutoTokenizer.from_pretrained(here / "nlu" / "intent")
    inputs = tokenizer(sentences, padding=True, return_tensors="pt")
    confidences = classifier(**inputs).logits.softmax(dim=1).amax(dim=1).tolist()
    assert confidences == pytest.approx([each["confidence"] for each in predictions], abs=1e-5)


def test_a_roberta_that_warped_lm_trained_imports_too(here, byte_pieces):
    cut, options = make_data_bin(here, "bpe", byte_pieces)
    run(f"fairseq-train data-bin {PRETRAIN} {ROBERTA}", here)
    run(f"wlm import-fairseq stock/checkpoint_last.pt {options} --out in.pt", here)
    assert_same_logits_as_fairseq(here, cut)
    assert fairseq_wlm.load(here / "in.pt").rates.insert_share == 0.1


def test_a_dictionary_that_repeats_symbols_keeps_the_ids_that_training_used(here, byte_pieces):
    cut, options = make_data_bin(here, "bpe", byte_pieces)
    listed = (here / "data-bin/dict.txt").read_text()
    repeats = ["<unk>", "<s>", "</s>", "<pad>", listed.split()[0]]
    listed += "".join(f"{symbol} 1 #fairseq:overwrite\n" for symbol in repeats)
    (here / "data-bin/dict.txt").write_text(listed)
    run(STOCK, here)
    run(f"wlm import-fairseq stock/checkpoint_last.pt {options} --out in.pt", here)
    run("wlm export-hf in.pt --out lm", here)
    run("wlm prepare-labels corpus/labelled --tokenizer in.pt --out data", here)

    theirs = Dictionary.load(str(here / "data-bin/dict.txt"))
    tokenizer = AutoTokenizer.from_pretrained(here / "lm")
    assert (tokenizer.pad_token_id, tokenizer.unk_token_id) == (theirs.pad(), theirs.unk())
    binarized = load_indexed_dataset(str(here / "data/train"), theirs)
    for row, line in enumerate((here / "corpus/labelled/train/seq.in").read_text().splitlines()):
        expected = theirs.encode_line(cut(line), add_if_not_exist=False).tolist()
        assert binarized[row].tolist() == expected
        ids = [id_ if id_ <= len(theirs) else UNK for id_ in tokenizer(line).input_ids]
        assert ids == [theirs.bos(), *expected]
    ours = fairseq_wlm.load(here / "in.pt").vocabulary
    assert ours.fingerprint == PreparedFolder(here / "data").vocabulary.fingerprint
    assert not {*map(theirs.index, repeats[:4])} & {*ours.ordinary_ids}


def test_what_does_not_fit_is_refused(here, byte_pieces):
    _, options = make_data_bin(here, "bpe", byte_pieces)
    run(f"{STOCK} --encoder-normalize-before", here)
    command = "wlm import-fairseq stock/checkpoint_last.pt --out in.pt"
    for arguments, message in {
        options: "encoder_normalize_before True",
        "--dict text/dict.txt --spm text/sentencepiece.model": "that it was trained with",
        f"--dict data-bin/dict.txt --gpt2-bpe {byte_pieces}": "cannot produce",
        "--dict data-bin/dict.txt --spm cut": "not a SentencePiece model",
        f"{options} --out data-bin/dict.txt --overwrite": "is also the input",
        "--dict data-bin/dict.txt": "either --spm or --gpt2-bpe",
    }.items():
        assert message in refusal(f"{command} {arguments}", here)
    assert "architecture 'wlm_tiny'" in refusal(
        f"wlm import-fairseq lm.pt {options} --out in.pt", here
    )
    assert "import-fairseq" in refusal("wlm fill stock/checkpoint_last.pt text", here)
    assert not (here / "in.pt").exists()
