"""Refuse the kinds of model that cannot be exported."""

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.ambert import Ambert
from fairseq_wlm.models.wlm import LabelingModel


def require_exportable(model: object, checkpoint: object) -> None:
    answers = isinstance(model, LabelingModel) and model.labels.answers
    if answers or isinstance(model, Ambert):
        kind = "a model that answers questions" if answers else "an AMBERT"
        raise WlmError(
            f"{checkpoint} is {kind}, which cannot be exported. Run it with `wlm predict`, or "
            "fairseq_wlm.load."
        )
