"""Rasa's training data: one file here, and a folder of them in `project`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.labelled.collector import Collector
from fairseq_wlm.formats.labelled.rasa import json_data, yaml_data
from fairseq_wlm.text.iob import spans


def read_json(lines: Sequence[str], collector: Collector) -> None:
    json_data.read(lines, collector)
    label_alike([collector])


def read_yaml(lines: Sequence[str], collector: Collector) -> None:
    yaml_data.read(lines, collector)
    label_alike([collector])


def refuse_markdown(path: Path, lines: Sequence[str]) -> None:
    """Name the format that Rasa 3 dropped, which would otherwise be called unknown."""
    for number, line in enumerate(lines, 1):
        if re.match(r"##\s*intent:", line):
            remedy = "Convert it to YAML with Rasa 2's `rasa data convert nlu`."
            raise LineError(path, number, f"this is Rasa's old Markdown format. {remedy}")


def label_alike(collectors: Sequence[Collector]) -> None:
    """Drop the examples that lack an intent while others have one, and tags if all are `O`."""
    if any(row.utterance.intent for each in collectors for row in each.rows):
        for collector in collectors:
            for row in collector.rows:
                if not row.utterance.intent:
                    collector.at(row.line).repaired("examples with no intent, left out")
            collector.rows = [row for row in collector.rows if row.utterance.intent]
    if not any(spans(row.utterance.tags or ()) for each in collectors for row in each.rows):
        for collector in collectors:
            collector.rows = [
                replace(row, utterance=replace(row.utterance, tags=None)) for row in collector.rows
            ]
