"""The Duckling dimensions in a Rasa project's `config.yml`, as typed slots."""

import logging
from dataclasses import replace

from fairseq_wlm.formats.labelled.collector import Collector
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.iob import spans, tags_of

logger = logging.getLogger(__name__)

# The type of each slot, by dimension. Duckling's `time` is three of ours.
_SLOTS = {
    "amount-of-money": {"amount-of-money": "money"},
    "number": {"number": "number"},
    "ordinal": {"ordinal": "ordinal"},
    "duration": {"duration": "duration"},
    "time": {"time": "time", "time:date": "date", "time:period": "period"},
}


def add_dimensions(project: Source, collector: Collector) -> None:
    """Duckling ignores any labels with its dimensions' names, so those are taken off."""
    folder = project.path.absolute()
    folder = folder.parent if folder.name == "data" else project.path
    files = [folder / name for name in ("config.yml", "config.yaml")]
    if not (file := next(filter(lambda each: each.is_file(), files), None)):
        return
    dimensions = _dimensions(parse_yaml(file, project.related(file).lines))
    if others := [each for each in dimensions if each not in _SLOTS]:
        message = "%s: Duckling's %s has no type here. Label it, or give it a pattern in --values."
        logger.warning(message, file, " or ".join(others))
    if not (known := [each for each in dimensions if each in _SLOTS]):
        return
    logger.info("%s: Duckling's %s are read as typed slots.", file, ", ".join(known))
    for dimension in known:
        for slot, kind in _SLOTS[dimension].items():
            collector.values.declare(slot, Catalogue(type=kind, entity=dimension))
    for place, row in enumerate(collector.rows):
        if (tags := row.utterance.tags) is not None:
            kept = tags_of([each for each in spans(tags) if each.name not in known], len(tags))
            collector.rows[place] = replace(row, utterance=replace(row.utterance, tags=kept))


def _dimensions(config: object) -> list[str]:
    pipeline = config.get("pipeline") if isinstance(config, dict) else None
    found: list[str] = []
    for each in pipeline if isinstance(pipeline, list) else ():
        if isinstance(each, dict) and "duckling" in str(each.get("name")).lower():
            given = each.get("dimensions") or list(_SLOTS)  # With none named, it gives all.
            found += map(str, given if isinstance(given, list) else [given])
    return list(dict.fromkeys(found))
