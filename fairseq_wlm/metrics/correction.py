"""Scores for corrected text, and the choice of a corrector's confidence threshold."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache
from typing import TypedDict

import regex
from rapidfuzz.distance import Levenshtein

from fairseq_wlm.metrics.sentence_edits import EditCounts, EditScores, changes, score_sentence_edits
from fairseq_wlm.metrics.word_errors import percent, word_errors
from fairseq_wlm.runtime.heads import Sums
from fairseq_wlm.text.transcript import Transcript, sides_of
from fairseq_wlm.text.words import CHARACTER, comparable, is_unspaced, scored_words, tidy

# An edit is made if its confidence is higher, so at 1 none is.
THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
MAX_DAMAGE = 0.3  # Percent of the words of correct text.


class TextScores(TypedDict):
    """The scores of some texts, in percent. A rate is None if the references are empty."""

    wer: float | None
    cer: float | None
    bleu: float
    chrf: float


class _Spelling(TypedDict, total=False):
    spelling: EditScores


class CorrectionScores(_Spelling):
    pairs: int
    before: TextScores
    after: TextScores
    signatures: dict[str, str]
    correct_inputs: int
    damaged: float | None  # Percent of the correct inputs that were made wrong.
    reference_words_changed: float | None  # Percent, when the references are corrected.


def score_corrections(
    pairs: Sequence[Transcript],
    outputs: Sequence[str],
    references_after: Sequence[str],
    substitutes_only: bool = False,
) -> CorrectionScores:
    """`references_after` is what the corrector makes of the correct texts. Case is ignored."""
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF

    correct, noisy = sides_of(pairs)
    by_character = is_unspaced(correct)
    tokenize = "13a" if not by_character else "zh" if _is_chinese(correct) else "char"
    bleu, chrf = BLEU(lowercase=True, force=True, tokenize=tokenize), CHRF(lowercase=True)
    words, characters = (sum(len(cut(text)) for text in correct) for cut in (scored_words, _folded))

    def scores(texts: Sequence[str]) -> TextScores:
        distances = map(Levenshtein.distance, map(_folded, correct), map(_folded, texts))
        return TextScores(
            wer=percent(sum(map(word_errors, correct, texts)), words),
            cer=percent(sum(distances), characters),
            bleu=bleu.corpus_score(texts, [correct]).score,
            chrf=chrf.corpus_score(texts, [correct]).score,
        )

    rows = list(zip(noisy, correct, outputs, strict=True))
    were_right = [(gold, output) for text, gold, output in rows if not word_errors(gold, text)]
    result = CorrectionScores(
        pairs=len(pairs),
        before=scores(noisy),
        after=scores(outputs),
        signatures={"bleu": str(bleu.get_signature()), "chrf": str(chrf.get_signature())},
        correct_inputs=len(were_right),
        damaged=percent(sum(bool(word_errors(*row)) for row in were_right), len(were_right)),
        reference_words_changed=percent(sum(map(word_errors, correct, references_after)), words),
    )
    if substitutes_only or by_character:
        made = ((changes(text, gold), changes(text, output)) for text, gold, output in rows)
        result["spelling"] = score_sentence_edits(made)
    return result


def count_at_thresholds(
    pairs: Sequence[Transcript],
    output: Callable[[int, float], str],
    reference_after: Callable[[int, float], str],
    max_damage: float = MAX_DAMAGE,
) -> dict[str, float]:
    """Counts that add up across batches. The functions take a pair's index and a threshold."""
    words = sum(len(scored_words(pair.reference_text)) for pair in pairs)
    sums: dict[str, float] = {"words": words, "allowed_damage": words * max_damage / 100}
    errors = cache(word_errors)
    for threshold in THRESHOLDS:
        edits, counts = EditCounts(), Counter(errors=0, damage=0)
        for index, pair in enumerate(pairs):
            text = output(index, threshold)
            edits.add(
                changes(pair.best_hypothesis, pair.reference_text),
                changes(pair.best_hypothesis, text),
            )
            counts["errors"] += errors(pair.reference_text, text)
            counts["damage"] += errors(pair.reference_text, reference_after(index, threshold))
        sums |= {f"{name}_at_{threshold}": n for name, n in {**counts, **vars(edits)}.items()}
    return sums


def best_by_wer(sums: Sums) -> tuple[float, float]:
    """(WER, threshold), among those that spare correct text. Ties go to the more cautious."""
    safe = [t for t in THRESHOLDS if sums[f"damage_at_{t}"] <= sums["allowed_damage"]]
    best = min(reversed(safe), key=lambda threshold: sums[f"errors_at_{threshold}"])
    return 100 * sums[f"errors_at_{best}"] / max(sums["words"], 1), best


def best_by_f1(sums: Sums) -> tuple[float, float]:
    """(Strict sentence-level correction F1, threshold)."""

    def f1(threshold: float) -> float:
        names = (f"{count.name}_at_{threshold}" for count in fields(EditCounts))
        counts = EditCounts(*(int(sums[name]) for name in names))
        return counts.level(counts.corrected, strict=True)["f1"]

    return max((f1(threshold), threshold) for threshold in THRESHOLDS)


def _is_chinese(texts: Sequence[str]) -> bool:
    """Whether the texts suit sacrebleu's Chinese tokenizer, which cuts no other script."""
    text = "".join(texts)
    return len(regex.findall(r"\p{Han}", text)) > 0.9 * len(CHARACTER.findall(text))


def _folded(text: str) -> str:
    return comparable(tidy(text))
