"""A post-LayerNorm transformer encoder that skips padding everywhere except in attention.

States are packed, [tokens, width], and are padded into a batch only for attention. The caller
says which positions it will read, and the last layer computes no others.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.models import initialization
from fairseq_wlm.models.config import Shape
from fairseq_wlm.models.packing import Packing
from fairseq_wlm.text.vocabulary import EOS, PAD
from fairseq_wlm.training.kernels.dropout import Dropout
from fairseq_wlm.training.kernels.linear import in_buckets, is_cpu_autocast


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape, dropout: float, attention_dropout: float) -> None:
        super().__init__()
        width = shape.encoder_embed_dim
        self.heads = shape.encoder_attention_heads
        self.attention_dropout = Dropout(attention_dropout)
        self.dropout = Dropout(dropout)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, shape.layer_norm_eps)
        self.expand = nn.Linear(width, shape.encoder_ffn_embed_dim)
        self.contract = nn.Linear(shape.encoder_ffn_embed_dim, width)
        self.output_norm = nn.LayerNorm(width, shape.layer_norm_eps)

    def forward(self, states: Tensor, packing: Packing, wanted: Tensor | None = None) -> Tensor:
        attended = self._attend(states, packing)
        if wanted is None:
            attended = packing.pack(attended)
        else:
            attended = attended.index_select(0, wanted)
            states = states.index_select(0, packing.rows(wanted))
        update = in_buckets(self.attention_output, attended)
        states = self.attention_norm(states + self.dropout(update))
        return self.output_norm(states + self.dropout(in_buckets(self._feed_forward, states)))

    def _feed_forward(self, states: Tensor) -> Tensor:
        return self.contract(functional.gelu(self.expand(states)))

    def _attend(self, states: Tensor, packing: Packing) -> Tensor:
        """[tokens, width] to [batch * length, width]."""
        projected = in_buckets(self.query_key_value, states)
        if not is_cpu_autocast(states):
            return self._attend_to(projected, packing)
        with torch.autocast("cpu", enabled=False):  # Attention has too many shapes for bfloat16.
            return self._attend_to(projected.float(), packing)

    def _attend_to(self, projected: Tensor, packing: Packing) -> Tensor:
        by_head = packing.pad(projected).unflatten(2, (3 * self.heads, -1))
        query, key, value = by_head.transpose(1, 2).chunk(3, dim=1)
        is_real, dropout = packing.visible(), self.attention_dropout
        if (dropout.is_active and query.is_cpu) or torch.compiler.is_exporting():
            # torch has no fused kernel here, and its fallback has slow masks and needless steps.
            scores = (query * query.shape[3] ** -0.5) @ key.transpose(2, 3)
            scores += torch.where(is_real, 0, -math.inf)
            attended = dropout(scores.softmax(dim=3)) @ value
        else:
            rate = dropout.rate if dropout.is_active else 0.0
            attended = functional.scaled_dot_product_attention(query, key, value, is_real, rate)
        return attended.transpose(1, 2).reshape(-1, self.attention_output.in_features)


class Encoder(nn.Module):
    def __init__(
        self,
        shape: Shape,
        symbols: int,
        dropout: float,
        attention_dropout: float,
        weight_init: str = "neighbours",
    ) -> None:
        super().__init__()
        width, narrow = shape.encoder_embed_dim, shape.embedding_width
        self.reads_pairs = False
        self.position_offset = shape.position_offset
        self.tokens = nn.Embedding(symbols, narrow)
        self.positions = nn.Embedding(shape.position_offset + shape.max_positions, narrow)
        self.token_types = nn.Embedding(shape.token_types, narrow) if shape.token_types else None
        self.embedding_norm = nn.LayerNorm(narrow, shape.layer_norm_eps)
        self.widen = nn.Identity() if narrow == width else nn.Linear(narrow, width)
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            EncoderLayer(shape, dropout, attention_dropout) for _ in range(shape.encoder_layers)
        )
        initialization.initialize_linears(self, width)
        nn.init.normal_(self.tokens.weight, std=initialization.embedding_std(narrow))
        if self.token_types is not None:
            nn.init.zeros_(self.token_types.weight)
        projections = [layer.get_parameter("query_key_value.weight") for layer in self.layers]
        if weight_init == "normal":
            nn.init.normal_(self.positions.weight, std=initialization.embedding_std(narrow))
        elif narrow == width:
            initialization.attend_to_neighbours(
                self.positions.weight, projections, shape.encoder_attention_heads
            )

    def forward(self, tokens: Tensor, wanted: Tensor, real: Tensor | None = None) -> Tensor:
        """States [len(wanted), width] at the positions `wanted` of `tokens` [batch, length]."""
        return self._encode(tokens, Packing.of_tokens(tokens, real), wanted)

    def compile_layers(self, backend: str = "inductor") -> None:
        """Apply torch.compile. The layers share two graphs, for any batch size and length."""
        for layer in self.layers:
            layer.compile(dynamic=True, backend=backend)

    def every_state(self, tokens: Tensor) -> Tensor:
        """States [batch, length, width], without packing, so the graph can be exported."""
        return self._encode(tokens, Packing(tokens != PAD, None), None).view(*tokens.shape, -1)

    def hidden_states(self, tokens: Tensor) -> Iterator[Tensor]:
        """The embeddings and then each layer's states, all [batch, length, width]."""
        packing = Packing(tokens != PAD, None)
        states = self.embed(tokens, packing)
        yield states.view(*tokens.shape, -1)
        for layer in self.layers:
            states = layer(states, packing)
            yield states.view(*tokens.shape, -1)

    def embed(self, tokens: Tensor, packing: Packing, table: nn.Embedding | None = None) -> Tensor:
        """The first layer's input, [tokens, width]. `table` replaces the token embeddings."""
        columns = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
        states = (table or self.tokens)(packing.pack(tokens.flatten()))
        if self.token_types is not None and self.reads_pairs and len(self.token_types.weight) > 1:
            is_second = (tokens == EOS).cumsum(dim=1) > (tokens == EOS)
            states = states + self.token_types(packing.pack(is_second.flatten()).long())
        elif self.token_types is not None:
            states = states + self.token_types.weight[0]
        states = states + self.positions(packing.pack(columns.flatten()) + self.position_offset)
        return self.widen(self.dropout(self.embedding_norm(states)))

    def transform(self, states: Tensor, packing: Packing, wanted: Tensor | None = None) -> Tensor:
        *earlier, last = self.layers
        for layer in earlier:
            states = layer(states, packing)
        return last(states, packing, wanted)

    def _encode(self, tokens: Tensor, packing: Packing, wanted: Tensor | None) -> Tensor:
        return self.transform(self.embed(tokens, packing), packing, wanted)
