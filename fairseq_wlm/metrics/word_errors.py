"""Word error rate, and the errors that make it up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypedDict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.arguments import require_texts
from fairseq_wlm.text.alignment import Alignment, align_words
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.text.words import scored_words


class WordErrors(TypedDict):
    utterances: int
    words: int  # Of the references.
    substitutions: int
    deletions: int
    insertions: int
    wer: float | None  # In percent; None if the references have no words.


class CountedConfusion(TypedDict):
    said: str
    heard: str
    count: int


def count_errors(alignments: Iterable[Alignment[str]], forgiven: int = 0) -> WordErrors:
    """The word error rate and its counts.

    `forgiven` is the number of optional words, which are in no alignment and count as correct.
    """
    listed = list(alignments)
    steps = Counter(step.operation for each in listed for step in each.steps())
    words = forgiven + sum(len(each.original) for each in listed)
    errors = steps.total() - steps[Operation.NONE]
    return WordErrors(
        utterances=len(listed),
        words=words,
        substitutions=steps[Operation.RAND],
        deletions=steps[Operation.DROP],
        insertions=steps[Operation.INSERT],
        wer=percent(errors, words),
    )


def score_transcripts(references: Sequence[str], hypotheses: Sequence[str]) -> WordErrors:
    """The word error rate of texts in memory, ignoring case."""
    said, heard = (list(map(scored_words, require_texts(s))) for s in (references, hypotheses))
    if len(said) != len(heard):
        raise WlmError(f"{len(said)} references and {len(heard)} hypotheses. Give as many of each.")
    return count_errors(map(align_words, said, heard))


def commonest_confusions(alignments: Iterable[Alignment[str]], top: int) -> list[CountedConfusion]:
    """The `top` commonest errors. A run counts as one, so `pm` heard as `p m` shows as that."""
    runs = Counter(run for each in alignments for run in each.errors())
    return [
        CountedConfusion(said=" ".join(said), heard=" ".join(heard), count=count)
        for (said, heard), count in runs.most_common(top)
    ]


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def word_errors(correct: str, text: str) -> int:
    """The number of substitutions, deletions and insertions in `text`."""
    steps = align_words(scored_words(correct), scored_words(text)).steps()
    return sum(bool(step.operation) for step in steps)
