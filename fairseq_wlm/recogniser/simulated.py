"""A simulated speech recogniser, which adds ASR-like errors to a transcript."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.noise_profile import GENERIC, LONGEST_PHRASE, Confusion, NoiseProfile
from fairseq_wlm.recogniser.sound_alikes import SoundAlikes
from fairseq_wlm.runtime.values.spoken_forms import spoken_forms, written_numbers
from fairseq_wlm.text.words import CHARACTER, Words

# Kinds of realism: substitutions by sound, spoken forms of numbers and abbreviations, words split
# and merged, and errors in runs. With none, words are replaced, inserted and dropped at random.
FEATURES = ("sounds", "forms", "splits", "runs")
# Kaldi and its kin write `<unk>` for a word that they lack, and some write `what 's`.
# With `parts`, a word that is heard as several gives its tag to each.
ALL_FEATURES = (*FEATURES, "notation", "parts")

# A recogniser spells a number out this many times as often as it does the reverse.
_SPELLED_PER_WRITTEN = 5
# Shares of the substitutions: two words as one, one as two, a word of any sound, and `<unk>`.
_MERGES, _SPLITS, _UNRELATED, _UNKNOWN = 0.2, 0.1, 0.2, 0.1
_WITH_CLITIC = re.compile(r"(.+?)(n't|'(?:s|d|m|ll|re|ve))")
_SHORTEST_SPLIT = 6

# The number of reference words that an edit consumes, and the words that replace them.
Edit = tuple[int, Words]


class SimulatedRecogniser:
    """A source of ASR-like errors, at the rates of `profile`.

    `lexicon` is its output vocabulary, commonest first. Only for English does it know how words
    sound, and how numbers and abbreviations are said.
    """

    def __init__(
        self,
        lexicon: Sequence[str],
        profile: NoiseProfile = GENERIC,
        features: Collection[str] = FEATURES,
        is_english: bool = True,
    ) -> None:
        if unknown := sorted(set(features) - set(ALL_FEATURES)):
            raise WlmError(
                f"there is no noise feature {unknown[0]!r}. Choose from {', '.join(ALL_FEATURES)}."
            )
        if len(lexicon) < 2:
            raise WlmError("simulated noise needs words to choose from. Train on more text.")
        self.tags_parts = "parts" in features
        self._profile = profile
        self._features = [each for each in features if is_english or each != "forms"]
        self._sound_alikes = SoundAlikes(lexicon, is_english)
        self._confusions: dict[Words, list[Confusion]] = defaultdict(list)
        for confusion in profile.confusions:
            self._confusions[confusion.said].append(confusion)

    def hear(self, said: Sequence[str], rng: random.Random) -> list[str]:
        """A noisy hypothesis of `said`. Each call draws its own error rate, as recordings vary."""
        words = tuple(word.lower() for word in said)
        rate = min(self._profile.error_rate * rng.uniform(0, 2), 0.9)
        run_probability = self._profile.run_probability if "runs" in self._features else 0
        after_error = max(rate, run_probability)
        after_match = rate * (1 - after_error) / (1 - rate)  # So that the mean is `rate`.
        heard: list[str] = []
        place, chance = 0, rate
        while place < len(words):
            is_error = rng.random() < chance
            chance = after_error if is_error else after_match
            edit = self._known_confusion(words, place, rng)
            if edit is None:
                edit = (self._error if is_error else self._other_form)(words, place, rng)
            heard += [said[place]] if edit is None else edit[1]
            place += 1 if edit is None else edit[0]
        return heard

    def _known_confusion(self, words: Words, place: int, rng: random.Random) -> Edit | None:
        if not self._confusions:
            return None
        draw = rng.random()
        for length in range(min(LONGEST_PHRASE, len(words) - place), 0, -1):
            for confusion in self._confusions.get(words[place : place + length], ()):
                draw -= confusion.probability
                if draw < 0:
                    return length, confusion.heard
        return None

    def _other_form(self, words: Words, place: int, rng: random.Random) -> Edit | None:
        if "forms" not in self._features:
            return None
        forms = spoken_forms(words[place], place > 0 and words[place - 1][-1].isdigit())
        if "notation" in self._features and (parts := _WITH_CLITIC.fullmatch(words[place])):
            forms = (*forms, parts.groups())
        chance = self._profile.form_probability
        if forms and rng.random() < chance:
            return 1, rng.choice(forms)
        for number in (words[place : place + 2], words[place : place + 1]):
            if number in written_numbers() and rng.random() < chance / _SPELLED_PER_WRITTEN:
                return len(number), written_numbers()[number]
        return None

    def _error(self, words: Words, place: int, rng: random.Random) -> Edit:
        word, profile = words[place], self._profile
        draw = rng.random() * profile.error_rate
        if draw < profile.deletion_rate:
            return 1, ()
        if draw < profile.deletion_rate + profile.insertion_rate:
            extra = self._sound_alikes.any_word(rng)
            return 1, rng.choice([(extra, word), (word, extra)])
        if "notation" in self._features and rng.random() < _UNKNOWN:
            return 1, ("<unk>",)

        draw = rng.random() if "splits" in self._features and not CHARACTER.match(word) else 1
        if draw < _MERGES and place + 1 < len(words) and not CHARACTER.match(words[place + 1]):
            joined = word + words[place + 1]
            return 2, (joined if rng.random() < 0.1 else self._mishear(joined, rng),)
        if draw < _MERGES + _SPLITS and len(word) >= _SHORTEST_SPLIT:
            cut = rng.randint(2, len(word) - 2)
            halves = word[:cut], word[cut:]
            return 1, tuple(self._mishear(half, rng, may_be_right=True) for half in halves)
        return 1, (self._mishear(word, rng),)

    def _mishear(self, letters: str, rng: random.Random, may_be_right: bool = False) -> str:
        if "sounds" not in self._features or rng.random() < _UNRELATED:
            return self._sound_alikes.any_word(rng)
        if may_be_right and self._sound_alikes.knows(letters):
            return letters
        return self._sound_alikes.like(letters, rng)
