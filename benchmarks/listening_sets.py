"""Recordings to measure a recogniser on: real orders, and synthetic speech, noise and music.

A synthetic recording is made once, and kept in a folder. Each `split` has sentences of its own.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.decision_sets import OFF_THE_MENU, rows_of
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.recogniser.speech.audio import write_wav
from fairseq_wlm.recogniser.speech.noise import in_noise
from fairseq_wlm.recogniser.speech.voices import ENGLISH_VOICES, Voice
from fairseq_wlm.runtime.listening.audio import RATE, Audio
from fairseq_wlm.text.request import Filler, Request

SPLITS = ("dev", "test")
_SNR_DB = (6, 24)  # As barista's recordings have.
_Maker = Callable[[np.random.Generator], Audio]


class Clip(NamedTuple):
    path: Path
    meant: Request | None = None  # None if nothing may be done.


def real_orders(data: Path, split: str) -> list[Clip]:
    """Barista's even rows are its development set."""
    rows = rows_of(data / "barista/whisper-tiny.jsonl")[SPLITS.index(split) :: 2]
    return [
        Clip(
            path=data / f"barista/audio/{row['id']}.flac",
            meant=Request(row["intent"], [Filler(*each) for each in row["slots"].items()]),
        )
        for row in rows
    ]


def foreign_sounds(data: Path, split: str, folder: Path) -> list[Clip]:
    """120 commands for another assistant, and 80 recordings of silence, noise or music."""
    others = read_utterances(data / "massive/en-US.jsonl.xz", split)
    texts = [each.text for each in others if "coffee" not in f"{each.intent} {each.text}"]
    commands = [partial(_spoken, text) for text in random.Random(0).sample(texts, 120)]
    makers: list[_Maker] = [*commands, *[_silence] * 20, *[_noise] * 35, *[_music] * 25]
    return list(map(Clip, _kept(makers, folder / f"foreign-{split}")))


def refused_orders(data: Path, split: str, folder: Path) -> list[Clip]:
    """Orders that are negated, that are only asked about, or that are for an unlisted item."""
    rows = rows_of(data / "barista/spoken-orders.jsonl")[SPLITS.index(split) :: 2]
    texts = [row["text"] for row in rows if not row["requests"]]
    makers = [partial(_spoken, e) for e in (*texts, *OFF_THE_MENU[SPLITS.index(split) :: 2])]
    return list(map(Clip, _kept(makers, folder / f"refused-{split}")))


def open_requests(data: Path, split: str, folder: Path) -> list[Clip]:
    """SLURP's sentences, whose slots have no lists."""
    given = random.Random(1).sample(read_utterances(data / "massive/en-US.jsonl.xz", split), 200)
    paths = _kept([partial(_spoken, each.text) for each in given], folder / f"open-{split}")
    return list(map(Clip, paths, map(Request.of_utterance, given)))


def _kept(makers: Sequence[_Maker], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.wav" for number in range(len(makers))]
    for number, (make, path) in enumerate(zip(makers, paths, strict=True)):
        if not path.exists():
            write_wav(path, make(np.random.default_rng([number, *folder.name.encode()])))
    return paths


@cache
def _voices() -> list[Voice]:
    return list(map(Voice, ENGLISH_VOICES[:2]))  # The third takes five times as long.


def _spoken(text: str, rng: np.random.Generator) -> Audio:
    voice = _voices()[rng.integers(len(_voices()))]
    speech = voice.speak(text, speed=rng.uniform(0.9, 1.2), pitch=1, speaker=0)
    return in_noise(speech, rng.uniform(*_SNR_DB), recordings=(), rng=rng)


def _silence(rng: np.random.Generator) -> Audio:
    """Half are digital silence, and the rest a microphone's hiss."""
    hiss = rng.standard_normal(int(RATE * rng.uniform(0.5, 10)), np.float32)
    return hiss * rng.choice([0, 1e-3])


def _noise(rng: np.random.Generator) -> Audio:
    return in_noise(np.zeros(int(RATE * rng.uniform(2, 10)), np.float32), 0, (), rng)


def _music(rng: np.random.Generator) -> Audio:
    """Plucked chords on a pentatonic scale."""
    times, chords = np.arange(int(RATE * rng.uniform(0.2, 0.6))) / RATE, []
    for _ in range(rng.integers(8, 20)):
        pitches = 220 * 2 ** (rng.choice([0, 2, 4, 7, 9, 12, 14, 16], (3, 1)) / 12)
        overtones = (np.sin(2 * np.pi * n * pitches * times).sum(axis=0) / n for n in range(1, 6))
        chords.append(sum(overtones) * np.exp(-4 * times))
    return (np.concatenate(chords) / 8).astype(np.float32)
