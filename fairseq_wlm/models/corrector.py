"""The warped corrector: predict each piece's edit operation, and the piece to restore."""

from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.heads import LabelHead, TokenHead
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.runtime.correction.labels import ABSENT
from fairseq_wlm.text.vocabulary import BOS, EOS
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.training.kernels.token_loss import TokenLoss

# The operation head's outputs, in order.
ERRORS = (Operation.NONE, Operation.RAND, Operation.INSERT, Operation.DROP)


class CorrectionLosses(NamedTuple):
    tokens: TokenLoss
    detection: Tensor | None  # Summed over positions. None if the model has no detector.


class Guesses(NamedTuple):
    """Predicted errors, one element of each tensor per error. Positions index the flat batch."""

    positions: Tensor
    operations: Tensor
    pieces: Tensor
    confidences: Tensor


class CorrectionModel(WlmModel):
    substitutes_only: ClassVar[bool]

    def __init__(self, cfg: WlmConfig, symbols: int) -> None:
        super().__init__(cfg, symbols)
        self.token_head = TokenHead(self.shape, symbols)

    def guess(self, tokens: Tensor, suggestions: Tensor, writable: Tensor) -> Guesses:
        """Predict errors in `tokens` [batch, length]. `writable` masks the ids it may output."""
        raise NotImplementedError

    def score_tokens(self, states: Tensor, targets: Tensor | None = None) -> Any:
        return self.token_head(states, self.encoder.tokens.weight, targets)


class Neighbours(nn.Linear):
    """Adds a projection of both neighbours' states, which a small encoder is slow to learn.

    Without it, such a model cannot see that it has just filled a gap, and fills it again.
    """

    def __init__(self, width: int) -> None:
        super().__init__(2 * width, width, bias=False)
        nn.init.zeros_(self.weight)

    def forward(self, states: Tensor, tokens: Tensor) -> Tensor:  # type: ignore[override]
        """The inputs are packed, so mask the neighbours that belong to another sentence."""
        before = states.roll(1, 0) * (tokens != BOS)[:, None]
        after = states.roll(-1, 0) * (tokens != EOS)[:, None]
        return states + super().forward(torch.cat([before, after], dim=1))


class WarpedCorrector(CorrectionModel):
    """Adds an operation head, since the token head cannot tell a substitution from a deletion."""

    substitutes_only = False

    def __init__(self, cfg: WlmConfig, symbols: int) -> None:
        super().__init__(cfg, symbols)
        width = self.shape.encoder_embed_dim
        self.operation_head = LabelHead(self.shape, len(ERRORS), cfg.dropout)
        self.evidence = nn.Linear(2 * (2 * width + len(ERRORS)), width, bias=False)
        self.gap = nn.Linear(width, width)  # From a piece's state to that of the gap before it.
        self.below, self.above = Neighbours(width), Neighbours(width)
        for weights in (*self.evidence.parameters(), *self.gap.parameters()):
            nn.init.zeros_(weights)
        self.errors: Tensor
        self.register_buffer("errors", torch.tensor(ERRORS), persistent=False)

    def forward(
        self,
        src_tokens: Tensor,
        suggestions: Tensor,
        operations: Tensor,
        targets: Tensor,
        real_indices: Tensor,
        label_indices: Tensor,
    ) -> CorrectionLosses:
        packing = Packing.of_tokens(src_tokens, real_indices)
        states = self._read(src_tokens, suggestions, packing)
        operations = operations.flatten()
        classes = torch.bucketize(packing.pack(operations), self.errors)
        logits = self.operation_head(states).float()
        labelled = states.index_select(0, packing.rows(label_indices))
        return CorrectionLosses(
            self.score_tokens(self._facing(labelled, operations[label_indices]), targets),
            functional.cross_entropy(logits, classes, reduction="sum"),
        )

    def guess(self, tokens: Tensor, suggestions: Tensor, writable: Tensor) -> Guesses:
        packing = Packing.of_tokens(tokens)
        states = self._read(tokens, suggestions, packing)
        chances, classes = self.operation_head(states).float().softmax(dim=1).max(dim=1)
        rows = true_positions((classes > 0) & (packing.pack(tokens.flatten()) != BOS))
        operations = self.errors[classes[rows]]
        logits = self.score_tokens(self._facing(states[rows], operations))
        likelihoods, pieces = (logits.float().softmax(dim=1) * writable).max(dim=1)
        confidences = chances[rows] * torch.where(operations == Operation.INSERT, 1, likelihoods)
        return Guesses(true_positions(packing.is_real)[rows], operations, pieces, confidences)

    def _read(self, tokens: Tensor, suggestions: Tensor, packing: Packing) -> Tensor:
        """`suggestions` [batch, length, 2, hypotheses] is each hypothesis's edit: operation, piece.

        Hypothesis 0 is the uncorrected text, which shows what earlier rounds replaced.
        """
        packed = packing.pack(suggestions.flatten(0, 1))
        votes = [self._vote(*group.unbind(1)) for group in (packed[..., :1], packed[..., 1:])]
        evidence = self.evidence(torch.cat(votes, dim=1))
        ids = packing.pack(tokens.flatten())
        states = self.below(self.encoder.embed(tokens, packing) + evidence, ids)
        return self.above(self.encoder.transform(states, packing), ids)

    def _vote(self, operations: Tensor, pieces: Tensor) -> Tensor:
        """Pool the hypotheses: mean embedding of RAND's and DROP's pieces, and operation shares."""
        embedded = self.encoder.tokens(pieces)
        embedded = functional.layer_norm(embedded, embedded.shape[2:])
        voters = (operations != ABSENT).sum(dim=1).clamp(min=1)[:, None, None]
        votes = ((operations[..., None] == self.errors) / voters).to(embedded.dtype)
        proposed = (votes[..., 1::2].transpose(1, 2) @ embedded).flatten(1)
        return torch.cat([proposed, votes.sum(dim=1)], dim=1)

    def _facing(self, states: Tensor, operations: Tensor) -> Tensor:
        return states + self.gap(states) * (operations == Operation.DROP)[:, None]
