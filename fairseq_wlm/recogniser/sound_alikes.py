"""Find words that sound like a word, or like two words run together."""

import random
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from jellyfish import metaphone
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from fairseq_wlm.text.words import CHARACTER

_CANDIDATES = 16
# Weight of phonetic and spelling similarity against log frequency.
_SHARPNESS = 14


class SoundAlikes:
    """A sampler of near-homophones, by Metaphone code (consonants) and spelling (vowels).

    Metaphone is English, so other languages go by spelling alone.
    A recogniser prefers common words, so `lexicon` has the commonest first.
    """

    def __init__(self, lexicon: Sequence[str], is_english: bool = True) -> None:
        self._code = metaphone if is_english else str
        self._words = list(lexicon)
        self._known = frozenset(lexicon)
        self._sounds = [self._code(word) for word in lexicon]
        frequencies = 1 / (np.arange(len(lexicon)) + 10)  # Zipf's law.
        self._log_frequencies = np.log(frequencies)
        self._running_frequencies = frequencies.cumsum().tolist()
        self._found: dict[str, tuple[list[str], list[float]]] = {}

    def knows(self, word: str) -> bool:
        return word in self._known

    def any_word(self, rng: random.Random) -> str:
        return rng.choices(self._words, cum_weights=self._running_frequencies)[0]

    def like(self, letters: str, rng: random.Random) -> str:
        """Sample a word that sounds like `letters`, other than `letters` itself."""
        if CHARACTER.fullmatch(letters):  # Its spelling says nothing of its sound.
            return self.any_word(rng)
        if letters not in self._found:
            if len(self._found) > 200_000:
                self._found.clear()
            self._found[letters] = self._nearest(letters)
        words, running_weights = self._found[letters]
        return rng.choices(words, cum_weights=running_weights)[0]

    def _nearest(self, letters: str) -> tuple[list[str], list[float]]:
        sound = cdist([self._code(letters)], self._sounds, scorer=Indel.normalized_similarity)[0]
        spelling = cdist([letters], self._words, scorer=Indel.normalized_similarity)[0]
        scores = _SHARPNESS * (sound + spelling) / 2 + self._log_frequencies
        scores[spelling == 1] = -np.inf
        count = min(_CANDIDATES, len(scores))
        best = np.sort(np.argpartition(-scores, count - 1)[:count])
        weights = np.exp((scores[best] - scores[best].max()) / 2)
        return [self._words[index] for index in best], list(accumulate(weights.tolist()))
