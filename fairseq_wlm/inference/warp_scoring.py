"""Score a pre-trained model on warped text: its losses, and what it answers for each token."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypedDict

import torch
from fairseq.utils import apply_to_sample
from torch import Tensor
from torch.nn.functional import cross_entropy

from fairseq_wlm.criterions.model_calls import logits_at
from fairseq_wlm.data.batch_dataset import Batch
from fairseq_wlm.data.token_lines import BinarizedLines, TokenLines
from fairseq_wlm.data.warp_dataset import WarpDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.metrics.language_model import TokenCounts
from fairseq_wlm.metrics.warp_answers import AnswerCounts, AnswerShares
from fairseq_wlm.text.batching import TOKENS_PER_BATCH
from fairseq_wlm.text.vocabulary import EOS, UNK, Vocabulary, warn_of_unknown
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.warping.operations import all_operations

EVALUATION_SEED = 0
# 128 MB in float32. With logits for every token, a large vocabulary needs smaller batches.
LOGITS_PER_BATCH = 1 << 25


class TokenScores(TypedDict):
    perplexity: float | None
    accuracy: float | None  # In percent.
    labels: int


class ObjectiveScores(TokenScores):
    """Scores over the labels of some warps, and the model's answers for every token."""

    operations: dict[str, TokenScores]
    answers: dict[str, AnswerShares]
    insert_precision: float | None
    insert_recall: float | None


class LanguageModelScores(TokenScores):
    """Scores with 15% masked, comparable across models. `objective` has those under warps."""

    objective: ObjectiveScores


def read_token_lines(data: Path, vocabulary: Vocabulary, split: str, read_as: ReadAs) -> TokenLines:
    """The ids of a text in any corpus format, or of a prepared folder's `split`."""
    lines: TokenLines
    if is_prepared(data):
        folder = PreparedFolder(data).shards()[0]
        vocabulary.require_same("the checkpoint", folder.vocabulary, data)
        lines = BinarizedLines(folder.index_file(split))
    else:
        encoded = vocabulary.encode_lines(list(read_sentences(data, read_as)))
        warn_of_unknown(sum(ids.count(UNK) for ids in encoded), sum(map(len, encoded)), data)
        lines = TokenLines.of_lists(encoded)
    if not lines.lengths.any():
        raise WlmError(f"{data} has no text. Check that it is the right file.")
    return lines


@torch.inference_mode()
def score_warped_text(
    model: Any, vocabulary: Vocabulary, *, masked: WarpDataset, warped: WarpDataset, source: object
) -> LanguageModelScores:
    """A model's scores on two datasets of the text in `source`: one masked, and one warped."""
    of_masks = _score_masks(model, masked)
    if not of_masks["labels"]:
        raise WlmError(f"{source} has too little text to mask any of it. Give more.")
    return {**of_masks, "objective": _score_warps(model, vocabulary, warped)}


def _score_masks(model: Any, dataset: WarpDataset) -> TokenScores:
    sums = _LabelSums()
    for batch in _batches(dataset, model, TOKENS_PER_BATCH):
        logits = logits_at(model, batch["net_input"])
        sums.add(batch["operations"], logits, _targets(batch))
    return sums.scores(list(sums.labels))


def _score_warps(model: Any, vocabulary: Vocabulary, dataset: WarpDataset) -> ObjectiveScores:
    sums, counts = _LabelSums(), AnswerCounts(vocabulary.insert)
    max_tokens = min(TOKENS_PER_BATCH, LOGITS_PER_BATCH // len(vocabulary))
    for batch in _batches(dataset, model, max_tokens):
        net_input, label_targets = batch["net_input"], _targets(batch)
        tokens, labelled = net_input["src_tokens"], net_input["masked_tokens"]
        # <s>, <pad> and </s> are no part of the text, but a DROP may put its label on </s>.
        scored = labelled | (tokens > EOS)
        positions = {"masked_tokens": scored, "label_indices": scored.flatten().nonzero()[:, 0]}
        logits = logits_at(model, net_input | positions)

        inputs, is_label = tokens[scored], labelled[scored]
        sums.add(batch["operations"], logits[is_label], label_targets)
        untouched = torch.full_like(inputs, Operation.NONE.value)
        counts.add(
            operations=untouched.masked_scatter(is_label, batch["operations"]).cpu().numpy(),
            inputs=inputs.cpu().numpy(),
            targets=inputs.masked_scatter(is_label, label_targets).cpu().numpy(),
            answers=logits.argmax(dim=1).cpu().numpy(),
        )
        del logits  # Or it would be held while the next batch's are computed.
    names = {each.value: each.name for each in all_operations() if sums.labels[each.value]}
    return {
        **sums.scores(list(names)),
        "operations": {name: sums.scores([code]) for code, name in names.items()},
        "answers": counts.table(names),
        "insert_precision": counts.insert_precision,
        "insert_recall": counts.insert_recall,
    }


def _batches(dataset: WarpDataset, model: Any, max_tokens: int) -> Iterator[Batch]:
    """The dataset's batches, on the model's device. A block longer than `max_tokens` goes alone."""
    device = next(model.parameters()).device
    max_tokens = max(max_tokens, int(dataset.sizes.max()))
    for indices in dataset.batch_by_size(dataset.ordered_indices(), max_tokens):
        yield apply_to_sample(lambda tensor: tensor.to(device), dataset.batch(indices))


def _targets(batch: Batch) -> Tensor:
    return batch["target"][batch["net_input"]["masked_tokens"]]


class _LabelSums:
    """The labels, right answers and losses of each operation, by its code."""

    def __init__(self) -> None:
        self.labels: Counter[int] = Counter()
        self._correct: Counter[int] = Counter()
        self._nats: dict[int, float] = {}

    def add(self, operations: Tensor, logits: Tensor, targets: Tensor) -> None:
        nats = cross_entropy(logits.float(), targets, reduction="none").cpu().double()
        is_correct = logits.argmax(dim=1) == targets
        self.labels.update(operations.tolist())
        self._correct.update(operations[is_correct].tolist())
        for code, total in enumerate(torch.bincount(operations.cpu(), weights=nats).tolist()):
            self._nats[code] = self._nats.get(code, 0.0) + total

    def scores(self, codes: Sequence[int]) -> TokenScores:
        labels = sum(self.labels[code] for code in codes)
        counts = TokenCounts(
            labels=labels,
            correct=sum(self._correct[code] for code in codes),
            nats=sum(self._nats[code] for code in codes),
        )
        return TokenScores(perplexity=counts.perplexity, accuracy=counts.accuracy, labels=labels)
