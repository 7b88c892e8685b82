import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance
from fairseq_wlm.text.vocabulary import UNK, Vocabulary


def test_a_word_that_looks_like_a_symbol_stays_text():
    vocabulary = Vocabulary(["a", "<mask>", "<insert>"])
    assert vocabulary.encode_lines(["a <mask> <insert> </s>"]) == [[4, 5, 6, UNK]]
    assert (vocabulary.mask, vocabulary.insert) == (7, 8)
    assert len(set(vocabulary.symbols)) == len(vocabulary)


def test_vocabularies_of_one_size_are_told_apart():
    with pytest.raises(WlmError, match=r"second \(8 symbols.* than first \(8 symbols"):
        Vocabulary(["a", "b"]).require_same("first", Vocabulary(["b", "a"]), "second")


def test_whole_words_are_refused_where_word_beginnings_are_unknown():
    with pytest.raises(WlmError, match="where words begin"):
        Vocabulary(["un@@", "known"]).word_beginnings()


def test_a_joined_intent_is_one_class_under_its_commonest_spelling():
    labels = LabelSet.of_utterances([Utterance((), None, each) for each in ("a#b", "b#a", "b#a")])
    assert labels.intents == ("b#a",)
    assert [labels.intent_id(each) for each in ("a#b", "a")] == [0, UNSEEN]


def test_raw_text_is_refused_by_pieces_that_have_no_tokenizer():
    pieces = Vocabulary(["▁to", "▁bos", "ton", "to"])
    pieces.require_pieces("▁to <mask> ▁bos ton")
    Vocabulary(["to", "boston"]).require_pieces("to austin")
    with pytest.raises(WlmError, match="no tokenizer to cut 'boston'"):
        pieces.require_pieces("to <mask> boston")
