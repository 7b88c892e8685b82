"""Audio as recognisers take it: one channel at 16 kHz, from -1 to 1."""

import io
import os
import re
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...errors import OverLimitError, WlmError

RATE = 16_000
LONGEST_SECONDS = 30  # All that Whisper hears at once.
SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3")
_FORMATS = ("WAV", "WAVEX", "FLAC", "OGG", "MP3")
_MOST_SAMPLES_A_SECOND = 8 * 192_000  # Of all channels. A small file may unpack to gigabytes.
_SLACK_SECONDS = 0.1  # An MP3 may give only a rough length.
_SHORT_WAV = re.compile(r"data : (\d+) \(should be")
_UNKNOWN_LENGTH = 2**63 - 1  # As libsndfile gives it.
_MOST_TRAILING_BYTES = 2048  # Of tags after the sound.
_STREAMED_BYTES = 1 << 30  # A WAV that was written to a pipe claims more than this.

Audio = NDArray[np.float32]
AudioFile = bytes | os.PathLike[str]  # A file's contents, or its path.


def read_audio(file: AudioFile, longest: float = LONGEST_SECONDS) -> Audio:
    """The sound in a WAV, FLAC, Ogg or MP3 file, which may last `longest` seconds."""
    import soundfile

    name = "the recording" if isinstance(file, bytes) else os.fspath(file)
    try:
        with (
            io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as stream,
            soundfile.SoundFile(stream) as sound,
        ):
            seconds = sound.frames / sound.samplerate
            if sound.format not in _FORMATS:  # A cut in any other would go unnoticed.
                raise WlmError(f"{name} is {sound.format}. Save it as WAV, FLAC, Ogg or MP3.")
            if sound.frames == _UNKNOWN_LENGTH:
                raise WlmError(
                    f"{name} does not say how long it is. Save it to a file, not a pipe."
                )
            if seconds > longest:
                raise OverLimitError(
                    f"{name} lasts {round(seconds, 2):,} seconds, which is over the limit of "
                    f"{longest:g}. Cut it into single requests."
                )
            if sound.frames * sound.channels > longest * _MOST_SAMPLES_A_SECOND:
                raise OverLimitError(f"{name} has too many samples. Save it as mono, at 16 kHz.")
            samples = sound.read(dtype="float32", always_2d=True)
            if _is_cut_short(sound, len(samples)):
                raise WlmError(f"{name} is damaged: part of it is missing. Copy or save it again.")
            if _has_more(stream):
                raise WlmError(
                    f"{name} holds more than its header says. Save it again, as one clip."
                )
    except soundfile.LibsndfileError as error:
        raise WlmError(
            f"{name} is damaged, or is not WAV, FLAC, Ogg or MP3 ({error.error_string}) "
            "Save it as one of those."
        ) from error
    except OSError as error:
        raise WlmError(f"cannot read {name}: {error.strerror}. Check the path.") from error
    if not np.isfinite(samples).all():
        raise WlmError(f"{name} is damaged: some samples are not numbers. Record it again.")
    return resampled(samples.mean(axis=1), sound.samplerate)


def _is_cut_short(sound: Any, frames_read: int) -> bool:
    """libsndfile reads what there is, and only logs the rest, which may be a `no, wait`."""
    declared = _SHORT_WAV.search(sound.extra_info)
    return (
        sound.frames - frames_read > _SLACK_SECONDS * sound.samplerate
        or (declared is not None and 0 < int(declared[1]) < _STREAMED_BYTES)
        or "lacks an end-of-stream" in sound.extra_info
    )


def _has_more(stream: IO[bytes]) -> bool:
    """Whether much of a file is left once its sound is read, as when two files were joined."""
    read, size = stream.tell(), stream.seek(0, io.SEEK_END)
    return size - read > max(_MOST_TRAILING_BYTES, size / 20)


def resampled(samples: Audio, rate: int) -> Audio:
    import soxr

    return samples if rate == RATE else soxr.resample(samples, rate, RATE)
