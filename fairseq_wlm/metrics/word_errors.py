"""Word error rate, and the errors that make it up."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.warp import Operation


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


def count_errors(alignments: Iterable[Alignment[str]]) -> WordErrors:
    listed = list(alignments)
    steps = Counter(step.operation for each in listed for step in each.steps())
    words = sum(len(each.original) for each in listed)
    errors = steps.total() - steps[Operation.NONE]
    return WordErrors(
        utterances=len(listed),
        words=words,
        substitutions=steps[Operation.RAND],
        deletions=steps[Operation.DROP],
        insertions=steps[Operation.INSERT],
        wer=100 * errors / words if words else None,
    )


def commonest_confusions(alignments: Iterable[Alignment[str]], top: int) -> list[CountedConfusion]:
    """A run of errors counts as one, so that `pm` heard as `p m` shows as that."""
    runs = Counter(run for each in alignments for run in each.errors())
    return [
        CountedConfusion(said=" ".join(said), heard=" ".join(heard), count=count)
        for (said, heard), count in runs.most_common(top)
    ]
