"""Inference with a masked or warped language model: fill, score and evaluate."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

import torch
from fairseq.utils import apply_to_sample
from torch.nn.functional import cross_entropy, one_hot

from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.data.token_lines import BinarizedLines, TokenLines
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.inference.filling import Filling, cut_around_masks, describe_filling
from fairseq_wlm.inference.scoring import LineScore, Scorer
from fairseq_wlm.metrics.language_model import TokenCounts
from fairseq_wlm.tasks.warped_lm import WarpedLMTask
from fairseq_wlm.text.batching import TOKENS_PER_BATCH, sentences, similar_lengths
from fairseq_wlm.text.vocabulary import BOS, EOS, UNK, warn_of_unknown
from fairseq_wlm.text.warp import OPERATIONS, Operation
from fairseq_wlm.warping.rates import ALL_MASKED
from fairseq_wlm.warping.warper import Warper

EVALUATION_SEED = 0


class TokenScores(TypedDict):
    perplexity: float | None
    accuracy: float | None  # In percent.
    labels: int


class ObjectiveScores(TokenScores):
    operations: dict[str, TokenScores]


class LanguageModelScores(TokenScores):
    """Scores with 15% masked, comparable across models. `objective` uses the model's own warps."""

    objective: ObjectiveScores


class LanguageModel(Scorer):
    method = "pseudo-likelihood"

    def __init__(self, model: Any, task: WarpedLMTask) -> None:
        self.model = model
        self.vocabulary = task.vocabulary
        self.origin = task.task_state.origin
        self.rates = task.rates
        self.knows_insertions = bool(task.rates.insert_share or task.cfg.noise)
        self._task = task

    @torch.inference_mode()
    def fill(self, text: str, top: int = 5) -> Filling:
        """What `wlm fill` prints: candidates for each mask, and words that look inserted."""
        parts = cut_around_masks(text, self.vocabulary)
        ids = [BOS, *(id_ for part in parts for id_ in part.ids), EOS]
        if not parts:
            raise WlmError(
                "the text is empty. Give some words, with <mask> for each piece to fill."
            )
        if len(ids) > self.model.max_positions():
            raise WlmError(
                f"the text takes {len(ids)} positions, and the model has "
                f"{self.model.max_positions()}. Give a shorter one."
            )
        tokens = torch.tensor([ids], device=next(self.model.parameters()).device)
        logits, _ = self.model(tokens, masked_tokens=tokens > EOS)
        return describe_filling(
            text, parts, logits.float().softmax(dim=1).cpu(), self.vocabulary, top
        )

    @torch.inference_mode()
    def score(self, lines: Sequence[str]) -> list[LineScore]:
        """Pseudo-likelihood of each line: each piece in turn is masked and predicted."""
        encoded = self.vocabulary.encode_lines(lines)
        room = min(self._task.max_positions(), self.model.max_positions()) - 2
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
            logits, _ = self.model(
                tokens.masked_fill(masked, self.vocabulary.mask), masked_tokens=masked
            )
            losses = cross_entropy(logits.float(), tokens[masked], reduction="none")
            for line, loss in zip(owners, losses.tolist(), strict=True):
                nats[line] += loss
        return [
            LineScore(n, len(ids), ids.count(UNK)) for n, ids in zip(nats, encoded, strict=True)
        ]

    def evaluate(
        self, data: str | os.PathLike[str], split: str = "test", read_as: ReadAs = AS_DETECTED
    ) -> LanguageModelScores:
        """What `wlm evaluate` prints for text in any corpus format, or a prepared `split`."""
        lines = self._read(Path(data), split, read_as)
        masked = self._sums(lines, self._task.warper_at(ALL_MASKED))
        if not TokenCounts.read(masked).labels:
            raise WlmError(f"{data} has too little text to mask any of it. Give more.")
        own = self._sums(lines, self._task.warper)
        operations = {each.name: _scores(own, [each]) for each in OPERATIONS}
        used = {name: scores for name, scores in operations.items() if scores["labels"]}
        return {**_scores(masked), "objective": {**_scores(own), "operations": used}}

    def _read(self, data: Path, split: str, read_as: ReadAs) -> TokenLines:
        lines: TokenLines
        if is_prepared(data):
            folder = PreparedFolder(data).shards()[0]
            self.vocabulary.require_same("the checkpoint", folder.vocabulary, data)
            lines = BinarizedLines(folder.index_file(split))
        else:
            encoded = self.vocabulary.encode_lines(list(read_sentences(data, read_as)))
            warn_of_unknown(sum(ids.count(UNK) for ids in encoded), sum(map(len, encoded)), data)
            lines = TokenLines.of_lists(encoded)
        if not lines.lengths.any():
            raise WlmError(f"{data} has no text. Check that it is the right file.")
        return lines

    @torch.inference_mode()
    def _sums(self, lines: TokenLines, warper: Warper) -> Counter[str]:
        limit = min(self._task.max_positions(), self.model.max_positions())
        dataset = self._task.warp_lines(lines, warper, EVALUATION_SEED, limit)
        criterion = LabelShiftCriterion(self._task)
        device = next(self.model.parameters()).device
        sums: Counter[str] = Counter()
        for indices in dataset.batch_by_size(
            dataset.ordered_indices(), max(TOKENS_PER_BATCH, limit)
        ):
            batch = apply_to_sample(lambda tensor: tensor.to(device), dataset.batch(indices))
            _, _, log = criterion(self.model, batch)
            sums.update({key: float(value) for key, value in log.items()})
        return sums


def _scores(sums: Counter[str], operations: Sequence[Operation] = OPERATIONS) -> TokenScores:
    counts = TokenCounts.read(sums, operations)
    return {
        "perplexity": counts.perplexity,
        "accuracy": counts.accuracy,
        "labels": int(counts.labels),
    }
