"""Inference with a masked or warped language model: fill, score and evaluate."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from fairseq_wlm.criterions.model_calls import logits_at
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.inference.filling import Filling, cut_around_masks, describe_filling
from fairseq_wlm.inference.scoring import LineScore, Scorer
from fairseq_wlm.inference.warp_scoring import (
    EVALUATION_SEED,
    LanguageModelScores,
    read_token_lines,
    score_warped_text,
)
from fairseq_wlm.tasks.warped_lm import WarpedLMTask
from fairseq_wlm.text.batching import sentences, similar_lengths
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, UNK
from fairseq_wlm.warping.rates import ALL_MASKED


class LanguageModel(Scorer):
    """A pre-trained encoder of any architecture, with the task that it was trained on."""

    method = "pseudo-likelihood"

    def __init__(self, model: Any, task: WarpedLMTask) -> None:
        self.model = model
        self.vocabulary = task.vocabulary
        self.origin = task.task_state.origin
        self.rates = task.rates
        self.knows_insertions = bool(task.rates.insert_share or task.cfg.noise)
        self._positions = model.max_positions() or math.inf  # None is fairseq's "no limit".
        # The longest block that the model can read, and was trained on.
        self.block_length = int(min(task.max_positions(), self._positions))
        self._task = task

    @torch.inference_mode()
    def fill(self, text: str, top: int = 5) -> Filling:
        """Candidates for each mask, and the words that look inserted, as `wlm fill` prints."""
        parts = cut_around_masks(text, self.vocabulary)
        ids = [BOS, *(id_ for part in parts for id_ in part.ids), EOS]
        if not parts:
            raise WlmError(
                "the text is empty. Give some words, with <mask> for each piece to fill."
            )
        if len(ids) > self._positions:
            raise WlmError(
                f"the text takes {len(ids)} positions, and the model has "
                f"{self._positions}. Give a shorter one."
            )
        tokens = torch.tensor([ids], device=next(self.model.parameters()).device)
        logits = self._logits(tokens, tokens > EOS)
        return describe_filling(
            text, parts, logits.float().softmax(dim=1).cpu(), self.vocabulary, top
        )

    @torch.inference_mode()
    def score(self, lines: Sequence[str]) -> list[LineScore]:
        """Pseudo-likelihood of each line: each piece in turn is masked and predicted."""
        encoded = self.vocabulary.encode_lines(lines)
        room = self.block_length - 2
        parts = [
            (line, ids[start : start + room])
            for line, ids in enumerate(encoded)
            for start in range(0, len(ids), room)
        ]
        copies = [(line, ids, place) for line, ids in parts for place in range(1, len(ids) + 1)]
        nats, device = [0.0] * len(lines), next(self.model.parameters()).device
        for batch in similar_lengths([len(ids) + 2 for _, ids, _ in copies]):
            owners, rows, places = zip(*(copies[index] for index in batch), strict=True)
            tokens = torch.from_numpy(sentences(rows)).to(device)
            masked = one_hot(torch.tensor(places, device=device), tokens.shape[1]).bool()
            logits = self._logits(tokens.masked_fill(masked, self.vocabulary.mask), masked)
            losses = cross_entropy(logits.float(), tokens[masked], reduction="none")
            for line, loss in zip(owners, losses.tolist(), strict=True):
                nats[line] += loss
        return [
            LineScore(n, len(ids), ids.count(UNK)) for n, ids in zip(nats, encoded, strict=True)
        ]

    def evaluate(
        self, data: str | os.PathLike[str], split: str = "test", read_as: ReadAs = AS_DETECTED
    ) -> LanguageModelScores:
        """The scores of `wlm evaluate`, on text in any corpus format or on a prepared `split`."""
        lines = read_token_lines(Path(data), self.vocabulary, split, read_as)
        masked, warped = (
            self._task.warp_lines(lines, warper, EVALUATION_SEED, self.block_length)
            for warper in (self._task.warper_at(ALL_MASKED), self._task.warper)
        )
        return score_warped_text(
            self.model, self.vocabulary, masked=masked, warped=warped, source=data
        )

    def _logits(self, tokens: Tensor, wanted: Tensor) -> Tensor:
        """The logits [positions, symbols] where `wanted` [batch, length] is true."""
        lengths = (tokens != PAD).sum(dim=1)
        net_input = {"src_tokens": tokens, "src_lengths": lengths, "masked_tokens": wanted}
        return logits_at(self.model, net_input)
