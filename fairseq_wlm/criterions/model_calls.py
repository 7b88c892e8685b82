"""Call any fairseq model on a warped batch: ours, RoBERTa, or a plain `FairseqEncoderModel`."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import torch
from fairseq.models import FairseqEncoderModel
from torch import Tensor, nn

from fairseq_wlm.errors import WlmError


def call_model(model: Any, inputs: Mapping[str, Any]) -> tuple[Any, Mapping[str, Any]]:
    """The model's output at the labelled positions, and its second output if it has one.

    The first is logits, [labels, symbols], unless the model made a loss of `inputs["targets"]`.
    """
    names = _input_names(model)
    output = model(**{key: each for key, each in inputs.items() if names is None or key in names})
    output, extra = output if isinstance(output, tuple) else (output, {})
    if isinstance(output, Mapping):  # As `FairseqEncoderModel.get_normalized_probs` expects.
        output = output["encoder_out"]
        output = output[0] if isinstance(output, list) else output
    if torch.is_tensor(output) and output.dim() == 3:
        labelled = inputs["masked_tokens"]
        if output.shape[:2] != labelled.shape:
            raise WlmError(
                f"the model gave {list(output.shape)} for tokens of {list(labelled.shape)}. "
                "Have it return logits as [batch, length, symbols]."
            )
        output = output[labelled]
    return output, extra if isinstance(extra, Mapping) else {}


def logits_at(model: Any, net_input: Mapping[str, Any]) -> Tensor:
    """Any model's logits where `net_input["masked_tokens"]` is true: [labels, symbols]."""
    return call_model(model, net_input)[0]


def _input_names(model: Any) -> frozenset[str] | None:
    """The keywords that the model takes, or None if it takes any."""
    while isinstance(getattr(model, "module", None), nn.Module):  # Wrappers for several workers.
        model = model.module
    names, takes_any = _keywords(type(model).forward)
    if takes_any and isinstance(model, FairseqEncoderModel):  # It hands the rest to its encoder.
        inner_names, takes_any = _keywords(type(model.encoder).forward)
        names |= inner_names
    return None if takes_any else names


@cache
def _keywords(forward: Callable[..., Any]) -> tuple[frozenset[str], bool]:
    """The names of a function's parameters, and whether it has `**kwargs`."""
    parameters = inspect.signature(forward).parameters
    return frozenset(parameters), any(e.kind is e.VAR_KEYWORD for e in parameters.values())
