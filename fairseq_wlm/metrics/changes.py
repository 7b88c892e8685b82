"""What a new model fixes and breaks, on the same utterances as an old one."""

from collections.abc import Sequence
from typing import Any

from scipy.stats import binomtest

from fairseq_wlm.metrics.diagnosis import Case, describe_case
from fairseq_wlm.metrics.requests import is_right


def find_changes(old: Sequence[Case], new: Sequence[Case], exact_intents: bool) -> dict[str, Any]:
    """The utterances whose request became right or wrong, with McNemar's exact test.

    A request that stays wrong matters too, if only the new model would act on it.
    """
    changes: dict[str, Any] = {"fixed": [], "broken": [], "now_acted_on_wrongly": []}
    for before, after in zip(old, new, strict=True):
        was, is_now = (
            is_right(each.gold, each.predicted, exact_intents) for each in (before, after)
        )
        is_bolder = after.predicted.decision == "act" != before.predicted.decision
        if was != is_now or (is_bolder and not is_now):
            kind = "fixed" if is_now else "broken" if was else "now_acted_on_wrongly"
            changes[kind].append(
                describe_case(after) | {"before": describe_case(before)["answered"]}
            )
    fixed, changed = len(changes["fixed"]), len(changes["fixed"]) + len(changes["broken"])
    return changes | {"p": float(binomtest(fixed, changed).pvalue) if changed else 1.0}
