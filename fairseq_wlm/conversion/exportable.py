"""Refuse the kinds of model that cannot be exported."""

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.ambert import Ambert


def require_exportable(model: object, checkpoint: object) -> None:
    if isinstance(model, Ambert):
        raise WlmError(
            f"{checkpoint} is an AMBERT, which cannot be exported. Run it with `wlm predict`, or "
            "fairseq_wlm.load."
        )
