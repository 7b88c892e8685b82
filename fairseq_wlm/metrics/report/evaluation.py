"""The page of `wlm evaluate --report`."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.metrics.data_faults import LEAST_EXAMPLES
from fairseq_wlm.metrics.report import plots
from fairseq_wlm.metrics.report.pages import render_page

MOST_ROWS = 300  # In each long table. `--json` has them all.
_SIGNATURE = '<meta name="generator" content="wlm evaluate">'


@contextmanager
def evaluation_page(
    path: Path, source: str, inputs: Iterable[Path]
) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Claim `path`, and yield a function that writes the report. Only a report is replaced."""
    if path.is_file():
        with path.open("rb") as earlier:
            if _SIGNATURE.encode() not in earlier.read(1000):
                raise WlmError(f"{path} exists, and is not a report. Name another file.")

    def write(scores: Mapping[str, Any]) -> None:
        details = scores["report"]
        repeats = Counter(map(json.dumps, details["wrong"]))
        page = render_page(
            Path(__file__).with_name("evaluation.html.jinja"),
            source=source,
            scores={name: value for name, value in scores.items() if name != "report"},
            distinct_wrong=[(json.loads(row), times) for row, times in repeats.items()],
            most_rows=MOST_ROWS,
            least_examples=LEAST_EXAMPLES,
            threshold_chart=plots.threshold_curve(details["thresholds"]),
            error_chart=plots.accuracy_by_band(details["by_word_error_rate"]),
            **details,
        )
        file.write_text(page, encoding="utf-8")

    with staged_file(path, True, inputs) as file:
        yield write
