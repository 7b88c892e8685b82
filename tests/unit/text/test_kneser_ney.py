import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.classic_lm.arpa import read_arpa, write_arpa
from fairseq_wlm.extensions.classic_lm.ngram_scorer import NgramScorer
from fairseq_wlm.text import kneser_ney
from fairseq_wlm.text.kneser_ney import estimate
from fairseq_wlm.text.ngram import START, as_stream

SENTENCES = st.lists(st.sampled_from(["a", "b", "c", "<unk>", "<s>"]), max_size=6)


def zipf_text(seed, lines):
    rng, words = random.Random(seed), ["<unk>", *(f"w{rank}" for rank in range(1500))]
    weights = [1 / rank**1.3 for rank in range(1, len(words) + 1)]
    return [rng.choices(words, weights, k=rng.randrange(12)) for _ in range(lines)]


def by_the_book(sentences, order):
    """p(word | context), from dictionaries."""
    padded = [("<s>", *words, "</s>") for words in sentences]
    raw = Counter(
        s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    before = Counter(gram[1:] for gram in raw)
    counts = {g: c if len(g) == order or g[0] == "<s>" else before[g] for g, c in raw.items()}
    del counts["<s>",]
    have = Counter((len(gram), count) for gram, count in counts.items())

    def discount(gram):
        n, k = len(gram), min(counts.get(gram, 0), 3)
        y = have[n, 1] / (have[n, 1] + 2 * have[n, 2])
        return k and k - (k + 1) * y * have[n, k + 1] / have[n, k]

    totals, spare = Counter(), Counter()
    for gram, count in counts.items():
        totals[gram[:-1]] += count
        spare[gram[:-1]] += discount(gram)
    words = sum(len(gram) == 1 for gram in counts)

    def probability(gram):
        lower = probability(gram[1:]) if len(gram) > 1 else 1 / words
        if not totals[gram[:-1]]:
            return lower
        return (counts.get(gram, 0) - discount(gram) + spare[gram[:-1]] * lower) / totals[gram[:-1]]

    return probability


def test_probabilities_are_those_of_the_formulas():
    train = zipf_text(0, 3000)
    model, probability = estimate(train, 3), by_the_book(train, 3)
    for words in zipf_text(1, 50):
        known = ("<s>", *(model.words[id_] for id_ in model.encode(words)), "</s>")
        expected = [probability(known[max(end - 3, 0) : end]) for end in range(2, len(known) + 1)]
        found = 10 ** model.log_probabilities(as_stream([model.encode(words)]))[1:]
        assert found == pytest.approx(expected)


@given(st.lists(SENTENCES, min_size=1, max_size=12), st.integers(1, 5), SENTENCES)
def test_any_contexts_probabilities_sum_to_one_in_the_file(tmp_path_factory, train, order, context):
    path = tmp_path_factory.getbasetemp() / "model.arpa"
    write_arpa(path, estimate(train, order))
    model = read_arpa(path)
    streams = (np.array([START, *model.encode(context), word]) for word in range(len(model.words)))
    total = sum(10 ** model.log_probabilities(each)[-1] for each in streams if each[-1] != START)
    assert total == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("order", [2, 5])
def test_kenlm_gives_the_same_scores_from_the_same_file(tmp_path, order):
    kenlm = pytest.importorskip("kenlm", reason="pip install kenlm, which needs cmake")
    write_arpa(tmp_path / "model.arpa", estimate(zipf_text(0, 3000), order))
    lines = [" ".join(words) for words in zipf_text(1, 300)]
    theirs = kenlm.Model(str(tmp_path / "model.arpa"))
    scores = NgramScorer(read_arpa(tmp_path / "model.arpa")).score(lines)
    assert sum(each.unknown for each in scores) > 0
    expected = [-math.log(10) * theirs.score(line) for line in lines]
    assert [each.nats for each in scores] == pytest.approx(expected, rel=1e-5)


def test_too_much_text_is_pointed_to_lmplz(monkeypatch):
    monkeypatch.setattr(kneser_ney, "MOST_WORDS", 10)
    with pytest.raises(WlmError, match="lmplz"):
        estimate(zipf_text(0, 10), 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("\ta b", "\ta z", "line 1.: not a 2-gram"),
        ("2=3", "2=2", "other than 2"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    write_arpa(path := tmp_path / "model.arpa", estimate([["a", "b"]], 2))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(WlmError, match=message):
        read_arpa(path)


def test_upper_case_unk_is_the_unknown_word_in_a_file_and_in_text(tmp_path, caplog):
    text = zipf_text(0, 300)
    write_arpa(lower := tmp_path / "lower.arpa", estimate(text, 3))
    (upper := tmp_path / "upper.arpa").write_text(lower.read_text().replace("<unk>", "<UNK>"))
    lines = ["never seen <UNK> <unk>", *(" ".join(words) for words in zipf_text(1, 50))]
    assert NgramScorer(read_arpa(upper)).score(lines) == NgramScorer(read_arpa(lower)).score(lines)
    assert "<unk>" not in caplog.text
    write_arpa(upper, estimate([[w.replace("unk", "UNK") for w in words] for words in text], 3))
    assert upper.read_text() == lower.read_text()


def test_a_model_without_an_end_of_sentence_is_refused(tmp_path):
    write_arpa(path := tmp_path / "model.arpa", estimate([["a", "b"]], 2))
    path.write_text(path.read_text().replace("</s>", "</S>"))
    with pytest.raises(WlmError, match="no 1-gram </s>"):
        read_arpa(path)
