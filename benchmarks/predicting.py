"""Contenders that label raw text, and the time that one utterance takes."""

import contextlib
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.race import Tick

MANUAL = Path(__file__).parents[1] / "docs" / "import-export.md"


def our_predictions(checkpoint: Path, texts: Sequence[str], tick: Tick) -> None:
    from fairseq_wlm.inference.loading import load_labeler

    labeler = load_labeler(checkpoint)
    while True:
        tick(len(list(labeler.stream(texts))))


def pipeline_predictions(export: Path, texts: Sequence[str], tick: Tick) -> None:
    """It gives tags only, where we also give the intent and the slots."""
    from transformers import pipeline

    tagger = pipeline("token-classification", str(export / "slots"), batch_size=32, device="cpu")
    while True:
        tick(len(tagger(list(texts))))


def latencies(checkpoint: Path, onnx: Path, texts: Sequence[str]) -> dict[str, dict[str, float]]:
    """From raw text to slots, in milliseconds. The ONNX side is the manual's own example."""
    from fairseq_wlm.inference.loading import load_labeler

    example: dict[str, Any] = {}
    code, *_ = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    with contextlib.redirect_stdout(None):
        exec(code.replace("my-model", str(onnx)), example)
    ways = {"python": load_labeler(checkpoint).predict, "onnx": example["understand"]}
    return {name: _percentiles(label, texts) for name, label in ways.items()}


def _percentiles(label: Callable[[str], Any], texts: Sequence[str]) -> dict[str, float]:
    times = []
    for text in texts:
        started = time.perf_counter()
        label(text)
        times.append(1000 * (time.perf_counter() - started))
    return {"median": statistics.median(times), "p95": statistics.quantiles(times, n=20)[-1]}
