"""Convert a RoBERTa in memory, so that `--finetune-from-model` takes it for our architectures."""

from dataclasses import asdict, replace

from omegaconf import OmegaConf

from fairseq_wlm.models.wlm import is_roberta
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.tasks.starting_point import register_converter


@register_converter
def roberta_as_wlm(checkpoint: Checkpoint) -> Checkpoint | None:
    """The checkpoint with our options and weight names. Its ids are ours already."""
    if not is_roberta(checkpoint.cfg.model):
        return None
    from fairseq_wlm.conversion.import_fairseq import convert_roberta  # Few runs need its imports.

    symbols = len(checkpoint.task_state.vocabulary)
    options, weights = convert_roberta(
        checkpoint.contents, symbols, range(symbols), checkpoint.path
    )
    cfg = OmegaConf.create({"model": asdict(options) | {"_name": "wlm"}})
    return replace(checkpoint, contents={"cfg": cfg, "model": weights})
