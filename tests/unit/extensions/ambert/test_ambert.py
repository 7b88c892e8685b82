from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from fairseq_wlm.criterions.sentence_labeling import SentenceLabelingCriterion
from fairseq_wlm.data.labelled_dataset import labelled_batch
from fairseq_wlm.extensions.ambert.model import AmbertConfig, AmbertLabeler, WarpedAmbert
from fairseq_wlm.extensions.questions.labels import AnswerLabels, AnswerSettings
from fairseq_wlm.extensions.questions.passages import QuestionEncoder
from fairseq_wlm.extensions.questions.question import Answer, Question
from fairseq_wlm.models.labeling import LabelingModel
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, Vocabulary

VOCABULARY = Vocabulary(list("abcd"), phrases=[(4, 5), (5, 6, 7)])
LABELS = LabelSet(("go", "stop"), ("B-x", "O"))
TOKENS = torch.tensor([[BOS, 4, 5, 6, 5, 6, 7, EOS], [BOS, 7, 4, 5, EOS, PAD, PAD, PAD]])
WORDS = torch.tensor([[1, 2, 3, 4], [1, 2, 0, 0]])


def config(**options):
    cfg = AmbertConfig(dropout=0, **options)
    cfg._name = "ambert"
    return cfg


def starting_from(source, model):
    model.expect_pretrained_weights(getattr(source, "labels", None))
    model.load_state_dict(source.state_dict())
    return model


@pytest.mark.parametrize(
    ("fine", "phrases", "millions"), [(21_128, 72_635, 176), (30_522, 77_645, 194)]
)
def test_the_base_models_have_the_talks_sizes(fine, phrases, millions):
    vocabulary = Vocabulary(list(map(str, range(fine - 6))), phrases=[(4, 5)] * phrases)
    cfg = config()
    cfg._name = "ambert_base"
    with torch.device("meta"):
        model = WarpedAmbert(cfg, vocabulary)
    assert round(sum(weights.numel() for weights in model.parameters()) / 1e6) == millions


@pytest.mark.parametrize(
    ("options", "is_equal"),
    [
        ({"variant": "combo"}, True),
        ({"variant": "hybrid", "isolate_grains": True}, True),
        ({"variant": "hybrid"}, False),
    ],
)
def test_with_the_same_weights_only_attention_across_grains_tells_the_variants_apart(
    options, is_equal
):
    shared = AmbertLabeler(config(), VOCABULARY, LABELS)
    other = starting_from(shared, AmbertLabeler(config(**options), VOCABULARY, LABELS))
    for ours, theirs in zip(shared(TOKENS, WORDS), other(TOKENS, WORDS), strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5) == is_equal


def test_from_a_plain_model_the_fine_stream_is_that_model_and_a_phrase_is_its_pieces_mean():
    plain = WarpedModel(config(), len(VOCABULARY))
    model = starting_from(plain, WarpedAmbert(config(variant="combo"), VOCABULARY))
    torch.testing.assert_close(model(TOKENS, TOKENS > EOS)[0], plain(TOKENS, TOKENS > EOS)[0])
    table = plain.encoder.tokens.weight
    expected = torch.cat([table, torch.stack([table[4:6].mean(0), table[5:8].mean(0)])])
    torch.testing.assert_close(model.coarse.tokens.weight, expected)
    torch.testing.assert_close(model.coarse.layers.state_dict(), plain.encoder.layers.state_dict())


def test_the_fine_stream_alone_costs_what_a_plain_encoder_does():
    def cost(model):
        with FlopCounterMode(display=False) as counter:
            model(TOKENS, WORDS)
        return counter.get_total_flops()

    model = AmbertLabeler(config(), VOCABULARY, LABELS)
    both, expected = cost(model), model(TOKENS, WORDS, every_stream=True)[1]
    model.use_stream("fine")
    assert cost(model) == cost(LabelingModel(config(), len(VOCABULARY), LABELS)) < both
    torch.testing.assert_close(model(TOKENS, WORDS), expected)


def test_the_loss_has_three_classifiers_and_their_agreement():
    model = AmbertLabeler(config(), VOCABULARY, LabelSet(("go", "stop"), ()))
    inputs = {"src_tokens": TOKENS, "word_positions": WORDS}
    sample = {"net_input": inputs, "intents": torch.tensor([1, 0]), "nsentences": 2, "ntokens": 13}
    loss, _, _ = SentenceLabelingCriterion(SimpleNamespace(), 1, 3)(model, sample)
    both, fine, coarse = (each.intents.softmax(1) for each in model(**inputs, every_stream=True))
    right = (both * fine * coarse)[[0, 1], [1, 0]]
    torch.testing.assert_close(loss, (3 * (fine - coarse).norm(dim=1) - right.log()).sum())
    loss.backward()
    assert all(weights.grad.any() for weights in model.parameters())


@pytest.mark.parametrize("chooses", [False, True])
def test_an_answers_loss_has_three_heads_and_their_agreement(chooses):
    labels = AnswerLabels.of(AnswerSettings(chooses))
    model, pose = AmbertLabeler(config(), VOCABULARY, labels), QuestionEncoder(VOCABULARY, 64)
    gold = {"choices": ("c", "d"), "label": 1} if chooses else {"answers": (Answer("b", 2, 3),)}
    posed = [pose(Question("d", passage, **gold)) for passage in ("a b c d d", "d b")]
    windows = [window for each in posed for window in each.windows]
    sample = labelled_batch(np.arange(2), posed, windows, labels)
    loss, _, _ = SentenceLabelingCriterion(SimpleNamespace(), 0.15, 3)(model, sample)
    outputs, expected = model(**sample["net_input"], every_stream=True), 0
    for row, pieces in enumerate((5, 2)):
        logits = [
            e.intents.view(2, 2)[row] if chooses else e.tags[row, : pieces + 1] for e in outputs
        ]
        both, fine, coarse = (each.softmax(0) for each in logits)
        right = (both * fine * coarse)[1 if chooses else 2]
        expected += 3 * (fine - coarse).norm() - right.log().mean()
    torch.testing.assert_close(loss, expected)
    if not chooses:  # "a b" is a phrase, so its pieces have one coarse state.
        torch.testing.assert_close(outputs[2].tags[0, 1], outputs[2].tags[0, 2])
        assert not torch.allclose(outputs[2].tags[0, 2], outputs[2].tags[0, 3])
