"""The warps that all the pre-trained runs of a sweep are scored under, token for token."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.evaluation import TestSet
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.inference.warp_scoring import (
    EVALUATION_SEED,
    LanguageModelScores,
    read_token_lines,
    score_warped_text,
)
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.warping.rates import ALL_MASKED, WarpRates
from fairseq_wlm.warping.warper import Warper

# A plugin's operation gets the share that the paper gives DROP, and MASK gives it up. With many
# such operations each gets less, so that MASK keeps half of its own.
EXTRA_SHARE = 0.1
MOST_EXTRA_SHARES = 0.3


@dataclass(frozen=True)
class Pretraining:
    """The facts about a pre-trained run that the common warps depend on."""

    folder: Path
    vocabulary: Vocabulary
    block_length: int
    extra_operations: frozenset[str]

    @classmethod
    def of_model(cls, model: LanguageModel, folder: Path) -> "Pretraining":
        used = (name for name, share in model.rates.extra_shares.items() if share)
        return cls(
            folder=folder,
            vocabulary=model.vocabulary,
            block_length=model.block_length,
            extra_operations=frozenset(used),
        )


class CommonWarps:
    """A text with 15% masked, and with the paper's warps and any operation that a run added.

    Single pieces are warped. Each line is a block, split if it is too long for any of the runs.
    """

    def __init__(self, runs: Sequence[Pretraining], given: TestSet) -> None:
        self._vocabulary = vocabulary = _shared_vocabulary(runs)
        self._source = given.path
        self._block_length = min(run.block_length for run in runs)
        extras = sorted({name for run in runs for name in run.extra_operations})
        share = min(EXTRA_SHARE, round(MOST_EXTRA_SHARES / max(len(extras), 1), 3))
        self._rates = WarpRates(extra_shares=dict.fromkeys(extras, share))

        # A task with the default options, so that no run's own packing applies.
        task = WarpedLMTask(WarpedLMConfig())
        task.task_state = TaskState(vocabulary, None)
        lines = read_token_lines(given.path, vocabulary, given.split, given.read_as)
        self._masked, self._warped = (
            task.warp_lines(lines, Warper(vocabulary, rates), EVALUATION_SEED, self._block_length)
            for rates in (ALL_MASKED, self._rates)
        )

    def score(self, model: LanguageModel) -> LanguageModelScores:
        return score_warped_text(
            model.model,
            self._vocabulary,
            masked=self._masked,
            warped=self._warped,
            source=self._source,
        )

    def settings(self) -> dict[str, Any]:
        """The rate, shares and block length, for the output to state."""
        return {
            "warp_rate": self._rates.warp_rate,
            "shares": {name.upper(): share for name, share in self._rates.shares.items()},
            "block_length": self._block_length,
        }


def _shared_vocabulary(runs: Sequence[Pretraining]) -> Vocabulary:
    """The vocabulary of all the runs, with its tokenizer if any of them has it."""
    folders: dict[str, list[str]] = {}
    for run in runs:
        folders.setdefault(str(run.vocabulary), []).append(str(run.folder))
    if len(folders) > 1:
        groups = "; ".join(f"{', '.join(names)} ({each})" for each, names in folders.items())
        raise WlmError(
            f"these runs have different vocabularies, so their perplexities do not compare: "
            f"{groups}. Put each group in a folder of its own, or compare bits per character with "
            "`wlm perplexity`."
        )
    return next((run.vocabulary for run in runs if run.vocabulary.tokenizer), runs[0].vocabulary)
