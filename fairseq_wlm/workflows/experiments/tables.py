"""The paper's three tables and one of differences, with their Markdown and LaTeX."""

import itertools
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairseq_wlm.metrics.significance import LEVEL, Difference, Summary
from fairseq_wlm.terminal import printable

METRICS = ("intent_accuracy", "slot_f1", "joint_accuracy", "slot_value_f1")
REQUEST_METRICS = ("slu_f1", "request_accuracy")
_NAMES = ("Intent", "Slot F1", "Joint", "Slot value F1", "SLU-F1", "Request")
_METRIC_NAMES = dict(zip(METRICS + REQUEST_METRICS, _NAMES, strict=True))
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    "\N{PLUS-MINUS SIGN}": r"$\pm$",
}


class Bold(str):
    is_bold = True


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int  # How many of the columns hold names. The rest hold figures.

    def markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            escaped = (re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", _one_line(c)) for c in cells)
            shown = (
                f"**{e}**" if isinstance(c, Bold) else e
                for c, e in zip(cells, escaped, strict=True)
            )
            return f"| {' | '.join(shown)} |"

        rule = "|---" * self.names + "|---:" * (len(self.header) - self.names) + "|"
        lines = [line(self.header), rule, *map(line, self.rows)]
        return f"## {self.title}\n\n{self.caption}\n\n" + "\n".join(lines) + "\n"

    def latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            shown = (
                rf"\textbf{{{_latex(c)}}}" if isinstance(c, Bold) else _latex(c) for c in cells
            )
            return " & ".join(shown) + r" \\"

        columns = "l" * self.names + "r" * (len(self.header) - self.names)
        caption = _latex(f"{self.title.partition(': ')[2]}. {self.caption}")
        lines = [
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
        ]
        lines += [line(self.header), r"\hline", *map(line, self.rows), r"\hline", r"\end{tabular}"]
        return "\n".join([*lines, rf"\caption{{{caption}}}", r"\end{table*}"]) + "\n"


def build_tables(results: Mapping[str, Any]) -> list[Table]:
    builders = _language_models, _word_errors, _understanding, _differences
    return [table for build in builders if (table := build(results)).rows]


def _language_models(results: Mapping[str, Any]) -> Table:
    splits = {"valid": "Validation", "test": "Test"}
    scored = dict.fromkeys(["valid", results["settings"]["split"]])
    columns = [(split, name) for split in scored for name in ("perplexity", "accuracy")]
    return Table(
        "Table 1: Language models",
        "On held-out text, with the same 15% of the pieces masked for every model.",
        ["System", *(f"{splits[split]} {name}" for split, name in columns)],
        [
            [system, *(_figure(scores[split][name], 2) for split, name in columns)]
            for system, scores in results["language_models"].items()
        ],
        names=1,
    )


def _word_errors(results: Mapping[str, Any]) -> Table:
    kinds = ("insertions", "deletions", "substitutions")
    rows = []
    for name, splits in results["word_errors"].items():
        for joined in (["train", "valid"], ["test"]):
            if joined[0] in splits:
                utterances, words, *errors = (
                    sum(splits[split][key] for split in joined)
                    for key in ("utterances", "words", *kinds)
                )
                rates = (
                    _figure(100 * n / words if words else None) for n in (sum(errors), *errors)
                )
                rows.append([name, " + ".join(joined), f"{utterances:,}", *rates])
    return Table(
        "Table 2: Word error rates",
        "In percent of the words said, aligned as NIST sclite aligns them.",
        ["ASR set", "Split", "Utterances", "WER", "INS", "DEL", "SUB"],
        rows,
        names=2,
    )


def _understanding(results: Mapping[str, Any]) -> Table:
    settings, conditions = results["settings"], results["understanding"]
    metrics = _metrics_of(conditions)
    tasks = settings.get("tasks", {}).items()
    seeds = [f"n = {len(settings['seeds'])}"]
    seeds += [f"{len(task['seeds'])} for {name}" for name, task in tasks if task["seeds"]]
    limits = {name: each.get("most_seeds") for name, each in settings["systems"].items()}
    seeds += [f"at most {most} for {name}" for name, most in limits.items() if most]
    rows = []
    for each in conditions:
        names = [each["train"], f"{each['test']} ({each['utterances']:,})"]
        for system in settings["systems"]:
            scores = (each["scores"].get(metric, {}).get(system) for metric in metrics)
            rows.append([*names, system, *map(_summary, scores)])
            names = ["", ""]
    return Table(
        "Table 3: Intents and slots",
        f"Mean and standard deviation over fine-tuning seeds ({'; '.join(seeds)}), in "
        f"percent, on the {settings['split']} split. Bold is higher than every other system, at "
        f"p < {LEVEL} by {results['significance_test']}. Intents are compared as exact strings.",
        [
            "Trained on",
            "Tested on (utterances)",
            "System",
            *map(_METRIC_NAMES.__getitem__, metrics),
        ],
        rows,
        names=3,
    )


def _differences(results: Mapping[str, Any]) -> Table:
    differences = results.get("differences", [])
    metrics = _metrics_of(differences)
    rows = []
    for condition, group in itertools.groupby(differences, operator.itemgetter("train", "test")):
        names = list(condition)
        for each in group:
            margins = (_with_margin(each["scores"].get(metric)) for metric in metrics)
            rows.append([*names, each["system"], each["against"], *margins])
            names = ["", ""]
    return Table(
        "Table 4: Differences",
        f"One system's mean less another's, in points, with its {1 - LEVEL:.0%} interval by "
        "Welch's method. Bold is where the interval leaves out zero.",
        ["Trained on", "Tested on", "System", "Against", *map(_METRIC_NAMES.__getitem__, metrics)],
        rows,
        names=4,
    )


def _metrics_of(conditions: Sequence[Mapping[str, Any]]) -> list[str]:
    return [name for name in _METRIC_NAMES if any(name in each["scores"] for each in conditions)]


def _with_margin(difference: Difference | None) -> str:
    if difference is None:
        return _figure(None)
    mean, margin = difference["mean"], difference["margin"]
    if margin is None:
        return f"{mean:+.2f}"
    text = f"{mean:+.2f} \N{PLUS-MINUS SIGN} {margin:.2f}"
    return Bold(text) if abs(mean) > margin else text


def _summary(summary: Summary | None) -> str:
    if summary is None:
        return _figure(None)
    text = _figure(summary["mean"], 2)
    if summary["deviation"] is not None:
        text += f" \N{PLUS-MINUS SIGN} {summary['deviation']:.2f}"
    return Bold(text) if summary["is_best"] else text


def _figure(value: float | None, decimals: int = 1) -> str:
    return "-" if value is None else f"{value:,.{decimals}f}"


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
