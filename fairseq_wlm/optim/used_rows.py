"""AdamW for an embedding table of which a small data set uses few rows.

A row that has never had a gradient has no momentum, so all that AdamW does to it is decay it. The
result is the dense optimizer's, which would read and write four whole tables to get it.
"""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

# Beyond this share, gathering the rows costs more than it saves.
_MOST_USED = 0.2


class UsedRows:
    """`state` is the table's entry in torch's AdamW, so that checkpoints suit either way."""

    def __init__(self, table: Tensor, state: dict[str, Tensor]) -> None:
        if not state:
            state["step"] = torch.zeros(())
            state["exp_avg"], state["exp_avg_sq"] = torch.zeros_like(table), torch.zeros_like(table)
        self._table, self._state = table, state
        self._is_used = state["exp_avg"].any(dim=1) | state["exp_avg_sq"].any(dim=1)

    @torch.no_grad()
    def step(self, options: dict[str, Any], grad_scale: Tensor) -> None:
        """Use up the table's sparse gradient, or leave a dense one for torch's own step."""
        assert self._table.grad is not None
        gradient = self._table.grad.coalesce()
        self._is_used[gradient.indices()[0]] = True
        rows = self._is_used.nonzero()[:, 0]
        if len(rows) > _MOST_USED * len(self._table):
            self._table.grad = gradient.to_dense()
            return
        self._table.grad = None
        tables = self._table, self._state["exp_avg"], self._state["exp_avg_sq"]
        weights, means, squares = parts = [table.index_select(0, rows) for table in tables]
        places = torch.searchsorted(rows, gradient.indices()[0])
        adamw(
            [weights],
            [torch.zeros_like(weights).index_copy_(0, places, gradient.values())],
            [means],
            [squares],
            max_exp_avg_sqs=[],
            state_steps=[self._state["step"]],
            fused=True,
            grad_scale=grad_scale,
            beta1=options["betas"][0],
            beta2=options["betas"][1],
            **{
                name: options[name] for name in ("lr", "eps", "weight_decay", "amsgrad", "maximize")
            },
        )
        self._table.mul_(1 - options["lr"] * options["weight_decay"])
        for table, part in zip(tables, parts, strict=True):
            table.index_copy_(0, rows, part)
