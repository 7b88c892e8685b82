"""Weight initialisation.

From wholly random weights, a masked model spends thousands of updates at the unigram
perplexity, until its attention finds the neighbouring tokens: all of a short run. So, unless
`weight_init` is `normal`, positions start as sinusoids in a few dimensions, and two heads of each
layer start out looking one token to the left and to the right. Every weight is trained as usual
from there.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

# A head's attention logit for its neighbour at the start; for far tokens it is near 0.
_NEIGHBOUR_LOGIT = 10


def linear_std(width: int) -> float:
    """BERT's 0.02 at a width of 512, and more for narrower models."""
    return 0.45 / math.sqrt(width)


def embedding_std(width: int) -> float:
    return 0.8 / math.sqrt(width)


def initialize_linears(module: nn.Module, width: int) -> None:
    for linear in module.modules():
        if isinstance(linear, nn.Linear):
            nn.init.normal_(linear.weight, std=linear_std(width))
            nn.init.zeros_(linear.bias)


@torch.no_grad()
def attend_to_neighbours(positions: Tensor, query_key_values: Sequence[Tensor], heads: int) -> None:
    """Fill the position table, and add to each layer's [3 * width, width] projection."""
    length, width = positions.shape
    head_width = width // heads
    waves = min(head_width // 2, width // 8)
    positions.zero_()
    if waves == 0:
        return
    frequencies = 0.9 * math.pi * torch.logspace(0, -1.5, waves)
    angles = torch.arange(length)[:, None] * frequencies
    used = 2 * waves
    # Position and token each give half of an embedding's variance.
    amplitude = embedding_std(width) * math.sqrt(width / waves)
    positions[:, :used] = amplitude * torch.cat([angles.sin(), angles.cos()], dim=1)

    gain = math.sqrt(_NEIGHBOUR_LOGIT * math.sqrt(head_width) / (width / 2))
    for head, offset in enumerate((-1, 1)[:heads]):
        cos, sin = (frequencies * offset).cos().diag(), (frequencies * offset).sin().diag()
        # This rotation turns the sinusoids of position p into those of p + offset.
        shift = torch.cat([torch.cat([cos, sin], dim=1), torch.cat([-sin, cos], dim=1)])
        for projection in query_key_values:
            query, key, _ = projection.view(3, heads, head_width, width)[:, head, :used, :used]
            query += gain * shift
            key += gain * torch.eye(used)
