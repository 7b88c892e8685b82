"""The steps that every import shares: rename the weights, order their rows, write a checkpoint."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from fairseq.dataclass.configs import FairseqConfig
from omegaconf import OmegaConf

from fairseq_wlm.conversion.key_table import BY_SYMBOL, Weights, their_keys, to_ours
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.families import Names
from fairseq_wlm.models.labeling import LabelingModel
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.runtime.stored.state import Origin, TaskState
from fairseq_wlm.tasks.sentence_labeling import SentenceLabelingConfig
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.training.repairs.checkpoint_file import require_usable_weights
from fairseq_wlm.warping.rates import MLM, WarpRates


def take_tied_copy(theirs: Weights, names: Names) -> bool:
    """Delete the output matrix if it equals the embeddings. Return whether it is untied."""
    (embeddings,), (output,) = (their_keys(key, names) for key in BY_SYMBOL[:2])
    if theirs.keys() >= {output, embeddings} and theirs[output].equal(theirs[embeddings]):
        del theirs[output]
    return output in theirs


def convert_weights(
    theirs: Weights,
    names: Names,
    cfg: WlmConfig,
    symbols: int,
    rows: Sequence[int],
    source: object,
    labels: LabelSet | None = None,
) -> Weights:
    """Rename the weights and reorder them by `rows`, the source row for each of our ids.

    Row `symbols` is a new symbol's: the mean row, which scores low and changes no other logit.
    """
    with torch.device("meta"):
        model = LabelingModel(cfg, symbols, labels) if labels else WarpedModel(cfg, symbols)
    ours = to_ours(theirs, model.state_dict(), names, source)
    require_usable_weights(theirs, source)
    for key in ours.keys() & BY_SYMBOL:
        ours[key] = torch.cat([ours[key], ours[key].mean(dim=0, keepdim=True)])[list(rows)]
    return ours


def write_checkpoint(
    path: Path,
    weights: Weights,
    model: WlmConfig,
    vocabulary: Vocabulary,
    origin: Origin | None,
    rates: WarpRates = MLM,
    labels: LabelSet | None = None,
) -> None:
    """Write a fairseq checkpoint at update 0. `rates` are the warps it was pre-trained with."""
    cfg = OmegaConf.to_container(
        OmegaConf.structured(FairseqConfig), resolve=True, enum_to_str=True
    )
    assert isinstance(cfg, dict)
    task = WarpedLMConfig(data="", seed=1, **rates.options())
    cfg["task"] = asdict(task) | {"_name": "warped_lm"}
    cfg["model"] = asdict(model) | {"_name": "wlm"}
    cfg["criterion"] = {"_name": "label_shift"}
    if labels:
        cfg["criterion"] = {"_name": "sentence_labeling"}
        cfg["task"] = asdict(SentenceLabelingConfig(data="", seed=1)) | cfg["criterion"]
    criterion = "SentenceLabelingCriterion" if labels else "LabelShiftCriterion"
    history = {"criterion_name": criterion, "lr_scheduler_state": {}, "num_updates": 0}
    contents = {
        "args": None,
        "cfg": cfg,
        "model": weights,
        "optimizer_history": [history],
        "task_state": TaskState(vocabulary, labels, origin=origin).to_plain(),
        "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
    }
    with path.open("wb") as file:
        torch.save(contents, file)
