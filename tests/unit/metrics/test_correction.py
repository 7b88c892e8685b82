import pytest
import sacrebleu

from fairseq_wlm.metrics.correction import best_by_wer, count_at_thresholds, score_corrections
from fairseq_wlm.metrics.sentence_edits import score_sentence_edits
from fairseq_wlm.text.transcript import Transcript


def test_the_two_conventions_differ_in_precision_alone():
    gold = ["", "", "1x 2y", "1x 2y", "1x", "1x", "1x", "1x 2y"]
    system = ["", "1x", "1x 2y", "1x", "1x 2y", "1z", "", "2y 1x"]
    sides = ([{(int(n), to) for n, to in each.split()} for each in side] for side in (gold, system))
    scores = score_sentence_edits(zip(*sides, strict=True))
    for convention, level, expected in [
        ("official", "detection", [4 / 8, 3 / 4, 3 / 6, 3 / 5]),
        ("strict", "detection", [4 / 8, 3 / 6, 3 / 6, 3 / 6]),
        ("official", "correction", [3 / 8, 2 / 3, 2 / 6, 4 / 9]),
        ("strict", "correction", [3 / 8, 2 / 6, 2 / 6, 2 / 6]),
    ]:
        assert [x / 100 for x in scores[convention][level].values()] == pytest.approx(expected)
    assert scores["false_positive_rate"] == 50


def test_error_rates_damage_and_sacrebleus_scores():
    correct = ["go to new york now", "stop it", "play it"]
    pairs = list(map(Transcript, [("go two new york",), ("Stop it",), ("play it",)], correct))
    outputs = ["go to new york now", "stop it", "play"]
    scores = score_corrections(pairs, outputs, [*correct[:2], "play"])
    assert (scores["before"]["wer"], scores["after"]["wer"]) == pytest.approx((200 / 9, 100 / 9))
    assert (scores["before"]["cer"], scores["after"]["cer"]) == pytest.approx((500 / 32, 300 / 32))
    assert (scores["correct_inputs"], scores["damaged"]) == (2, 50)
    assert scores["reference_words_changed"] == pytest.approx(100 / 9)
    assert scores["after"]["bleu"] == sacrebleu.corpus_bleu(outputs, [correct]).score
    assert scores["after"]["chrf"] == sacrebleu.corpus_chrf(outputs, [correct]).score
    assert "tok:13a" in scores["signatures"]["bleu"]


@pytest.mark.parametrize(("max_damage", "expected"), [(0.3, (50, 0.7)), (50, (0, 0.3))])
def test_the_threshold_is_the_best_that_spares_correct_text(max_damage, expected):
    counts = count_at_thresholds(
        [Transcript(("x y",), "a b")],
        lambda _, threshold: "a b" if threshold < 0.4 else "a y" if threshold < 0.8 else "x y",
        lambda _, threshold: "a" if threshold < 0.5 else "a b",
        max_damage,
    )
    assert best_by_wer(counts) == expected
