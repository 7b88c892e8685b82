"""The options of the correction task, and the synthetic noise that they ask for."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.confusion_set import read_confusion_set
from fairseq_wlm.metrics.correction import MAX_DAMAGE
from fairseq_wlm.recogniser.noise_profile import GENERIC, NoiseProfile
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig, build_recogniser
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import scored_words
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.confusion import ConfusionWarper
from fairseq_wlm.warping.misheard import MisheardWarper
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.warper import Warper


@dataclass
class CorrectionConfig(NoisyTaskConfig):
    warp_rate: float = option(0.0, "noise: replace, insert and drop this fraction of the pieces")
    confusion_set: Optional[str] = option(None, "noise: a file of characters that are confused")
    confusion_rate: float = option(0.15, "the fraction of the characters to confuse")
    clean_text: Optional[str] = option(None, "prepared text to add noise to, beside the data")
    clean_share: float = option(0.1, "the fraction of examples that are shown without errors")
    max_damage: float = option(MAX_DAMAGE, "percent of correct words that a threshold may change")
    tokens_per_sample: int = option(128, "longest part of a text to read at once")


def build_warpers(
    cfg: CorrectionConfig,
    vocabulary: Vocabulary,
    pairs: Sequence[Transcript],
    substitutes_only: bool,
) -> list[Warper]:
    """Unless a profile is named, the simulated recogniser errs as `pairs` show."""
    warpers = []
    if cfg.warp_rate:
        shares = (1, 0, 0) if substitutes_only else (0.4, 0.2, 0.4)
        warpers.append(Warper(vocabulary, WarpRates(cfg.warp_rate, 0, 0, *shares)))
    if cfg.confusion_set:
        if not 0 < cfg.confusion_rate <= 1:
            raise WlmError(f"confusion_rate is {cfg.confusion_rate}. Give a fraction above 0.")
        confusions = read_confusion_set(Path(cfg.confusion_set).expanduser())
        warpers.append(ConfusionWarper(vocabulary, cfg.confusion_rate, confusions))
    sides = [
        (scored_words(pair.reference_text), scored_words(pair.best_hypothesis)) for pair in pairs
    ]
    profile = NoiseProfile.learn([align_words(*side) for side in sides]) if pairs else GENERIC
    words = (word for _, heard in sides for word in heard)
    if recogniser := build_recogniser(cfg, vocabulary, words, profile):
        warpers.append(MisheardWarper(vocabulary, WarpRates(0, 1, 0, 0, 0, 0), recogniser))
    return warpers
