"""AMBERT's coarse (phrase) stream: its embeddings, and the hybrid variant's joint pass."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.extensions.ambert.phrases import Segmenter
from fairseq_wlm.models.encoder import Encoder
from fairseq_wlm.models.initialization import embedding_std
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.text.vocabulary import PAD


class CoarseTable(nn.Module):
    """The coarse stream's embedding table, in the variants that share the encoder's layers."""

    def __init__(self, symbols: int, width: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(symbols, width)
        nn.init.normal_(self.tokens.weight, std=embedding_std(width))


def coarse_inputs(segment: Segmenter, inputs: Mapping[str, Tensor]) -> dict[str, Any]:
    """The coarse tokens, and for each fine position the flat coarse position that covers it."""
    grains = segment(inputs["src_tokens"].numpy())
    tokens, covering = map(torch.from_numpy, (grains.tokens, grains.covering))
    covering = (covering + torch.arange(len(tokens))[:, None] * tokens.shape[1]).flatten()
    real = true_positions(tokens != PAD)
    return {"coarse": {"src_tokens": tokens, "real_indices": real, "covering": covering}}


def read_together(
    encoder: Encoder,
    table: nn.Embedding,
    tokens: Sequence[Tensor],
    wanted: Sequence[Tensor],
    isolate: bool,
    real: Sequence[Tensor | None] = (None, None),
) -> list[Tensor]:
    """Encode the fine and coarse tokens as one sequence, with positions restarting at each."""
    packings = list(map(Packing.of_tokens, tokens, real))
    embedded = map(encoder.embed, tokens, packings, (None, table))
    states = torch.cat(list(map(Packing.pad, packings, embedded)), dim=1)
    is_real = torch.cat([packing.is_real for packing in packings], dim=1)
    fine, length = tokens[0].shape[1], is_real.shape[1]
    groups = torch.arange(length, device=states.device) < fine if isolate else None

    def joined(by_grain: Iterable[Any]) -> list[Tensor]:
        return [
            positions // each.shape[1] * length + positions % each.shape[1] + offset
            for positions, each, offset in zip(by_grain, tokens, (0, fine), strict=True)
        ]

    positions = torch.cat(joined(each.positions for each in packings)).sort().values
    packing, places = Packing(is_real, positions, groups), joined(wanted)
    output = encoder.transform(packing.pack(states.flatten(0, 1)), packing, torch.cat(places))
    return list(output.split(list(map(len, places))))


def with_phrases(rows: Tensor, phrases: Sequence[Sequence[int]]) -> Tensor:
    """Extend an embedding table or bias with a row per phrase: the mean of its pieces' rows."""
    pieces = torch.tensor([id_ for phrase in phrases for id_ in phrase], device=rows.device)
    offsets = pieces.new_tensor(list(accumulate(map(len, phrases), initial=0))[:-1])
    means = functional.embedding_bag(pieces, rows.view(len(rows), -1).float(), offsets)
    return torch.cat([rows, means.view(-1, *rows.shape[1:]).to(rows.dtype)])
