"""Refuse the kinds of model that cannot be exported."""

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.labeling import LabelingModel
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.text.label_kinds import label_kind


def require_exportable(model: object, checkpoint: object) -> None:
    if isinstance(model, LabelingModel) and (kind := label_kind(model.labels)):
        raise WlmError(
            f"{checkpoint} is {kind.model_description}, which cannot be exported. Run it "
            "with `wlm predict`, or fairseq_wlm.load."
        )
    if isinstance(model, WlmModel):
        model.require_exportable(checkpoint)
