"""The reports' charts, as SVG."""

import io
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fairseq_wlm.terminal import printable

# Never parse system names as math. The fixed salt makes the SVG reproducible.
_STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "wlm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}

Curves = Mapping[str, Sequence[Sequence[tuple[int, float]]]]  # By system, then seed.


def learning_curves(results: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Yield each chart's caption and picture."""
    charts = {
        "pretraining": ("Pre-training, on validation text.", "Perplexity at masks"),
        "finetuning": (
            "Fine-tuning on transcripts: each seed, and their mean. A system that trains with "
            "noise is validated with it.",
            "Validation joint accuracy (%)",
        ),
    }
    for stage, (caption, measure) in charts.items():
        if curves := results["curves"][stage]:
            with rc_context(_STYLE):
                axes = _axes("Updates", measure)
                _draw_curves(axes, curves, list(results["settings"]["systems"]))
                yield caption, _svg(axes)


def scores_against_errors(results: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    for test, bands in results["by_word_error_rate"].items():
        with rc_context(_STYLE):
            axes = _axes("Word error rate (%)", "Joint accuracy (%)")
            for system in results["settings"]["systems"]:
                scores = [band["joint_accuracy"][system] for band in bands]
                axes.plot([band["wer"] for band in bands], scores, marker="o", label=_label(system))
            axes.set_ylim(0, 100)
            sizes = ", ".join(str(band["utterances"]) for band in bands)
            yield f"{test}. Utterances at each point: {sizes}.", _svg(axes)


def threshold_curve(rows: Sequence[Mapping[str, Any]]) -> bytes:
    with rc_context(_STYLE):
        axes = _axes("Threshold on request_confidence", "%")
        for key, label in (("answered", "Acted on"), ("right", "Right, of those")):
            axes.plot(*([row[name] for row in rows] for name in ("threshold", key)), label=label)
        axes.set(xlim=(0, 1), ylim=(0, 102))
        return _svg(axes)


def accuracy_by_band(rows: Sequence[Mapping[str, Any]]) -> bytes | None:
    if not rows:
        return None
    with rc_context(_STYLE):
        axes = _axes("Word error rate (%)", "%")
        bands, scores = ([row[name] for row in rows] for name in ("wer", "request_accuracy"))
        axes.bar(bands, scores, label="Request accuracy")
        axes.set_ylim(0, 102)
        return _svg(axes)


def _draw_curves(axes: Axes, curves: Curves, systems: Sequence[str]) -> None:
    for system, seeds in curves.items():
        colour = f"C{systems.index(system)}"
        for points in filter(None, seeds):
            axes.plot(*zip(*points, strict=True), color=colour, alpha=0.25, linewidth=0.8)
        steps = list(zip(*seeds, strict=False))
        updates = [step[0][0] for step in steps]
        means = [statistics.mean(value for _, value in step) for step in steps]
        axes.plot(updates, means, color=colour, marker=".", label=_label(system))


def _label(system: str) -> str:
    """A system's name, made safe for a legend.

    XML allows no control characters, and matplotlib omits a label that begins with `_`.
    """
    return f" {printable(system)}" if system.startswith("_") else printable(system)


def _axes(x: str, y: str) -> Axes:
    return Figure(figsize=(5.4, 3.6), layout="constrained").add_subplot(xlabel=x, ylabel=y)


def _svg(axes: Axes) -> bytes:
    axes.legend()
    picture = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()
