"""Score text with a left-to-right model from fairseq's `language_modeling` task."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from fairseq.data import Dictionary
from fairseq.tasks.language_modeling import LanguageModelingTask
from torch.nn.functional import nll_loss

from fairseq_wlm.data.labelled_dataset import pad_rows
from fairseq_wlm.inference.checkpoints import register_checkpoint_loader, restore_model
from fairseq_wlm.inference.scoring import LineScore, Scorer
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.text.batching import similar_lengths
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, UNK, Vocabulary
from fairseq_wlm.training.launch.process import MISMATCHED_MASKS


class CausalModel(Scorer):
    description = "a left-to-right language model"

    def __init__(self, model: Any, vocabulary: Vocabulary, task_cfg: Any) -> None:
        self.model = model
        self.vocabulary = vocabulary
        self._start = BOS if task_cfg.add_bos_token else EOS
        self._room = min(task_cfg.tokens_per_sample, model.max_decoder_positions())

    @torch.inference_mode()
    def score(self, lines: Sequence[str]) -> list[LineScore]:
        encoded = self.vocabulary.encode_lines(lines)
        # A part's last token is only a target, and is the next part's first input.
        parts = [
            (line, tokens[start : start + self._room + 1])
            for line, tokens in enumerate([self._start, *ids, EOS] for ids in encoded)
            for start in range(0, len(tokens) - 1, self._room)
        ]
        nats, device = [0.0] * len(lines), next(self.model.parameters()).device
        for batch in similar_lengths([len(tokens) for _, tokens in parts]):
            owners, rows = zip(*(parts[index] for index in batch), strict=True)
            tokens = pad_rows(rows, PAD).to(device)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", MISMATCHED_MASKS)
                scores = self.model.get_normalized_probs(self.model(tokens[:, :-1]), log_probs=True)
            losses = nll_loss(
                scores.transpose(1, 2), tokens[:, 1:], ignore_index=PAD, reduction="none"
            )
            for line, loss in zip(owners, losses.sum(dim=1).tolist(), strict=True):
                nats[line] += loss
        totals = zip(nats, encoded, strict=True)
        return [LineScore(total, len(ids) + 1, ids.count(UNK)) for total, ids in totals]


@register_checkpoint_loader
def load_causal_model(checkpoint: Checkpoint, device: str) -> CausalModel | None:
    if checkpoint.cfg.task._name != "language_modeling":
        return None
    vocabulary = checkpoint.task_state.vocabulary
    dictionary = Dictionary()  # Made here, since fairseq would look for it in the data folder.
    for entry in vocabulary.entries:
        dictionary.add_symbol(entry, overwrite=True)
    task = LanguageModelingTask(checkpoint.cfg.task, dictionary)
    model, _ = restore_model(checkpoint, device, task)
    return CausalModel(model, vocabulary, checkpoint.cfg.task)
