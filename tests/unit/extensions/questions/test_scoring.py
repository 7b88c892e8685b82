import random

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions.answer_overlap import compare_answer
from fairseq_wlm.extensions.questions.question import Answer, Question, QuestionExample, Script
from fairseq_wlm.extensions.questions.scoring import best_threshold, score_answers
from fairseq_wlm.metrics.labeling import score_utterances


def question(right, script):
    return Question("?", "passage", answers=tuple(map(Answer, right)), script=script)


@pytest.mark.parametrize(
    ("right", "given", "exact", "f1"),
    [
        (["dog", "The U.S. cat"], "a us  CAT!", True, 1),
        (["cat cat dog"], "cat", False, 1 / 2),
        (["cat — dog"], "dog cat", False, 4 / 5),  # Only ASCII punctuation is dropped.
        (["the", "cat"], "", False, 0),  # An answer of no words does not count,
        (["the"], "", True, 1),  # unless it is the only one.
        ([], "an", True, 1),
        ([], "cat", False, 0),
    ],
)
def test_squad_2_counts_bags_of_normalized_words(right, given, exact, f1):
    assert compare_answer(question(right, Script.SQUAD_2), given) == (exact, pytest.approx(f1))


def test_squad_1_gives_no_f1_to_two_empty_answers_and_nothing_to_a_missing_one():
    assert compare_answer(question(["the"], Script.SQUAD_1), "a") == (True, 0)
    gold = [question(["cat"], Script.SQUAD_2), question([], Script.SQUAD_2)]
    scores = score_answers(gold, [{"answer": "cat"}, None])
    assert [scores[n] for n in ("f1", "answerable_f1", "unanswerable_exact_match")] == [50, 100, 0]


@pytest.mark.parametrize(
    ("right", "given", "exact", "f1"),
    [
        ("《战国无双》", "战国无双。", True, 1),
        ("光荣和ω-Force", "光荣和ωforce", True, 1),
        ("甲乙丙丁", "丙丁甲", False, 4 / 7),  # The longest run, where SQuAD would count all three.
        ("1993年9月", "1993年", False, 2 / 3),
        ("New York, USA", "new york", False, 2 / 3),  # An ASCII comma is a word.
        ("甲 乙", "甲乙", False, 1),
        ("甲", "", False, 0),
    ],
)
def test_cmrc_counts_characters_and_latin_words(right, given, exact, f1):
    assert compare_answer(question(["别的", right], Script.CMRC), given) == (
        exact,
        pytest.approx(f1),
    )


def test_score_utterances_refuses_questions():
    examples = [QuestionExample.of(question(["cat"], Script.SQUAD_1))]
    with pytest.raises(WlmError, match="has questions"):
        score_utterances(examples, examples)


def test_no_threshold_is_better_than_the_chosen_one():
    rng = random.Random(0)
    for _ in range(100):
        cases = [(rng.randint(1, 9) / 10, rng.choice([-1, 0, 0.5, 1])) for _ in range(8)]
        thresholds = [best_threshold(*zip(*cases, strict=True)), *(n / 20 for n in range(21))]
        totals = [sum(gain for p, gain in cases if p >= each) for each in thresholds]
        assert totals[0] == max(totals)
