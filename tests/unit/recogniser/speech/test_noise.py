import numpy as np
import pytest

from fairseq_wlm.recogniser.speech.noise import in_noise
from fairseq_wlm.runtime.listening.audio import RATE


@pytest.mark.parametrize("snr_db", [-5, 10, 25])
def test_the_ratio_is_the_one_asked_for(snr_db):
    """The speech and the noise are two tones, so the spectrum tells them apart."""
    speech, noise = (np.sin(2 * np.pi * hz * np.arange(4 * RATE) / RATE) for hz in (500, 3000))
    mixed = in_noise(speech, snr_db, [noise], np.random.default_rng(0))
    spectrum = np.abs(np.fft.rfft(mixed[2 * RATE : 3 * RATE]))
    assert 20 * np.log10(spectrum[500] / spectrum[3000]) == pytest.approx(snr_db, abs=0.5)
    assert np.abs(mixed).max() < 1
