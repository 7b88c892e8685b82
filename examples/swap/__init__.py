"""A plugin that adds SWAP to the paper's operations. docs/extending.md trains and compares it."""

from fairseq_wlm import Rewrite, register_operation
from fairseq_wlm.text.warp import Ints


@register_operation("swap")
class Swap(Rewrite):
    """Two neighbours change places. The model must say which token belongs at each."""

    width = 2

    def apply(self, tokens: Ints, draws: Ints, ordinary_ids: Ints) -> Ints:
        return tokens[:, ::-1]
