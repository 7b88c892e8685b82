"""The rates of the warp operations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import OPERATIONS

_TOLERANCE = 1e-9
_BUILT_IN = tuple(each.name.lower() for each in OPERATIONS)


@dataclass(frozen=True)
class WarpRates:
    """The fraction of tokens selected, and each operation's share. Defaults are the paper's."""

    warp_rate: float = 0.15
    mask_share: float | None = None  # By default, what the others leave.
    keep_share: float = 0.1
    rand_share: float = 0.1
    insert_share: float = 0.1
    drop_share: float = 0.1
    extra_shares: Mapping[str, float] = field(default_factory=dict, hash=False)  # Of plugins' own.

    @classmethod
    def of_options(cls, options: Any) -> "WarpRates":
        """The rates in the config of a `warped_lm` task."""
        return cls(
            warp_rate=options.warp_rate,
            **{f"{name}_share": getattr(options, f"{name}_share") for name in _BUILT_IN},
            extra_shares=parse_extra_shares(getattr(options, "extra_shares", None)),
        )

    def options(self) -> dict[str, Any]:
        """The config options from which `of_options` gives these rates."""
        extra = "+".join(f"{name}:{share}" for name, share in self.extra_shares.items())
        return vars(self) | {"extra_shares": extra or None}

    @property
    def shares(self) -> dict[str, float]:
        """The share of each operation, by its name in lower case."""
        built_in = {name: getattr(self, f"{name}_share") or 0.0 for name in _BUILT_IN}
        return built_in | dict(self.extra_shares)

    def __post_init__(self) -> None:
        if built_in := [name for name in self.extra_shares if name in _BUILT_IN]:
            raise WlmError(f"extra_shares is for a plugin's operations. Use {built_in[0]}_share.")
        named = {f"{name}_share": share for name, share in self.shares.items()}
        for name, value in {"warp_rate": self.warp_rate, **named}.items():
            if not 0 <= value <= 1:
                raise WlmError(f"{name} is {value}. Give a fraction from 0 to 1.")

        total = sum(named.values())
        if self.mask_share is None and total <= 1 + _TOLERANCE:
            # Rounded, so that it is the very number that a user would have written.
            object.__setattr__(self, "mask_share", max(round(1 - total, 12), 0.0))
        elif abs(total - 1) > _TOLERANCE:
            listed = ", ".join(f"{name} {value:g}" for name, value in named.items())
            raise WlmError(
                f"the shares add up to {total:.10g} ({listed}). Make them add up to 1. "
                "If mask_share is left out, MASK takes what the others leave."
            )
        self.require_room()

    def require_room(self, extra_tokens: float = 0) -> None:
        """Refuse rates whose operations would take more tokens than a text has.

        `extra_tokens` is what plugins' operations take: each one's share times its width.
        """
        shares = self.shares
        in_place = shares["mask"] + shares["keep"] + shares["rand"]
        occupied = self.warp_rate * (in_place + 2 * self.drop_share + extra_tokens)
        if occupied > 1 + _TOLERANCE:
            raise WlmError(
                f"warp_rate {self.warp_rate:g} with drop_share {self.drop_share:g} cannot be "
                "placed legally: each DROP needs an untouched token after it, so the operations "
                f"would take {occupied:.1%} of the text. Lower warp_rate or a share."
            )


def parse_extra_shares(text: str | None) -> dict[str, float]:
    """The shares in `swap:0.1+repeat:0.05`. A comma would be a sweep to hydra."""
    shares = {}
    for part in text.split("+") if text else ():
        found = re.fullmatch(r"\s*(\w+)\s*:\s*(\d*\.?\d+(?:e-\d+)?)\s*", part.lower())
        if not found or found[1] in shares:
            raise WlmError(
                f"extra_shares is {text!r}. Give each operation once, as in swap:0.1+repeat:0.05."
            )
        shares[found[1]] = float(found[2])
    return shares


MLM = WarpRates(insert_share=0.0, drop_share=0.0)
# Masking only, as in XLM's evaluation, so that models of any objective can be compared.
ALL_MASKED = WarpRates(keep_share=0, rand_share=0, insert_share=0, drop_share=0)
