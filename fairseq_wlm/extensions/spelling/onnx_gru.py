"""The detector's GRU, in a form that can be exported to ONNX."""

import torch
from torch import Tensor, nn


class OnnxGru(nn.Module):
    """ONNX's own GRU operator. The exporter would unroll torch's to the example's length."""

    def __init__(self, gru: nn.GRU, opset: int) -> None:
        super().__init__()
        self.units, self.opset = gru.hidden_size, opset

        def stacked(name: str) -> Tensor:
            """[directions, gates * units, ...], with ONNX's order of the gates."""
            both = (getattr(gru, f"{name}_l0{way}").detach().chunk(3) for way in ("", "_reverse"))
            return torch.stack([torch.cat([update, reset, new]) for reset, update, new in both])

        self.of_inputs = nn.Buffer(stacked("weight_ih"))
        self.of_states = nn.Buffer(stacked("weight_hh"))
        self.biases = nn.Buffer(torch.cat([stacked("bias_ih"), stacked("bias_hh")], dim=1))

    def forward(self, inputs: Tensor) -> tuple[Tensor]:
        """[1, length, width] to [1, length, 2 * units]."""
        states = torch.onnx.ops.symbolic(
            "GRU",
            (inputs.transpose(0, 1), self.of_inputs, self.of_states, self.biases),
            {"hidden_size": self.units, "direction": "bidirectional", "linear_before_reset": 1},
            dtype=inputs.dtype,
            shape=(inputs.shape[1], 2, 1, self.units),
            version=self.opset,
        )
        return (states.flatten(1)[None],)
