"""The options of the correction task, and the synthetic noise that they ask for."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Optional

from fairseq_wlm.metrics.correction import MAX_DAMAGE
from fairseq_wlm.recogniser.noise_profile import GENERIC, NoiseProfile
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig, build_recogniser
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import scored_words
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.misheard import MisheardWarper
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.warper import Warper


@dataclass
class CorrectionConfig(NoisyTaskConfig):
    warp_rate: float = option(0.0, "noise: replace, insert and drop this fraction of the pieces")
    confusion_set: Optional[str] = option(None, "noise: a file of symbols that are confused")
    confusion_rate: float = option(0.15, "the fraction of the symbols to confuse")
    clean_text: Optional[str] = option(None, "prepared text to add noise to, beside the data")
    clean_share: float = option(0.1, "the fraction of examples that are shown without errors")
    max_damage: float = option(MAX_DAMAGE, "percent of correct words that a threshold may change")
    tokens_per_sample: int = option(128, "longest part of a text to read at once")


NoiseFactory = Callable[[CorrectionConfig, Vocabulary], Warper | None]

_noise_factories: list[NoiseFactory] = []


def register_noise(factory: NoiseFactory) -> NoiseFactory:
    """Add a plugin's kind of noise, as a decorator on a function of (options, vocabulary).

    It returns a warper if the options ask for that noise, and otherwise None.
    """
    _noise_factories.append(factory)
    return factory


def build_warpers(
    cfg: CorrectionConfig,
    vocabulary: Vocabulary,
    pairs: Sequence[Transcript],
    substitutes_only: bool,
) -> list[Warper]:
    """A warper for each kind of noise. Without a profile, the recogniser errs as `pairs` do."""
    warpers = []
    if cfg.warp_rate:
        shares = (1, 0, 0) if substitutes_only else (0.4, 0.2, 0.4)
        warpers.append(Warper(vocabulary, WarpRates(cfg.warp_rate, 0, 0, *shares)))
    warpers += filter(None, (build(cfg, vocabulary) for build in _noise_factories))
    sides = [
        (scored_words(pair.reference_text), scored_words(pair.best_hypothesis)) for pair in pairs
    ]
    profile = NoiseProfile.learn([align_words(*side) for side in sides]) if pairs else GENERIC
    words = (word for _, heard in sides for word in heard)
    if recogniser := build_recogniser(cfg, vocabulary, words, profile):
        warpers.append(MisheardWarper(vocabulary, WarpRates(0, 1, 0, 0, 0, 0), recogniser))
    return warpers
