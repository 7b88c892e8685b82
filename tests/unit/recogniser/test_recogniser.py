import random
from dataclasses import replace

import numpy as np
import pytest

from fairseq_wlm.metrics.word_errors import count_errors
from fairseq_wlm.recogniser.noise_profile import GENERIC, Confusion, NoiseProfile
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.recogniser.sound_alikes import SoundAlikes
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.vocabulary import BOS, EOS, Vocabulary
from fairseq_wlm.text.warp import Operation, shift_labels
from fairseq_wlm.warping.misheard import MisheardWarper
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom

SAID = "please play the quiet evening music in my kitchen before dinner tonight".split()  # noqa: SIM905
LEXICON = [*SAID, "plea", "pray", "quite", "chicken", "dimmer", "night", "knight", "table", "sofa"]
SILENT = NoiseProfile(0, 0, 0, 0)


def heard(profile, features, said=SAID, times=2000):
    recogniser, rng = SimulatedRecogniser(LEXICON, profile, features), random.Random(0)
    return [align_words(said, recogniser.hear(said, rng)) for _ in range(times)]


@pytest.mark.parametrize("features", [[], ["runs"]])
def test_the_error_rate_is_the_profiles(features):
    wer = count_errors(heard(GENERIC.scaled(0.5), features))["wer"]
    assert wer == pytest.approx(50 * GENERIC.error_rate, rel=0.1)


def test_errors_come_in_runs():
    def run_probability(features):
        deletions = replace(SILENT, deletion_rate=0.1, run_probability=0.5)
        runs = [len(said) for each in heard(deletions, features) for said, _ in each.errors()]
        return 1 - len(runs) / sum(runs)

    assert run_probability([]) < 0.2 < 0.4 < run_probability(["runs"])


def test_words_are_split_and_merged():
    substitutions = replace(SILENT, substitution_rate=0.05)
    plain, split = (count_errors(heard(substitutions, each)) for each in ([], ["splits"]))
    assert min(split["deletions"], split["insertions"]) > 5 * max(plain["deletions"], 5)


def test_a_substitute_sounds_like_its_word():
    alikes, rng = SoundAlikes(LEXICON), random.Random(0)
    for word, like in {"quiet": "quite", "night": "knight", "dinner": "dimmer"}.items():
        drawn = [alikes.like(word, rng) for _ in range(200)]
        assert word not in drawn
        assert max(drawn, key=drawn.count) == like


def test_numbers_and_abbreviations_get_their_spoken_forms():
    texts = {
        " ".join(each.tokens)
        for each in heard(replace(SILENT, form_probability=0.5), ["forms"], ["st.", "730", "pm"])
    }
    assert {"st. 730 pm", "saint seven thirty p m", "street seven hundred thirty pm"} <= texts


def test_a_profile_is_learned_back_from_its_own_noise():
    confusion = Confusion(("evening", "music"), ("eve",), 0.3)
    learned = NoiseProfile.learn(heard(replace(SILENT, confusions=[confusion]), []))
    assert learned.error_rate == 0
    assert learned.confusions == [replace(confusion, probability=pytest.approx(0.3, abs=0.03))]


def test_pretraining_targets_restore_single_errors():
    vocabulary = Vocabulary(LEXICON)
    rates = WarpRates(0.1, 1, 0, 0, 0, 0)
    warper = MisheardWarper(
        vocabulary, rates, SimulatedRecogniser(LEXICON, GENERIC.scaled(0.2), [])
    )
    row = [BOS, *vocabulary.encode_lines([" ".join(SAID)])[0], EOS]
    warp = warper(np.array([row] * 300), np.full(300, len(row)), RowRandom(1, 1, np.arange(300)))
    _, operations, origins = warp.labelled()
    targets = iter(shift_labels(warp.original, operations, origins, vocabulary.insert))
    assert set(operations) == {Operation.MASK, Operation.RAND, Operation.INSERT, Operation.DROP}
    whole = 0
    for tokens, marks, length in zip(warp.tokens, warp.operations, warp.lengths, strict=True):
        restored = []
        for token, mark in zip(tokens[:length], marks, strict=False):
            restored += [next(targets)] if mark else []
            restored += [token] if mark in (Operation.NONE, Operation.DROP) else []
        restored = [token for token in restored if token != vocabulary.insert]
        # One label cannot restore two words, but nothing is ever restored wrongly.
        assert restored == [token for token in row if token in restored]
        whole += restored == row
    assert whole > 270


def test_only_notation_writes_unknown_words_and_cuts_clitics():
    def words(features):
        return {word for each in heard(GENERIC, features, ["what's", "on"]) for word in each.tokens}

    assert {"<unk>", "'s"} <= words(["forms", "notation"]) - words(["forms"])
