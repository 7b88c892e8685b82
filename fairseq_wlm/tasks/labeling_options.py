"""The options of `sentence_labeling`, and their checks."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from dataclasses import dataclass
from typing import Any, Optional

from fairseq_wlm.errors import WlmError
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.speaker.speaker import WARPS

_SHARES = (
    "noisy_share",
    "short_share",
    "swapped_share",
    "background_share",
    "speaker_share",
    "unlabelled_share",
)
_NEED_COSINES = ("start_heads", "background_share")
_FOR_REQUESTS = ("out_of_scope", "start_heads", "intent_names", "valid_repeats", *_SHARES)


@dataclass
class SentenceLabelingConfig(NoisyTaskConfig):
    out_of_scope: bool = option(False, "reject what is far from every intent's examples")
    start_heads: bool = option(False, "set the heads from the encoder's view of the examples")
    intent_names: bool = option(False, "train on each intent's name as an example of it")
    noisy_share: Optional[float] = option(
        None, "mishear this share of the examples (default: add a misheard copy of each)"
    )
    short_share: float = option(0.0, "shorten this share of the examples that have slots")
    swapped_share: float = option(0.0, "give this share of the slots another example's value")
    background_share: float = option(0.0, "background sentences to train on, for each example")
    speaker_share: float = option(0.0, "have the simulated speaker say this share of the examples")
    unlabelled_share: float = option(
        0.0, "give this share of the examples random words and no labels, for a teacher to label"
    )
    speaker_warps: str = option("-".join(WARPS), "what the speaker may do to an example")
    valid_repeats: int = option(
        0, "train on the validation split too, this often an epoch, and keep the start's thresholds"
    )


def check_options(cfg: SentenceLabelingConfig, model_cfg: Any, labels: LabelSet) -> None:
    """Refuse options that are out of range, or that do not suit the model or the labels."""
    for name in _SHARES:
        if not 0 <= (getattr(cfg, name) or 0) <= 1:
            raise WlmError(f"{name} is {getattr(cfg, name)}. Give a number from 0 to 1.")
    if cfg.valid_repeats < 0:
        raise WlmError(f"valid_repeats is {cfg.valid_repeats}. Give 0 or more.")
    for name in _FOR_REQUESTS:
        if getattr(cfg, name) and (labels.is_sentence_task or label_kind(labels)):
            raise WlmError(f"{name} is not for sentence tasks. Leave it off.")
    for name in _NEED_COSINES:
        if getattr(cfg, name) and not getattr(model_cfg, "intent_scale", 0):
            raise WlmError(f"{name} needs a model with an intent_scale. Set both, or neither.")
