"""The metrics of GLUE and CLUE, in percent."""

import math
from collections.abc import Iterable, Mapping, Sequence

from fairseq_wlm.text.utterance import Utterance


def count_sentences(
    gold: Sequence[Utterance], predicted: Sequence[Utterance], classes: Iterable[str]
) -> dict[str, float]:
    """Counts that add up across batches. With no `classes`, the labels are scores."""
    counts: dict[str, float] = {"sentences": len(gold)}
    pairs = [(one.intent, other.intent) for one, other in zip(gold, predicted, strict=True)]
    for name in classes:
        counts[f"gold:{name}"] = sum(truth == name for truth, _ in pairs)
        counts[f"predicted:{name}"] = sum(guess == name for _, guess in pairs)
        counts[f"correct:{name}"] = pairs.count((name, name))
    if len(counts) == 1:
        values = list(zip(_scores(gold), _scores(predicted), strict=True))
        for x, y in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2)):
            counts[f"moment:{x}{y}"] = sum(truth**x * guess**y for truth, guess in values)
    return counts


def score_counts(sums: Mapping[str, float]) -> dict[str, float]:
    """F1 is that of the class 1, if there are just 0 and 1. An undefined correlation is 0."""
    if not (total := sums.get("sentences")):
        return {}
    if "moment:11" in sums:
        x, y, xx, xy, yy = (sums[f"moment:{key}"] for key in ("10", "01", "20", "11", "02"))
        spreads = total * xx - x * x, total * yy - y * y
        return {"pearson": _correlation(total * xy - x * y, *spreads)}
    classes = [key.partition(":")[2] for key in sums if key.startswith("gold:")]
    gold, predicted, correct = (
        [sums[f"{kind}:{name}"] for name in classes] for kind in ("gold", "predicted", "correct")
    )
    scores = {"accuracy": 100 * sum(correct) / total}
    if "1" in classes and {*classes} <= {"0", "1"}:
        scores["f1"] = 200 * sums["correct:1"] / max(sums["gold:1"] + sums["predicted:1"], 1)
    agreement = total * sum(correct) - sum(g * p for g, p in zip(gold, predicted, strict=True))
    one, other = (total**2 - sum(count**2 for count in side) for side in (gold, predicted))
    return scores | {"matthews": _correlation(agreement, one, other)}


def score_sentences(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> dict[str, float]:
    """Spearman's correlation needs every rank, so it is here alone, and not in validation."""
    classes = sorted({each.intent for each in (*gold, *predicted) if each.intent})
    scores = score_counts(count_sentences(gold, predicted, classes))
    if not classes:
        from scipy.stats import rankdata

        ranks = (
            [Utterance((), score=float(rank)) for rank in rankdata(_scores(side))]
            for side in (gold, predicted)
        )
        scores["spearman"] = score_counts(count_sentences(next(ranks), next(ranks), ()))["pearson"]
    return scores


def _scores(utterances: Sequence[Utterance]) -> list[float]:
    return [each.score or 0.0 for each in utterances]


def _correlation(together: float, one: float, other: float) -> float:
    return 100 * together / math.sqrt(one * other) if min(one, other) > 1e-9 else 0.0
