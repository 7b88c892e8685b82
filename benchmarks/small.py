"""`wlm fit --small` beside the default model, which is its teacher: size, accuracy and time."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.costs import WLM, cost_of, megabytes_in
from benchmarks.decision_sets import (
    FITS,
    OFF_THE_MENU,
    Example,
    barista_lists,
    rows_of,
    slurp_lists,
)
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.source import Source
from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.metrics.requests import is_right, request_of
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.transcript import Transcript

_TIMED = 300  # Requests.


def small_against_default(data: Path, models: Path, domains: Sequence[str]) -> dict[str, Any]:
    results = {}
    for domain in domains:
        arguments, test = _domain(domain, data, models)
        out = models / f"{domain}-small"
        fitting = None if (out / "model").exists() else _fit(arguments, out)
        default = models / f"{domain}-teacher"
        if not default.exists():
            cost_of([*WLM, "export-onnx", out / "teacher", "--precision", "int8", "--out", default])
        results[domain] = {
            "fit": fitting,
            "default": _measure(default, test, is_menu=domain == "barista"),
            "small": _measure(out / "model", test, is_menu=domain == "barista"),
        }
    return results


def _domain(name: str, data: Path, models: Path) -> tuple[list[str], list[Example]]:
    """The arguments of `fit`, and the test. German is every fifth of MASSIVE's examples."""
    if name == "german":
        path = data / "massive/de-DE.jsonl.xz"
        written = read_utterances(Source(path), "test")
        rows = [each for each in rows_of(path) if each["partition"] != "test"][::5]
        (fifth := models / "german.jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in rows))
        arguments = [str(fifth), "--language", "de"]
        return arguments, [(Transcript((e.text,)), Request.of_utterance(e)) for e in written]
    test = barista_lists(data, "tiny") if name == "barista" else slurp_lists(data, "test", "kaldi")
    return [each.format(data=data) for each in FITS[name].split()], test


def _fit(arguments: Sequence[str], out: Path) -> dict[str, float]:
    return cost_of([*WLM, "fit", *arguments, "--small", "--out", out])


def _measure(export: Path, test: Sequence[Example], is_menu: bool) -> dict[str, float]:
    labeler, (heard, gold) = load_labeler(export), zip(*test, strict=True)
    labeler.predict("two")
    texts, started = [each.best_hypothesis for each in heard[:_TIMED]], time.perf_counter()
    for text in texts:
        labeler.predict(text)
    milliseconds = 1000 * (time.perf_counter() - started) / len(texts)
    answers = list(labeler.stream(heard, workers=0))
    right = list(map(is_right, gold, map(request_of, answers)))
    acted = [is_own for is_own, each in zip(right, answers, strict=True) if _acts(each)]
    figures = {
        "megabytes": megabytes_in(export),
        "request_ms": milliseconds,
        "right": 100 * sum(right) / len(right),
        "acted_on": 100 * len(acted) / len(right),
        "wrong_among_those": 100 * acted.count(False) / max(len(acted), 1),
    }
    if is_menu:
        unlisted = labeler.predict(OFF_THE_MENU)
        figures["unlisted_acted_on"] = 100 * sum(map(_acts, unlisted)) / len(unlisted)
    return figures


def _acts(answer: Any) -> bool:
    return answer["decision"] == "act"
