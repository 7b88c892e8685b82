"""Refuse the kinds of model that cannot be exported."""

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.ambert import Ambert


def require_exportable(model: object, checkpoint: object) -> None:
    labels = getattr(model, "labels", None)
    kinds = {
        "an AMBERT": isinstance(model, Ambert),
        "a model of pairs or scores": labels and (labels.reads_pairs or labels.regresses),
    }
    for kind in filter(kinds.get, kinds):
        raise WlmError(
            f"{checkpoint} is {kind}, which cannot be exported. Run it with `wlm predict`, or "
            "fairseq_wlm.load."
        )
