"""The losses that a model adds to its pre-training, from token heads of its own."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from fairseq_wlm.metrics.language_model import TokenCounts
from fairseq_wlm.runtime.heads import Sums


def add_token_losses(
    loss: Tensor, log: Mapping[str, Any], extra: Mapping[str, Any]
) -> tuple[Tensor, int, dict[str, Any]]:
    """A criterion's result, with each `TokenLoss` in `extra["token_losses"]` added to it."""
    size = log["sample_size"]
    counts: dict[str, Any] = {}
    for name, (summed, nats, _) in extra.get("token_losses", {}).items():
        loss, size = loss + summed, size + len(nats)
        counts |= {f"{name}_nats": summed.detach(), f"{name}_labels": len(nats)}
    return loss, size, {**counts, **log, "loss": loss.detach(), "sample_size": size}


def perplexities(sums: Sums) -> dict[str, float | None]:
    """`NAME_ppl` for each name whose `NAME_nats` and `NAME_labels` are logged."""
    names = (key.removesuffix("_nats") for key in sums if key.endswith("_nats"))
    return {
        f"{name}_ppl": TokenCounts(
            labels=sums[f"{name}_labels"], correct=0, nats=sums[f"{name}_nats"]
        ).perplexity
        for name in names
    }
