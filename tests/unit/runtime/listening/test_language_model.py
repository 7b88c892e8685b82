import math

import pytest

from fairseq_wlm.runtime.listening.language_model import DomainModel, Ngrams
from fairseq_wlm.runtime.listening.lexicon import WordClass, as_spoken, class_of
from fairseq_wlm.text.kneser_ney import estimate
from fairseq_wlm.text.ngram import as_stream

PAYEE = class_of("payee")
SENTENCES = [f"pay {PAYEE} now", f"please pay {PAYEE}", "please park here", "pass it now"] * 3
NGRAMS = estimate([each.split() for each in SENTENCES], 3, is_repetitive=True)


def model_with(*payees, is_open=False):
    listed = WordClass([sorted(f"{each} " for each in payees)], is_open)
    return DomainModel(Ngrams(NGRAMS), {PAYEE: listed})


def after(model, text):
    prefix = model.start
    for word in text.split():
        prefix = model.with_word(prefix, word)
    return prefix


def score(model, text):
    return model.log_probability_of_end(after(model, text))


def oracle(text):
    """The n-gram model's own score, in nats."""
    ids = [NGRAMS.words.index(each) for each in text.split()]
    return math.log(10) * NGRAMS.log_probabilities(as_stream([ids])).sum()


@pytest.mark.parametrize("text", ["please park here", "please pass it", "pass now"])
def test_plain_words_have_the_ngram_models_probability(text):
    assert score(model_with("ann"), text) == pytest.approx(oracle(text), abs=0.02)


def test_a_value_of_any_length_has_the_probability_of_its_class():
    found = score(model_with("ann marie lee"), "pay ann marie lee now")
    assert found == pytest.approx(oracle(f"pay {PAYEE} now"), abs=0.02)


def test_a_word_that_has_begun_may_grow_into_any_that_begins_so():
    model = model_with("ann")
    prefix = after(model, "please")
    whole = sum(math.exp(model.log_probability(prefix, e)) for e in ("pay", "park", "pass"))
    assert math.exp(model.log_probability(prefix, "pa")) == pytest.approx(whole, abs=1e-4)


def test_an_unlisted_value_is_less_likely_but_never_impossible():
    listed, in_open, in_closed = (
        score(model, "pay zed now")
        for model in (model_with("zed"), model_with("ann", is_open=True), model_with("ann"))
    )
    assert listed > in_open > in_closed > -math.inf


def test_a_long_text_of_unknown_words_does_not_underflow():
    assert math.isfinite(score(model_with("ann"), "zed " * 400))


@pytest.mark.parametrize("pieces", [[" Don", "’", "t,", " STOP", "."], ["打开", "灯", "。"]])
def test_a_text_is_spoken_as_its_tokens_are(pieces):
    assert "".join(map(as_spoken, pieces)).split() == as_spoken("".join(pieces)).split()
