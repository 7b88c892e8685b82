"""transformers as an oracle for imported and exported models."""

import random
import re

import torch
from transformers import AutoTokenizer

import fairseq_wlm
from fairseq_wlm.data.labelled_dataset import pad_rows
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD
from support import ROOT

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")  # Of white space, in dict.txt.

_WORDS = """play some jazz in the kitchen wake me up at noon book a train to New York tomorrow
unbelievably Tokyo's don't e-mail U.S.A. iPhone café naïve Zürich São Ångström İstanbul straße
e\u0301cole nin\u0303o ﬁne ２０ ½ 7:00 1,000,000 3.14 $25 50% 2024-06-01 000 (really?) "yes!" wait…
— ;-) #1 a@b.c 北京 我想听音乐 明天天气怎么样？ 订一张去上海的票。 中文and英文 😀 Привет""".split()  # noqa: SIM905


def python_in(markdown):
    return re.search(r"```python\n(.*?)```", markdown, re.S)[1]


# Runs a program for the bare graph, with torch and fairseq out of reach, on each input line.
DEPLOYED = f"""
import sys
sys.modules.update(torch=None, fairseq=None, fairseq_wlm=None, transformers=None)
{(ROOT / "tests/fixtures/bare_graph.py").read_text()}
print(json.dumps([understand(line) for line in sys.stdin]))
"""


def varied_sentences(count=200):
    rng = random.Random(0)
    return [" ".join(rng.choices(_WORDS, k=rng.randint(1, 14))) for _ in range(count)]


def load_strictly(auto_class, source, unused=()):
    model, report = auto_class.from_pretrained(source, output_loading_info=True)
    assert not report["missing_keys"]
    assert not [key for key in report["unexpected_keys"] if not any(map(key.count, unused))]
    return model.eval()


def our_tokens(vocabulary, sentences):
    return pad_rows([[BOS, *ids, EOS] for ids in vocabulary.encode_lines(sentences)], PAD)


@torch.no_grad()
def largest_logit_difference(checkpoint, model, source, their_ids=None):
    """On raw text in padded batches, once the pieces are known to be the same.

    `their_ids` gives their id for each of ours that they have. By default, it goes by name.
    """
    ours, tokenizer = fairseq_wlm.load(checkpoint), AutoTokenizer.from_pretrained(source)
    if their_ids is None:
        names = tokenizer.get_vocab()
        leading = [
            tokenizer.cls_token,
            tokenizer.pad_token,
            tokenizer.sep_token,
            tokenizer.unk_token,
        ]
        entries = [_ESCAPE.sub(lambda m: chr(int(m[1], 16)), e) for e in ours.vocabulary.entries]
        symbols = [*leading, *entries, tokenizer.mask_token, "<insert>"]
        their_ids = [names[symbol] for symbol in symbols[: len(names)]]
    their_ids, sentences, largest = torch.tensor(their_ids), varied_sentences(), 0
    for start in range(0, len(sentences), 20):
        batch = sentences[start : start + 20]
        tokens = our_tokens(ours.vocabulary, batch)
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        assert their_ids[tokens].tolist() == inputs["input_ids"].tolist()
        logits, _ = ours.model(tokens, tokens != PAD)
        expected = model(**inputs).logits[tokens != PAD][:, their_ids]
        assert logits.isfinite().all()
        assert expected.isfinite().all()
        largest = max(largest, (logits[:, : len(their_ids)] - expected).abs().max().item())
    return largest
