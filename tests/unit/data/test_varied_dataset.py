import random

import numpy as np
import torch

from fairseq_wlm.data.background import BackgroundSentence, intent_names, read_background
from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.data.varied_dataset import Shares, VariedDataset
from fairseq_wlm.formats.stored.prepared import LabelledRow
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.training.anchoring import anchors_for, drift
from fairseq_wlm.warping.variations import shortened

EXAMPLES = [
    Utterance(("fly", "to", "new", "york"), ("O", "O", "B-city", "I-city"), "fly"),
    Utterance(("oslo", "by", "air"), ("B-city", "O", "O"), "fly"),
    Utterance(("rain", "in", "rome"), ("O", "O", "B-city"), "weather"),
]
VOCABULARY = Vocabulary(sorted({word for each in EXAMPLES for word in each.words}))
STATE = TaskState(VOCABULARY, LabelSet.of_utterances(EXAMPLES))


def varied(shares, background=()):
    first, *others = EXAMPLES
    lines = TokenLines.of_lists(VOCABULARY.encode_lines([first.text]))
    clean = LabelledDataset(lines, [LabelledRow(first, [1] * 4)], STATE.labels, seed=1)
    return VariedDataset(clean.with_more(others, VOCABULARY), shares, STATE, None, background, 64)


def test_a_slot_takes_only_values_of_its_own_intent_and_an_item_ignores_its_batch():
    dataset, found = varied(Shares(swapped=1)), set()
    for epoch in range(1, 30):
        dataset.set_epoch(epoch)
        examples = dataset.examples(np.arange(3))
        assert dataset.examples(np.array([1])) == examples[1:2]
        found |= {(e.text, Request.of_utterance(e).slots[0].value) for e, _ in examples}
    assert found == {
        ("fly to new york", "new york"),
        ("fly to oslo", "oslo"),
        ("oslo by air", "oslo"),
        ("new york by air", "new york"),
        ("rain in rome", "rome"),
    }


def test_a_shortened_request_keeps_a_whole_slot():
    found = {shortened(EXAMPLES[0], random.Random(seed)) for seed in range(30)}
    assert found == {EXAMPLES[0], Utterance(("new", "york"), ("B-city", "I-city"), "fly")}
    assert shortened(Utterance(("hi",), ("O",)), random.Random(0)).words == ("hi",)


def test_a_background_sentence_has_no_label_to_learn():
    dataset = varied(Shares(background=1 / 3), [BackgroundSentence(("air",) * 6, number=7)])
    batch = dataset.batch(np.array([0, 3]))
    assert len(dataset) == 4 and batch["tags"].shape == (2, 6)
    assert (batch["background_rows"].tolist(), batch["background_numbers"].tolist()) == ([1], [7])
    assert {batch["intents"][1].item(), *batch["tags"][1].tolist()} == {UNSEEN}


def test_no_background_sentence_is_both_trained_on_and_held_out():
    sentences = read_background(STATE)
    assert len({each.words for each in sentences}) == len(sentences)
    assert 50 < sum(each.is_held_out for each in sentences) < len(sentences) / 3


def test_an_intents_name_is_read_as_words_if_it_has_any():
    labels = LabelSet(("cardLost", "faq/top_up", "17", "out_of_scope"), ())
    names = intent_names(TaskState(VOCABULARY, labels))
    assert [(e.text, e.intent) for e in names] == [
        ("card Lost", "cardLost"),
        ("faq top up", "faq/top_up"),
    ]


def test_only_sentences_far_from_the_examples_are_anchored():
    axes = torch.eye(3)
    anchors = anchors_for(axes, examples=axes[:1])
    assert anchors.tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert drift(5 * axes, anchors) == 0
    assert drift(axes[[1, 1, 1]], anchors) == 1
