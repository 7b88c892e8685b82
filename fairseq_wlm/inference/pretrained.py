"""`from_pretrained` for our checkpoints, which need neither a data folder nor BPE files."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from fairseq.models.roberta import RobertaHubInterface, RobertaModel
from fairseq.registry import REGISTRIES
from omegaconf import open_dict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import open_shards
from fairseq_wlm.inference.checkpoints import restore_model
from fairseq_wlm.inference.hub_interface import HubInterface
from fairseq_wlm.models.labeling import LabelingModel
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.training.launch.user_dir import import_user_dir
from fairseq_wlm.training.repairs.checkpoint_file import has_our_task_state

_BPE_CONFIGS = REGISTRIES["bpe"]["dataclass_registry"]
_stock_from_pretrained = RobertaModel.from_pretrained.__func__


def from_pretrained(
    model_name_or_path: str | os.PathLike[str],
    checkpoint_file: str = "model.pt",
    data_name_or_path: str = ".",
    bpe: str | None = None,
    user_dir: str | None = None,
    **bpe_options: Any,
) -> RobertaHubInterface:
    """The hub interface of a checkpoint. `WlmModel.from_pretrained` describes the arguments."""
    if user_dir is not None:
        import_user_dir(user_dir)
    bpe_cfg = _bpe_config(bpe, bpe_options)
    checkpoint = Checkpoint.read(_checkpoint_path(model_name_or_path, checkpoint_file))
    if data_name_or_path != ".":
        # As in fairseq, a path that starts with a dot is relative to the model's folder.
        is_beside = str(data_name_or_path).startswith(".")
        data = checkpoint.path.parent / data_name_or_path if is_beside else data_name_or_path
        given = open_shards(str(data))[0].vocabulary
        checkpoint.task_state.vocabulary.require_same(checkpoint.path, given, data)
    model, task = restore_model(checkpoint, "cpu")
    if not (
        isinstance(task, WlmTask) and isinstance(model, WarpedModel | LabelingModel | RobertaModel)
    ):
        raise WlmError(f"{checkpoint.path} has no hub interface. Open it with fairseq_wlm.load.")
    with open_dict(checkpoint.cfg):
        checkpoint.cfg.bpe = bpe_cfg
    interface = HubInterface if bpe is None else RobertaHubInterface
    return interface(checkpoint.cfg, task, model).eval()


def extend_robertas_from_pretrained() -> None:
    """Have `RobertaModel.from_pretrained` open our checkpoints, for which GPT-2's BPE is wrong."""

    def ours_or_stock(
        cls: type,
        model_name_or_path: Any,
        checkpoint_file: str = "model.pt",
        *args: Any,
        **kwargs: Any,
    ) -> RobertaHubInterface:
        if has_our_task_state(_checkpoint_path(model_name_or_path, checkpoint_file)):
            return from_pretrained(model_name_or_path, checkpoint_file, *args, **kwargs)
        return _stock_from_pretrained(cls, model_name_or_path, checkpoint_file, *args, **kwargs)

    RobertaModel.from_pretrained = classmethod(ours_or_stock)


def _checkpoint_path(model_name_or_path: str | os.PathLike[str], checkpoint_file: str) -> Path:
    path = Path(model_name_or_path)
    return path if path.is_file() and checkpoint_file == "model.pt" else path / checkpoint_file


def _bpe_config(name: str | None, options: dict[str, Any]) -> dict[str, Any] | None:
    """The config of one of fairseq's BPEs. Any other keyword is refused."""
    if name is not None and name not in _BPE_CONFIGS:
        raise WlmError(f"bpe is {name!r}. Choose from {', '.join(sorted(_BPE_CONFIGS))}.")
    known = {each.name for each in fields(_BPE_CONFIGS[name])} if name else set()
    if unknown := sorted(options.keys() - known):
        raise WlmError(
            f"from_pretrained has no use for {', '.join(unknown)}. Leave it out, or give the bpe "
            "that it is for."
        )
    return {"_name": name, **options} if name else None
