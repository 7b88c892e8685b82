"""The encoder and the training options that suit a data set. All were chosen on dev splits."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.simulated import ALL_FEATURES


class Tuning(NamedTuple):
    """A default encoder, with the hyperparameters that were tuned for it."""

    encoder: str
    tiny_rate: float  # The learning rate for 2 layers of width 128, from which the others follow.
    head_rate: float
    recipe: Mapping[str, Any]  # Changes to `finetune_robust`.


ENGLISH = Tuning(
    "sentence-transformers/all-MiniLM-L6-v2",
    tiny_rate=1.8e-3,
    head_rate=3.5e-3,
    recipe={
        "task.noise": 0.7,
        "task.noise_features": "-".join(ALL_FEATURES),
        "criterion.slot_weight": 0.6,
    },
)
MULTILINGUAL = Tuning(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    tiny_rate=1e-3,
    head_rate=3e-3,
    recipe={},
)

_TINY_WIDTH = 128
_SAVES = 8  # Checkpoints in a run, so that a kill loses at most an eighth of it.


def tuning_for(language: str) -> Tuning:
    return ENGLISH if language.partition("_")[0] == "en" else MULTILINGUAL


def training_options(
    tuning: Tuning,
    examples: int,
    has_slots: bool,
    layers: int,
    width: int,
    overrides: Mapping[str, str],
) -> dict[str, Any]:
    """The options for the recipe `finetune_robust`.

    The user's `overrides` win, and the run's length is computed from them.
    """
    from fairseq_wlm.tasks.run_options import suitable_learning_rate

    options: dict[str, Any] = {
        **tuning.recipe,
        "task.out_of_scope": True,
        "model.crf": has_slots,
        "dataset.batch_size": 16 if examples < 2000 else 32,
        "optimization.max_epoch": epochs_for(examples, width),
    }
    # A tiny encoder has too little knowledge to preserve, and the recipe's defaults suit it.
    if width > _TINY_WIDTH:
        rate = _given_learning_rate(overrides) or suitable_learning_rate(
            layers, width, tuning.tiny_rate
        )
        options |= {
            "model.pooling": "mean",
            "model.freeze_embeddings": True,
            "optimization.lr": rate,
            "optimizer.head_lr_scale": max(round(tuning.head_rate / rate), 1),
        }
    options |= overrides
    per_epoch = math.ceil(examples / _count(options, "dataset.batch_size"))
    if "optimization.max_update" not in options:
        options["optimization.max_update"] = _count(options, "optimization.max_epoch") * per_epoch
    epochs = math.ceil(_count(options, "optimization.max_update") / per_epoch)
    # Validation calibrates, which is slow. A run that ends by max_update validates at its end.
    schedule = {
        "dataset.validate_interval": epochs + 1,
        "checkpoint.save_interval": math.ceil(epochs / _SAVES),
        "common.log_interval": 10,
    }
    return schedule | options | {"optimization.max_epoch": 0}


def epochs_for(examples: int, width: int) -> int:
    """The number of epochs: 25 for 400 examples, and 6 for 12,000.

    A tiny encoder needs more, and they cost it little.
    """
    epochs = min(25 * (400 / examples) ** 0.42, 60)
    return max(round(epochs * (2.5 if width <= _TINY_WIDTH else 1)), 2)


def _given_learning_rate(overrides: Mapping[str, str]) -> float:
    """The user's learning rate, or 0 if there is none. The trainer reports an invalid one."""
    with suppress(ValueError):
        return max(0, float(overrides.get("optimization.lr", "0").strip("[]")))
    return 0


def _count(options: Mapping[str, Any], key: str) -> int:
    if not str(options[key]).isdecimal() or not int(options[key]):
        raise WlmError(f"{key} is {options[key]!r}. Give a whole number above 0.")
    return int(options[key])
