import io

import numpy as np
import pytest
import soundfile

from fairseq_wlm.errors import OverLimitError, WlmError
from fairseq_wlm.runtime.listening.audio import RATE, read_audio

FORMATS = [("WAV", None), ("FLAC", None), ("OGG", "VORBIS"), ("OGG", "OPUS"), ("MP3", None)]


def tone(form="WAV", subtype=None, rate=RATE, channels=1, seconds=8):
    """440 Hz in a little noise, in the last channel alone."""
    samples = np.zeros((int(seconds * rate), channels))
    samples[:, -1] = 0.5 * np.sin(2 * np.pi * 440 * np.arange(len(samples)) / rate)
    samples += 0.01 * np.random.default_rng(0).standard_normal(samples.shape)
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=form)
    return file.getvalue()


@pytest.mark.parametrize(("form", "subtype"), FORMATS)
@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (48_000, 2)])
def test_any_format_rate_and_channels_give_the_same_sound(form, subtype, rate, channels):
    audio = read_audio(tone(form, subtype, rate, channels, seconds=2))
    assert (audio.shape, audio.dtype) == ((2 * RATE,), np.float32)
    assert np.abs(np.fft.rfft(audio[:RATE])).argmax() == 440


@pytest.mark.parametrize(("form", "subtype"), FORMATS)
def test_a_file_that_lost_its_end_is_refused(form, subtype):
    whole = tone(form, subtype)
    with pytest.raises(WlmError, match="is damaged"):
        read_audio(whole[: 2 * len(whole) // 3])


@pytest.mark.parametrize("length", [b"\xff\xff\xff\xff", b"\x00\xf0\xff\x7f"])
def test_a_wav_from_a_pipe_has_no_true_length_and_is_read_whole(length):
    whole = tone()
    piped = whole[:4] + length + whole[8:40] + length + whole[44:]
    assert np.array_equal(read_audio(piped), read_audio(whole))


def test_thirty_seconds_are_the_limit():
    assert len(read_audio(tone(seconds=30))) == 30 * RATE
    with pytest.raises(OverLimitError, match=r"lasts 30\.5 seconds"):
        read_audio(tone(seconds=30.5))


@pytest.mark.parametrize("content", [b"", b"play some jazz"])
def test_a_file_that_is_no_audio_is_named(tmp_path, content):
    (file := tmp_path / "order.wav").write_bytes(content)
    with pytest.raises(WlmError, match=r"order\.wav is damaged, or is not WAV"):
        read_audio(file)


@pytest.mark.parametrize("suffix", ["wav", "ogg", "mp3"])
def test_two_joined_files_are_not_read_as_the_first(tmp_path, suffix):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 3 * RATE)
    soundfile.write(file := tmp_path / f"one.{suffix}", noise, RATE)
    with pytest.raises(WlmError, match=r"more than its header says|is damaged"):
        read_audio(file.read_bytes() * 2)
