import random

import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

from fairseq_wlm.metrics.labeling import score_sentences
from fairseq_wlm.text.utterance import SentenceExample, Utterance


@pytest.mark.parametrize("classes", ["01", "abc"])
def test_scores_of_classes_are_scikit_learns(classes):
    rng = random.Random(0)
    gold = rng.choices(classes, k=200)
    guesses = [rng.choice([truth, classes[0], *classes]) for truth in gold]
    expected = {
        "accuracy": accuracy_score(gold, guesses),
        "matthews": matthews_corrcoef(gold, guesses),
    }
    if classes == "01":
        expected["f1"] = f1_score(gold, guesses, pos_label="1")
    scores = score_sentences(*([Utterance((), intent=x) for x in side] for side in (gold, guesses)))
    assert {name: score / 100 for name, score in scores.items()} == pytest.approx(expected)


def test_correlations_are_scipys_ties_included():
    rng = random.Random(0)
    gold = [rng.randrange(6) for _ in range(200)]
    guesses = [(truth + rng.random() * 3) ** 2 for truth in gold]
    scores = score_sentences(
        *([SentenceExample((), score=x) for x in side] for side in (gold, guesses))
    )
    expected = {"pearson": pearsonr(gold, guesses)[0], "spearman": spearmanr(gold, guesses)[0]}
    assert {name: score / 100 for name, score in scores.items()} == pytest.approx(expected)
