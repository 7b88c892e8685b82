"""Feed-forward and RNN language models, for fairseq's own `language_modeling` task.

That task gives each position the token before its target, so neither sees what it predicts.
"""

from dataclasses import dataclass
from typing import Any

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.models import FairseqDecoder, FairseqLanguageModel, register_model
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training.options import option


@dataclass
class ClassicConfig(FairseqDataclass):
    decoder_embed_dim: int = option(128, "width of a token's embedding")
    decoder_hidden_size: int = option(256, "tanh units")
    dropout: float = option(0.2, "on embeddings and hidden units")


@dataclass
class FeedForwardConfig(ClassicConfig):
    context_tokens: int = option(4, "how many earlier tokens it reads")
    direct_connections: bool = option(False, "also connect the embeddings straight to the output")


class _Decoder(FairseqDecoder):
    def __init__(self, cfg: ClassicConfig, dictionary: Any, features: int) -> None:
        super().__init__(dictionary)
        if (
            min(cfg.decoder_embed_dim, cfg.decoder_hidden_size, getattr(cfg, "context_tokens", 1))
            < 1
        ):
            raise WlmError(
                "give decoder_embed_dim, decoder_hidden_size and context_tokens as 1 or more."
            )
        self.tokens = nn.Embedding(len(dictionary), cfg.decoder_embed_dim, dictionary.pad())
        self.dropout = nn.Dropout(cfg.dropout)
        self.output = nn.Linear(features, len(dictionary))

    def output_layer(self, features: Tensor, **unused: Any) -> Tensor:
        return self.output(features)


class FeedForwardDecoder(_Decoder):
    def __init__(self, cfg: FeedForwardConfig, dictionary: Any) -> None:
        inputs = cfg.context_tokens * cfg.decoder_embed_dim
        super().__init__(cfg, dictionary, cfg.decoder_hidden_size + cfg.direct_connections * inputs)
        self.context, self.is_direct = cfg.context_tokens, cfg.direct_connections
        self.hidden = nn.Linear(inputs, cfg.decoder_hidden_size)

    def extract_features(self, tokens: Tensor, **unused: Any) -> tuple[Tensor, dict[str, Any]]:
        padded = functional.pad(tokens, (self.context - 1, 0), value=self.dictionary.pad())
        window = self.dropout(self.tokens(padded.unfold(1, self.context, 1)).flatten(2))
        hidden = self.dropout(self.hidden(window).tanh())
        return torch.cat([hidden, window], dim=2) if self.is_direct else hidden, {}


class RecurrentDecoder(_Decoder):
    def __init__(self, cfg: ClassicConfig, dictionary: Any) -> None:
        super().__init__(cfg, dictionary, cfg.decoder_hidden_size)
        self.hidden = nn.RNN(cfg.decoder_embed_dim, cfg.decoder_hidden_size, batch_first=True)

    def extract_features(self, tokens: Tensor, **unused: Any) -> tuple[Tensor, dict[str, Any]]:
        return self.dropout(self.hidden(self.dropout(self.tokens(tokens)))[0]), {}


@register_model("feed_forward_lm", dataclass=FeedForwardConfig)
class FeedForwardModel(FairseqLanguageModel):
    """Bengio, Ducharme, Vincent and Jauvin (2003): `b + W v + U tanh(d + A v)`."""

    @classmethod
    def build_model(cls, cfg: FeedForwardConfig, task: Any) -> "FeedForwardModel":
        return cls(FeedForwardDecoder(cfg, task.target_dictionary))


@register_model("rnn_lm", dataclass=ClassicConfig)
class RecurrentModel(FairseqLanguageModel):
    """A simple RNN: `h = tanh(U h + W w + b)`, with a softmax over the next token."""

    @classmethod
    def build_model(cls, cfg: ClassicConfig, task: Any) -> "RecurrentModel":
        return cls(RecurrentDecoder(cfg, task.target_dictionary))
