"""Output heads: the language-model head, the pooler and the linear classifier."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.models.config import Shape
from fairseq_wlm.models.families import FAMILIES
from fairseq_wlm.models.initialization import embedding_std, initialize_linears
from fairseq_wlm.training.kernels.dropout import Dropout
from fairseq_wlm.training.kernels.linear import in_buckets
from fairseq_wlm.training.kernels.token_loss import TokenLoss, token_loss


class TokenHead(nn.Module):
    """Scores every symbol, by default with the encoder's own embedding matrix."""

    def __init__(self, shape: Shape, symbols: int) -> None:
        super().__init__()
        width = shape.embedding_width
        self.has_layer = shape.has_head_layers
        if self.has_layer:
            self.dense = nn.Linear(shape.encoder_embed_dim, width)
            self.norm = nn.LayerNorm(width, shape.layer_norm_eps)
            initialize_linears(self, width)
        self.bias = nn.Parameter(torch.zeros(symbols))
        self.weight: nn.Parameter | None = None
        if shape.untie_output:
            self.weight = nn.Parameter(torch.randn(symbols, width) * embedding_std(width))

    def forward(
        self, states: Tensor, embeddings: Tensor, targets: Tensor | None = None
    ) -> Tensor | TokenLoss:
        """Logits [labels, symbols]; or, given `targets`, the faster fused loss."""
        if self.has_layer:
            states = self.norm(in_buckets(self._transform, states).to(states.dtype))
        weight = embeddings if self.weight is None else self.weight
        if targets is None:
            return functional.linear(states, weight, self.bias)
        return token_loss(states, weight, self.bias, targets)

    def _transform(self, states: Tensor) -> Tensor:
        return functional.gelu(self.dense(states))


class Pooler(nn.Linear):
    """The layer between `<s>` and the intent, in every family but XLM."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape.encoder_embed_dim, shape.encoder_embed_dim)
        initialize_linears(self, shape.encoder_embed_dim)
        self._activation = getattr(functional, str(FAMILIES[shape.family].pooler))

    def forward(self, states: Tensor) -> Tensor:
        return self._activation(in_buckets(super().forward, states))


class LabelHead(nn.Module):
    def __init__(self, shape: Shape, labels: int, dropout: float, streams: int = 1) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(streams * shape.encoder_embed_dim, labels)
        initialize_linears(self, shape.encoder_embed_dim)

    def forward(self, states: Tensor) -> Tensor:
        return in_buckets(self.output, self.dropout(states))
