"""Refuse the kinds of model that cannot be exported."""

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.wlm import LabelingModel, WlmModel


def require_exportable(model: object, checkpoint: object) -> None:
    if isinstance(model, LabelingModel) and model.labels.answers:
        raise WlmError(
            f"{checkpoint} is a model that answers questions, which cannot be exported. Run it "
            "with `wlm predict`, or fairseq_wlm.load."
        )
    if isinstance(model, WlmModel):
        model.require_exportable(checkpoint)
