"""The route from SentencePiece's own training and `fairseq-preprocess` to a deployed labeler."""

import pytest
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

import fairseq_wlm
from fairseq_wlm.workflows.demo.corpus import write_corpus
from support import (
    FINETUNE,
    PRETRAIN,
    assert_same_answers,
    binarized_lines,
    refusal,
    run,
    write_files,
)

LABELS = "wlm prepare-labels corpus/labelled"

pytestmark = pytest.mark.slow


def train_pieces(folder, name, lines, size):
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_prefix=folder / name,
        model_type="bpe",
        vocab_size=size,
        character_coverage=1,
        minloglevel=2,
    )


def preprocess(folder, lines, out, options=""):
    """Binarize the lines as a user of stock fairseq would."""
    pieces = SentencePieceProcessor(str(folder / "spm.model"))
    cut = "".join(" ".join(line) + "\n" for line in pieces.encode(lines, out_type=str))
    (folder / f"{out}.txt").write_text(cut)
    splits = f"--trainpref {out}.txt --validpref {out}.txt"
    run(f"fairseq-preprocess --only-source {splits} --destdir {out} {options}", folder)


def assert_same_train_split(ours, theirs):
    for name in ("train.bin", "train.idx"):
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    write_corpus(folder / "corpus", text_lines=600)
    lines = (folder / "corpus" / "text.txt").read_text().splitlines()
    train_pieces(folder, "spm", lines, size=200)
    train_pieces(folder, "larger", lines, size=400)
    train_pieces(folder, "foreign", [line[::-1] for line in lines], size=200)
    preprocess(folder, lines, "data-bin")
    return folder


def test_a_stock_checkpoint_is_fine_tuned_and_then_reads_raw_text(stock):
    short = "--arch wlm_tiny --lr 5e-4 --max-tokens 512 --num-workers 0 --max-valid-steps 1"
    run(f"fairseq-train data-bin {PRETRAIN} {short} --max-update 2 --save-dir lm", stock)
    start = "lm/checkpoint_last.pt"
    assert "Add --spm MODEL" in refusal(f"{LABELS} --tokenizer {start} --out labels", stock)
    run(f"{LABELS} --tokenizer {start} --spm spm.model --out labels", stock)

    said = (stock / "corpus/labelled/train/seq.in").read_text().splitlines()
    preprocess(stock, said, "stock-labels", "--srcdict data-bin/dict.txt")
    assert_same_train_split(stock / "labels", stock / "stock-labels")

    tuning = f"--finetune-from-model {start} --max-update 5 --save-dir nlu --no-epoch-checkpoints"
    run(f"fairseq-train labels {FINETUNE} {short} {tuning} --validate-interval 99", stock)
    run("wlm export-onnx nlu/checkpoint_last.pt --out export", stock)
    models, texts = ("nlu/checkpoint_last.pt", "export"), said[:20]
    for model in models:
        vocabulary = fairseq_wlm.load(stock / model).vocabulary
        cut = [
            " ".join(vocabulary.symbols[n] for n in ids) for ids in vocabulary.encode_lines(texts)
        ]
        assert cut == binarized_lines(stock / "stock-labels", "train")[:20]
    answers = [
        run(f"wlm predict {model}", stock, "\n".join(texts)).json_lines() for model in models
    ]
    assert len(answers[0]) == len(texts)
    assert_same_answers(*answers)


def test_text_and_pairs_keep_the_ids_of_the_dictionary(stock):
    given = "--tokenizer data-bin --spm spm.model"
    lines = [f"play {'some ' * count}jazz <s> </s> <pad> <unk> <mask>" for count in range(100, 120)]
    write_files(stock, in_txt="\n\n".join(lines), pairs_tsv="noisy\tcorrect\nplait\tplay jazz\n")
    run(f"wlm prepare-text in.txt {given} --out text", stock)
    kept = sorted(line.count("some") for line in binarized_lines(stock / "text", "train"))
    training = [lines[count - 100] for count in kept]
    preprocess(stock, training, "stock-text", "--srcdict data-bin/dict.txt")
    assert_same_train_split(stock / "text", stock / "stock-text")

    run(f"wlm prepare-pairs --train pairs.tsv --valid pairs.tsv {given} --out pairs", stock)
    preprocess(stock, ["play jazz"], "stock-pairs", "--srcdict data-bin/dict.txt")
    assert_same_train_split(stock / "pairs", stock / "stock-pairs")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{LABELS} --tokenizer data-bin", "Add --spm MODEL"),
        ("wlm prepare-text corpus/text.txt --tokenizer data-bin", "Add --spm MODEL"),
        ("wlm prepare-text corpus/text.txt --spm spm.model", "as --tokenizer"),
        (f"{LABELS} --tokenizer spm.model", "Give it as --spm"),
        (f"{LABELS} --tokenizer data-bin --spm foreign.model", "cannot produce"),
        (f"{LABELS} --tokenizer data-bin --spm larger.model", "pieces that the dictionary lacks"),
        (f"{LABELS} --tokenizer data-bin --spm spm.vocab", "not a SentencePiece model"),
        (f"{LABELS} --tokenizer data-bin --spm missing", "cannot read missing"),
    ],
)
def test_a_missing_or_wrong_model_is_refused(stock, command, message):
    assert message in refusal(f"{command} --out refused", stock)
    assert not list(stock.glob("*refused*"))


def test_a_dictionary_of_words_may_miss_some_but_not_most(tmp_path):
    write_files(tmp_path / "words", dict_txt="to 1\nfrom 1\n", train_idx="")
    for name, known in (("some", "to from"), ("most", "")):
        (tmp_path / name).write_text("".join(f"{known} town{n}\n" for n in range(9)))
    result = run("wlm prepare-text some --tokenizer words --out out", tmp_path)
    assert "33% of the pieces in train are <unk>" in result.stderr
    assert "does not fit" in refusal("wlm prepare-text most --tokenizer words --out no", tmp_path)


def test_text_in_a_script_that_the_tokenizer_lacks_is_refused(stock):
    (stock / "thai.txt").write_text("".join("\u0e01" * n + "\n" for n in range(1, 9)))
    command = "wlm prepare-text thai.txt --tokenizer data-bin --spm spm.model --out refused"
    assert "this language" in refusal(command, stock)
