"""Let fairseq's `sentence_prediction` fine-tune a RoBERTa that was trained with warps.

That task's dictionary ends with `<mask>`, and ours has `<insert>` after it. The rows of that symbol
are left out, so the result is a checkpoint that fairseq opens without this plugin.
"""

from pathlib import Path
from typing import Any

from fairseq.tasks.sentence_prediction import SentencePredictionTask
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.wlm import is_roberta
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.training.repairs.checkpoint_file import has_our_task_state
from fairseq_wlm.training.repairs.run_state import whole_config
from fairseq_wlm.training.resuming.saved_run import restored_checkpoint

_BY_SYMBOL = (
    "encoder.sentence_encoder.embed_tokens.weight",
    "encoder.lm_head.weight",
    "encoder.lm_head.bias",
)

_stock_build_model = SentencePredictionTask.build_model


def extend_sentence_prediction() -> None:
    SentencePredictionTask.build_model = _build_model


def _build_model(task: Any, cfg: Any, from_checkpoint: bool = False) -> Any:
    """Training calls this once, before it restores a checkpoint."""
    run = None if from_checkpoint else whole_config(task.cfg)
    start = run and (restored_checkpoint(run.checkpoint) or run.checkpoint.finetune_from_model)
    if not (start and has_our_task_state(Path(start))):
        return _stock_build_model(task, cfg, from_checkpoint)
    _require_fit(Checkpoint.read(Path(start)), task, cfg)
    model = _stock_build_model(task, cfg, from_checkpoint)
    model.register_load_state_dict_pre_hook(_drop_insert_rows)
    return model


def _require_fit(checkpoint: Checkpoint, task: Any, model_cfg: Any) -> None:
    saved = checkpoint.cfg.model
    if not (is_roberta(saved) and is_roberta(model_cfg)):
        raise WlmError(
            f"sentence_prediction is for a RoBERTa, but {checkpoint.path} is a {saved._name} and "
            f"this run's model a {model_cfg._name}. Use `--task sentence_labeling --arch wlm`."
        )
    if task.source_dictionary.symbols != checkpoint.task_state.vocabulary.symbols[:-1]:
        raise WlmError(
            f"{task.cfg.data}/input0 was made with another vocabulary than {checkpoint.path}. "
            "Preprocess it again, with the dict.txt of the pre-training data as --srcdict."
        )
    for name, value in [
        ("max_positions", task.cfg.max_positions),
        ("encoder_attention_heads", getattr(model_cfg, "encoder_attention_heads", None)),
    ]:
        if value is not None and value != (needed := getattr(saved, name)):
            raise WlmError(
                f"{name} is {value} here and {needed} in {checkpoint.path}. "
                f"Add --{name.replace('_', '-')} {needed}."
            )


def _drop_insert_rows(model: Any, weights: dict[str, Tensor], *unused: Any) -> None:
    symbols = len(model.encoder.dictionary)
    for key in _BY_SYMBOL:
        weights[key] = weights[key][:symbols]
