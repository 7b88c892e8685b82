"""Keep background sentences where the starting encoder put them.

Fine-tuning on a few intents draws every sentence towards one of them, and then nothing looks out
of scope. An anchor is a background sentence's first embedding, from which it is not to drift.
"""

from torch import Tensor
from torch.nn import functional

_NEAR = 0.45  # A sentence with this cosine to an example may well be in scope.
_LEAST_KEPT = 0.25  # Some encoders give any two sentences a high cosine.


def anchors_for(background: Tensor, examples: Tensor) -> Tensor:
    """The unit embeddings of `background`, with a row of zeros for any that is near an example."""
    nearest = (background @ examples.T).amax(dim=1)
    is_far = nearest <= max(_NEAR, nearest.quantile(_LEAST_KEPT).item())
    return background * is_far[:, None]


def drift(embeddings: Tensor, anchors: Tensor) -> Tensor:
    """The summed cosine distance of `embeddings` from their anchors. A row of zeros adds none."""
    anchors = anchors.float()
    cosines = (functional.normalize(embeddings.float(), dim=1) * anchors).sum(dim=1)
    return (anchors.norm(dim=1) - cosines).sum()
