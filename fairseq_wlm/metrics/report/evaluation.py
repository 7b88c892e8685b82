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
from fairseq_wlm.metrics.diagnosis import MOST_WRONG
from fairseq_wlm.metrics.report import plots
from fairseq_wlm.metrics.report.pages import render_page
from fairseq_wlm.runtime.limits import LIMITS

MOST_ROWS = 300  # In each long table. `--json` has them all.
_SIGNATURE = '<meta name="generator" content="wlm evaluate">'
_MEANINGS = {
    "request_accuracy": "The main score: the intent and every value are right, with no other slot.",
    "lenient_request_accuracy": "The same, forgiving extra slots.",
    "acted_on": "Requests on which the model would act, without asking.",
    "wrong_among_acted": "Of those, the wrong ones.",
    "intent_accuracy": "The intent is right.",
    "value_f1": "Slots with exactly the right value: a mean of precision and recall.",
    "slu_f1": "As value F1, with partial credit for a near value.",
    "slot_f1": "Slots that are tagged on exactly the right words.",
    "slot_value_f1": "Tagged slots whose words are those that were said.",
    "joint_accuracy": "The intent and every word's tag are right.",
    "in_scope_accuracy": "Of the requests in scope, those accepted with the right intent.",
    "rejected_in_scope": "Of the requests in scope, those rejected.",
    "out_of_scope_recall": "Of the requests out of scope, those rejected.",
    "utterances": "How many were scored.",
}


@contextmanager
def evaluation_page(
    path: Path, model: str, source: str, inputs: Iterable[Path]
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
            model=model,
            source=source,
            meanings=_MEANINGS,
            default_threshold=LIMITS.act_from,
            most_wrong=MOST_WRONG,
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
