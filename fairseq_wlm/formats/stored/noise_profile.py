"""A noise profile as JSON, which `wlm align` writes and people may edit."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.json_lines import read_json
from fairseq_wlm.recogniser.noise_profile import LONGEST_PHRASE, Confusion, NoiseProfile
from fairseq_wlm.runtime.stored.migrations import format_of, version_stamp

_RATES = ("substitution_rate", "deletion_rate", "insertion_rate", "run_probability")


def write_profile(path: Path, profile: NoiseProfile) -> None:
    confusions = [
        asdict(each) | {"said": " ".join(each.said), "heard": " ".join(each.heard)}
        for each in profile.confusions
    ]
    record = {**version_stamp(), **asdict(profile), "confusions": confusions}
    path.write_text(json.dumps(record, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def read_profile(path: Path) -> NoiseProfile:
    record = read_json(path)
    try:
        format_of(record, path)  # Every format so far has the same keys.
        substitutions, deletions, insertions, runs = (_number(record, key) for key in _RATES)
        forms = _number(record, "form_probability")
        confusions = [_confusion(each) for each in record["confusions"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise WlmError(
            f"{path} is not a noise profile: {problem}. Make one with `wlm align --profile`."
        ) from error
    return NoiseProfile(substitutions, deletions, insertions, runs, confusions, forms)


def _confusion(record: dict[str, Any]) -> Confusion:
    said, heard = (tuple(record[key].lower().split()) for key in ("said", "heard"))
    if not 0 < len(said) <= LONGEST_PHRASE:
        raise ValueError(f"{record['said']!r} is not 1 to {LONGEST_PHRASE} words")
    return Confusion(said, heard, _number(record, "probability"))


def _number(record: dict[str, Any], key: str) -> float:
    # A recogniser can insert more words than were said.
    highest = 1 if key.endswith("probability") else float("inf")
    if not isinstance(record[key], int | float) or not 0 <= record[key] <= highest:
        raise ValueError(f"{key} is {record[key]!r}")
    return record[key]
