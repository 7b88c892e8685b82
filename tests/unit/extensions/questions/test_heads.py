import random

import numpy as np
import pytest
import torch

from fairseq_wlm.extensions.questions.heads import ChoiceHead, SpanHead
from fairseq_wlm.extensions.questions.labels import AnswerLabels, AnswerSettings
from fairseq_wlm.extensions.questions.passages import QuestionEncoder, encode_question
from fairseq_wlm.extensions.questions.question import Answer, Question
from fairseq_wlm.text.utterance import UNSEEN
from fairseq_wlm.text.vocabulary import BOS, EOS, Vocabulary

WORDS = [f"w{n}" for n in range(60)]
VOCABULARY = Vocabulary(WORDS)
LABELS = AnswerLabels.of(AnswerSettings())


def test_logits_that_peak_at_the_targets_decode_to_the_answer():
    rng, head = random.Random(0), SpanHead(LABELS)
    for _ in range(200):
        words, pose = WORDS[: rng.randint(1, 60)], QuestionEncoder(VOCABULARY, rng.randint(12, 40))
        passage, first = " ".join(words), rng.randrange(len(words))
        text = " ".join(words[first : first + rng.randint(1, 4)])
        start = len(" ".join([*words[:first], ""]))
        answers = (Answer(text, start, start + len(text)),)
        question = Question(" ".join(WORDS[: rng.randint(1, 30)]), passage, answers=answers)
        posed = pose(question)
        (lead,), pieces, _ = encode_question(question, VOCABULARY)
        most_windows, most_positions = pose.bounds([len(lead)], len(pieces))
        assert len(posed.windows) <= most_windows
        assert max(len(each.tokens) for each in posed.windows) <= most_positions
        logits = np.zeros((len(posed.windows), 40, 2))
        for row, ends in zip(logits, head.targets([posed]), strict=True):
            row[ends, [0, 1]] = 5
        assert head.decode(logits, [posed])[0].reply["answer"] == text


def test_a_choice_is_scored_by_its_best_window_and_padding_is_no_choice():
    pose, head = QuestionEncoder(VOCABULARY, 12), ChoiceHead(LABELS)
    long = pose(Question("w0", " ".join(WORDS[:9]), choices=("w1", "w2"), label=1))
    short = pose(Question("w0", "w0", choices=("w1", "w2", "w3"), label=0))
    logits = torch.tensor([[-1.0], [-4], [-5], [-0.5], [2], [3], [1]])
    batch = {key: torch.from_numpy(each) for key, each in head.for_batch([long, short]).items()}
    expected = -torch.tensor([-1, -0.5]).log_softmax(0)[1] - logits[4:, 0].log_softmax(0)[0]
    assert head.loss(logits, batch).item() == pytest.approx(expected.item())
    assert [each.reply["label"] for each in head.decode(logits.numpy(), [long, short])] == [1, 1]


def test_a_cloze_is_read_only_in_the_windows_that_hold_its_blank():
    passage = " ".join(WORDS[:40])
    posed = QuestionEncoder(VOCABULARY, 12)(Question("", passage, choices=("w50", "w51"), blank=0))
    rest = [EOS, VOCABULARY.mask, *VOCABULARY.encode_lines([passage])[0][:7], EOS]
    leads = VOCABULARY.encode_lines(["w50", "w51"])
    assert [each.tokens for each in posed.windows] == [[BOS, *lead, *rest] for lead in leads]


def test_an_answer_that_no_window_holds_is_not_learned_as_no_answer():
    passage = " ".join(WORDS[:20])
    for answers, target in (((Answer(passage, 0, len(passage)),), UNSEEN), ((), 0)):
        posed = QuestionEncoder(VOCABULARY, 12)(Question("w0", passage, answers=answers))
        assert set(SpanHead(LABELS).targets([posed]).flat) == {target}
