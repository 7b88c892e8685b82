"""The rates of the five warp operations."""

from dataclasses import asdict, dataclass, fields

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import Ints

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class WarpRates:
    """The fraction of tokens selected, and each operation's share. Defaults are the paper's."""

    warp_rate: float = 0.15
    mask_share: float = 0.6
    keep_share: float = 0.1
    rand_share: float = 0.1
    insert_share: float = 0.1
    drop_share: float = 0.1

    @classmethod
    def of_options(cls, options: object) -> "WarpRates":
        return cls(*(getattr(options, rate.name) for rate in fields(cls)))

    def __post_init__(self) -> None:
        shares = asdict(self)
        for name, value in shares.items():
            if not 0 <= value <= 1:
                raise WlmError(f"{name} is {value}. Give a fraction from 0 to 1.")
        del shares["warp_rate"]
        if abs(sum(shares.values()) - 1) > _TOLERANCE:
            listed = ", ".join(f"{name} {value:g}" for name, value in shares.items())
            raise WlmError(
                f"the shares add up to {sum(shares.values()):.10g} ({listed}). "
                "Make them add up to 1."
            )
        occupied = self.warp_rate * (1 - self.insert_share + self.drop_share)
        if occupied > 1 + _TOLERANCE:
            raise WlmError(
                f"warp_rate {self.warp_rate:g} with drop_share {self.drop_share:g} cannot be "
                "placed legally: each DROP needs an untouched token after it, so the operations "
                f"would take {occupied:.1%} of the text. Lower warp_rate or drop_share."
            )

    def most_insertions(self, length: Ints) -> Ints:
        """An upper bound on the insertions in a warp of `length` tokens."""
        return np.ceil(length * (self.warp_rate * self.insert_share)).astype(np.int64)


MLM = WarpRates(mask_share=0.8, insert_share=0.0, drop_share=0.0)
# Masking only, as in XLM's evaluation, so that models of any objective can be compared.
ALL_MASKED = WarpRates(0.15, mask_share=1, keep_share=0, rand_share=0, insert_share=0, drop_share=0)
