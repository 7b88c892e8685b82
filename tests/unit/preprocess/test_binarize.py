"""The writer against `fairseq-preprocess`, and the word cache against SentencePiece."""

import io
import random

import numpy as np
import pytest
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from fairseq_wlm.formats.stored.prepared import write_vocabulary
from fairseq_wlm.preprocess import encoding
from fairseq_wlm.preprocess.binarize import SplitSize, write_split
from fairseq_wlm.text.tokenizers import SentencePieceTokenizer
from fairseq_wlm.text.vocabulary import UNK, Vocabulary
from support import run


@pytest.mark.slow
@pytest.mark.parametrize("symbols", [65_499, 65_500, 65_600])
def test_files_are_those_of_fairseq_preprocess(tmp_path, symbols):
    vocabulary = Vocabulary(["<mask>", *(f"w{number}" for number in range(symbols - 5))])
    rng = np.random.default_rng(0)
    # Empty lines, every special symbol, the last id, and more lines than are indexed at once.
    lines = [[], [0, 1, 2, 3, 4, symbols - 1], [], *rng.integers(symbols, size=(4200, 3)).tolist()]
    splits = {"train": [*lines, []], "valid": []}
    write_vocabulary(tmp_path, vocabulary)
    for split, ids in splits.items():
        text = (" ".join(vocabulary.spellings[id_] for id_ in line) + "\n" for line in ids)
        (tmp_path / split).write_text("".join(text))
        flat = [id_ for line in ids for id_ in line]
        size = SplitSize(lines=len(ids), pieces=len(flat), unknown=flat.count(UNK))
        assert write_split(tmp_path, split, ids, vocabulary) == size
    options = "--only-source --srcdict dict.txt --trainpref train --validpref valid"
    run(f"fairseq-preprocess {options} --destdir stock", tmp_path)
    for name in ("train.bin", "train.idx", "valid.bin", "valid.idx"):
        assert (tmp_path / name).read_bytes() == (tmp_path / "stock" / name).read_bytes()


@pytest.mark.parametrize(
    ("settings", "is_cached"),
    [
        ({}, True),
        ({"normalization_rule_name": "nmt_nfkc_cf"}, True),
        ({"byte_fallback": True}, True),
        ({"normalization_rule_name": "identity"}, False),
        ({"split_by_whitespace": False}, False),
        ({"add_dummy_prefix": False}, False),
        ({"treat_whitespace_as_suffix": True}, False),
        ({"model_type": "unigram"}, False),
    ],
)
def test_lines_get_the_ids_that_sentencepiece_gives_them_whole(monkeypatch, settings, is_cached):
    rng = random.Random(0)

    def lines_of(parts):
        words = ["".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(300)]
        return [" ".join(rng.choices(words, k=rng.randint(1, 8))) for _ in range(600)]

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines_of("abcdE")),
        model_writer=model,
        **{"model_type": "bpe", "vocab_size": 400, "hard_vocab_limit": False, **settings},
        minloglevel=2,
    )
    vocabulary = Vocabulary.of_tokenizer(SentencePieceTokenizer(model.getvalue()))
    assert vocabulary.tokenizer.encodes_words_independently == is_cached

    # Unknown characters, and those that normalize to nothing, to a space or to several.
    lines = lines_of([*"abcdE\u2581\u200b\u00a8\u0301\x01\ufb01\u4e2d\ufdfa", "<unk>", "ab" * 30])
    stock = SentencePieceProcessor(model_proto=model.getvalue())
    expected = [[vocabulary.tokenizer_ids[own] for own in ids] for ids in stock.encode(lines)]
    monkeypatch.setattr(encoding, "MOST_CACHED_WORDS", 100)
    encode = encoding.LineEncoder(vocabulary)
    found = [line for start in range(0, 600, 10) for line in encode(lines[start : start + 10])]
    assert [np.frombuffer(line, encode.dtype).tolist() for line in found] == expected
