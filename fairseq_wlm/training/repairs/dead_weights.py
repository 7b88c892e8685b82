"""fairseq's encoder layer keeps a second copy of its weights, for an unused fast path."""

from fairseq.modules.transformer_layer import TransformerEncoderLayerBase
from torch import nn


def freeze_dead_weights(model: nn.Module) -> None:
    """`TransformerEncoderLayerBase`'s copies get no gradient, and DDP would wait for one."""
    for layer in model.modules():
        if isinstance(layer, TransformerEncoderLayerBase):
            for copy in layer.parameters(recurse=False):
                copy.requires_grad = False
