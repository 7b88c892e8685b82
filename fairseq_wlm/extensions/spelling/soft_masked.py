"""Soft-Masked BERT (Zhang, Huang, Liu and Li, 2020), with its baselines as options.

A detector gives each piece its probability p of being wrong. The encoder then reads
`p * <mask> + (1 - p) * piece`, and the piece's own embedding is added to the output.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from fairseq.models import register_model
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.spelling.onnx_gru import OnnxGru
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.corrector import CorrectionLosses, CorrectionModel, Guesses
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.models.wlm import MoreInputs
from fairseq_wlm.text.vocabulary import EOS, PAD
from fairseq_wlm.text.warp import Ints, Operation
from fairseq_wlm.training.options import option

MASKINGS = ("soft", "hard", "none")

# The order in which a GRU reads the packed tokens, and how many it reads at each step. The counts
# are an array, which fairseq leaves on the host, where the GRU needs them.
Schedule = tuple[Tensor, Ints]


@dataclass
class SoftMaskedConfig(WlmConfig):
    masking: str = option("soft", "soft, hard, or none for BERT without a detector")
    hard_threshold: float = option(0.95, "mask where p is higher")
    no_residual: bool = option(False, "do not add the input's embedding")
    detector_dim: int = option(256, "units in each direction of the GRU")


class Detector(nn.Module):
    """A bidirectional GRU that scores how likely each piece is to be wrong."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.gru: Any = nn.GRU(width, units, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * units, 1)
        # Few pieces are wrong. Starting at p = 0.5 would half-mask every piece.
        nn.init.constant_(self.output.bias, -3)

    def forward(
        self, embedded: Tensor, packing: Packing, schedule: Schedule | None = None
    ) -> Tensor:
        """Logits, [tokens]. The GRU never runs over padding."""
        if packing.positions is None:  # An exported corrector reads one text at a time.
            return self.output(self.gru(embedded[None])[0])[0, :, 0]
        order, sizes = schedule or _schedule(packing.is_real.cpu())
        order = order.to(embedded.device)
        states, _ = self.gru(PackedSequence(embedded[order], torch.from_numpy(sizes)))
        logits = self.output(states.data)[:, 0]
        return torch.empty_like(logits).index_copy_(0, order, logits)


def _schedule(is_real: Tensor) -> Schedule:
    numbers = is_real.flatten().cumsum(0).view_as(is_real) - 1
    packed = pack_padded_sequence(numbers, is_real.sum(dim=1), True, enforce_sorted=False)
    return packed.data, packed.batch_sizes.numpy()


def _with_schedule(inputs: Mapping[str, Tensor]) -> dict[str, Any]:
    return {"schedule": _schedule(inputs["src_tokens"] != PAD)}


@register_model("soft_masked", dataclass=SoftMaskedConfig)
class SoftMaskedBert(CorrectionModel):
    substitutes_only = True

    def __init__(self, cfg: SoftMaskedConfig, symbols: int) -> None:
        super().__init__(cfg, symbols)
        if cfg.masking not in MASKINGS:
            raise WlmError(f"masking is {cfg.masking!r}. Choose from {', '.join(MASKINGS)}.")
        if cfg.detector_dim < 1 or not 0 <= cfg.hard_threshold <= 1:
            raise WlmError("give detector_dim as 1 or more, and hard_threshold from 0 to 1.")
        has_detector = cfg.masking != "none"
        width = self.shape.encoder_embed_dim
        self.detector = Detector(width, cfg.detector_dim) if has_detector else None
        self.hard_threshold = cfg.hard_threshold if cfg.masking == "hard" else None
        self.has_residual = has_detector and not cfg.no_residual
        self.mask = symbols - 2

    @classmethod
    def build_model(cls, cfg: SoftMaskedConfig, task: Any) -> "SoftMaskedBert":
        if not hasattr(task, "model_class"):
            raise WlmError("soft_masked is a corrector. Train it with the task correction.")
        return cls(cfg, len(task.source_dictionary))

    @property
    def more_inputs(self) -> MoreInputs:
        return _with_schedule

    def prepare_for_onnx(self, opset: int) -> None:
        if self.detector is not None:
            self.detector.gru = OnnxGru(self.detector.gru, opset)

    def forward(
        self,
        src_tokens: Tensor,
        operations: Tensor,
        targets: Tensor,
        real_indices: Tensor,
        label_indices: Tensor,
        schedule: Schedule | None = None,
    ) -> CorrectionLosses:
        states, logits = self.read(src_tokens, label_indices, real_indices, schedule)
        detection = None
        if logits is not None:
            is_wrong = (operations.flatten()[label_indices] == Operation.RAND).float()
            detection = functional.binary_cross_entropy_with_logits(
                logits.float(), is_wrong, reduction="sum"
            )
        return CorrectionLosses(self.score_tokens(states, targets), detection)

    def guess(self, tokens: Tensor, suggestions: Tensor, writable: Tensor) -> Guesses:
        positions = true_positions(tokens > EOS)
        states, _ = self.read(tokens, positions)
        # In slices, since every position has a row as long as the vocabulary.
        slices = [states] if torch.compiler.is_exporting() else states.split(512)
        best = [self.score_tokens(each).float().softmax(dim=1).max(dim=1) for each in slices]
        confidences, pieces = (torch.cat(part) for part in zip(*best, strict=True))
        rows = true_positions((pieces != tokens.flatten()[positions]) & writable[pieces])
        operations = torch.full_like(rows, Operation.RAND)
        return Guesses(positions[rows], operations, pieces[rows], confidences[rows])

    def read(
        self,
        tokens: Tensor,
        wanted: Tensor,
        real: Tensor | None = None,
        schedule: Schedule | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        """The output states and the detector's logits, at the positions `wanted`."""
        packing = Packing.of_tokens(tokens, real)
        embedded = self.encoder.embed(tokens, packing)
        if self.detector is None:
            return self.encoder.transform(embedded, packing, wanted), None
        logits = self.detector(embedded, packing, schedule)
        errors = logits.sigmoid() * (packing.pack(tokens.flatten()) > EOS)
        if self.hard_threshold is not None:
            errors = errors > self.hard_threshold
        # Each mask has its own position, or a piece with p near 1 would lose its place.
        masks = self.encoder.embed(torch.full_like(tokens, self.mask), packing).detach()
        mixed = torch.lerp(embedded, masks, errors[:, None].to(embedded.dtype))
        states, rows = self.encoder.transform(mixed, packing, wanted), packing.rows(wanted)
        return states + embedded[rows] if self.has_residual else states, logits[rows]
