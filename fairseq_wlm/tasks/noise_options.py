"""The options for simulated recogniser noise, which every task has."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

import itertools
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import regex

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.noise_profile import read_profile
from fairseq_wlm.recogniser.noise_profile import GENERIC, NoiseProfile
from fairseq_wlm.recogniser.simulated import FEATURES, SimulatedRecogniser
from fairseq_wlm.runtime.values.pronouncing import is_english_text, is_english_word
from fairseq_wlm.tasks.base import WlmTaskConfig
from fairseq_wlm.text.vocabulary import MULTILINGUAL_SIZE, Vocabulary
from fairseq_wlm.training.options import option

logger = logging.getLogger(__name__)

_WORD = regex.compile(r"'*\p{L}[\p{L}\p{M}']*")


@dataclass
class NoisyTaskConfig(WlmTaskConfig):
    noise: float = option(0.0, "simulate a recogniser, at this multiple of its error rates")
    noise_profile: Optional[str] = option(
        None, "its rates and confusions, from wlm align --profile"
    )
    noise_features: str = option("-".join(FEATURES), "the kinds of error to imitate, or none")


def build_recogniser(
    cfg: NoisyTaskConfig,
    vocabulary: Vocabulary,
    training_words: Iterable[str] = (),
    profile: NoiseProfile = GENERIC,
    language: str | None = None,
) -> SimulatedRecogniser | None:
    """None without noise. Its lexicon interleaves the training words and the vocabulary's."""
    if cfg.noise < 0 or (cfg.noise_profile and not cfg.noise):
        raise WlmError(f"noise is {cfg.noise}. Set it to 1 for the profile's own rates.")
    if not cfg.noise:
        return None
    profile = read_profile(Path(cfg.noise_profile).expanduser()) if cfg.noise_profile else profile
    counts = Counter(word.lower() for word in training_words if _WORD.fullmatch(word))
    own, known = [word for word, _ in counts.most_common()], vocabulary.whole_words()
    is_english = (
        language.startswith("en")
        if language
        else is_english_text([*counts.elements()] or known[:1000])
    )
    if not is_english:
        logger.info("The text is not English, so words are confused by their spelling alone.")
        known = known if len(own) < 2 else []
    elif len(vocabulary) > MULTILINGUAL_SIZE:
        known = list(filter(is_english_word, known))
    lexicon = dict.fromkeys(w for pair in itertools.zip_longest(own, known) for w in pair if w)
    features = [] if cfg.noise_features == "none" else cfg.noise_features.split("-")
    return SimulatedRecogniser(list(lexicon), profile.scaled(cfg.noise), features, is_english)
