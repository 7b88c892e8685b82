import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from fairseq_wlm.errors import WlmError
from fairseq_wlm.metrics.labeling import score_utterances
from fairseq_wlm.text.utterance import Utterance

tag = st.sampled_from(["O", "B-a", "I-a", "B-b.c", "I-b.c"])
corpora = st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=8), min_size=1, max_size=8)


def labelled(tags=None, intent=None):
    tags = tags and tuple(tags.split() if isinstance(tags, str) else tags)
    return Utterance(("word",) * len(tags or "1"), tags, intent)


@given(corpora, st.booleans())
def test_slot_f1_is_seqevals(corpus, strict):
    gold, predicted = ([[pair[side] for pair in row] for row in corpus] for side in (0, 1))
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    ours = score_utterances([*map(labelled, gold)], [*map(labelled, predicted)], strict=strict)
    assert ours["slot_f1"] == pytest.approx(
        100 * f1_score(gold, predicted, zero_division=0, **mode)
    )


def test_joint_accuracy_needs_the_intent_and_every_slot():
    gold = [labelled("B-x I-x", "a")] * 4
    predicted = [
        labelled("I-x I-x", "a"),
        labelled("B-x I-x", "b"),
        labelled("B-x O", "a"),
        labelled("B-x I-x", None),
    ]
    assert score_utterances(gold, predicted) == {
        "intent_accuracy": 50,
        "slot_f1": 75,
        "joint_accuracy": 25,
        "utterances": 4,
    }
    assert score_utterances(gold, predicted, strict=True)["joint_accuracy"] == 0


def test_the_order_of_joined_intents_counts_only_on_request():
    gold, predicted = [labelled(intent="a#b")], [labelled(intent="b#a")]
    assert score_utterances(gold, predicted)["intent_accuracy"] == 100
    assert score_utterances(gold, predicted, exact_intents=True)["intent_accuracy"] == 0


def test_a_kind_of_label_that_one_side_lacks_is_not_scored(caplog):
    scores = score_utterances([labelled("B-x", "a")], [labelled(intent="a")])
    assert (scores["slot_f1"], scores["joint_accuracy"]) == (None, 100)
    assert "no slots" in caplog.text
    with pytest.raises(WlmError, match="same kind of label"):
        score_utterances([labelled("B-x")], [labelled(intent="a")])
