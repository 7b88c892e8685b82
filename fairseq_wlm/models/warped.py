"""The encoder with a head for tokens, which pre-training trains."""

from typing import Any

import torch
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.heads import Pooler, TokenHead
from fairseq_wlm.models.packing import true_positions
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.training.kernels.token_loss import TokenLoss


class WarpedModel(WlmModel):
    """The model for pre-training. It is called as fairseq's RoBERTa is, so either can be trained.

    A subclass may return more losses in the second output, as `{"token_losses": {name: loss}}`.
    Their labels count in training as the main ones do, and each is logged as `NAME_ppl`.
    """

    def __init__(self, cfg: WlmConfig, symbols: int) -> None:
        super().__init__(cfg, symbols)
        self.token_head = TokenHead(self.shape, symbols)
        if self.shape.family == "bert":
            # BERT comes with one trained, which is kept for fine-tuning.
            self.pooler = Pooler(self.shape).requires_grad_(False)

    def forward(
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor | None = None,
        targets: Tensor | None = None,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
        *,
        src_lengths: Tensor | None = None,
        features_only: bool = False,
        return_all_hiddens: bool = False,
    ) -> tuple[Tensor | TokenLoss, dict[str, Any]]:
        """Logits for every position, or only where `masked_tokens` [batch, length] is true.

        Given `targets` too, the result is their loss. `features_only` and `return_all_hiddens` are
        as in `extract_features`. `src_lengths` says no more than the padding does.
        """
        if masked_tokens is not None and getattr(masked_tokens, "dtype", None) != torch.bool:
            raise WlmError("the second argument is masked_tokens, a bool tensor. Name any other.")
        if masked_tokens is None or features_only or return_all_hiddens:
            return self.forward_unpacked(
                src_tokens, masked_tokens, targets, features_only, return_all_hiddens
            )
        states = self.encoder(
            src_tokens, true_positions(masked_tokens, label_indices), real_indices
        )
        return self.token_head(states, self.encoder.tokens.weight, targets), {}

    def forward_unpacked(
        self,
        src_tokens: Tensor,
        masked_tokens: Tensor | None,
        targets: Tensor | None,
        features_only: bool,
        return_all_hiddens: bool,
    ) -> tuple[Tensor | TokenLoss, dict[str, Any]]:
        """`forward` with a state for every position, which training has no need of."""
        if features_only and masked_tokens is not None:
            raise WlmError("features_only gives every position. Leave out masked_tokens.")
        if targets is not None and masked_tokens is None:
            raise WlmError("targets are for the positions of masked_tokens. Give both.")
        features, extra = self.extract_features(src_tokens, return_all_hiddens)
        if features_only:
            return features, extra
        states = features.flatten(0, 1) if masked_tokens is None else features[masked_tokens]
        output = self.token_head(states, self.encoder.tokens.weight, targets)
        return output.unflatten(0, src_tokens.shape) if masked_tokens is None else output, extra
