"""The format of stored work, and every migration to it. The rest of the code knows only this one.

Format 1 was released twice. The first release stored no word splitter and no domain, and its
exports had no `pipeline.json`. Format 2 adds the toolkit's version, the encoder's origin, and an
export's checksums.

Each `migrate_` function takes plain values of any released format, and returns today's. A config
option that is newer than a checkpoint needs no entry here, since `training/stored_config.py` gives
it its default.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import NewerFormatError
from ...text.normalization import Normalization
from ...text.tokenizers import HuggingFaceTokenizer
from ...text.utterance import LabelSet
from ...text.vocabulary import Vocabulary
from ...version import __version__

FORMAT_VERSION = 2
# The options that no longer exist, each with the value at which it did nothing.
RETIRED_OPTIONS = {"criterion.consistency_weight": 0}
# What an export of format 1 held beside its data: a copy of the runtime's source.
RETIRED_EXPORT_FILES = ("wlm_runtime/*",)

Plain = dict[str, Any]


def version_stamp() -> Plain:
    """The keys with which every stored record begins."""
    return {"format_version": FORMAT_VERSION, "toolkit_version": __version__}


def format_of(record: Mapping[str, Any], source: object) -> int:
    """The format version of a stored record. One that this release cannot read is refused."""
    version = record["format_version"]
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        writer = record.get("toolkit_version")
        remedy = f"Upgrade to release {writer}" if writer else "Upgrade to a later release"
        raise NewerFormatError(
            source,
            f"has format version {version}, and release {__version__} reads up to version "
            f"{FORMAT_VERSION}. {remedy}.",
        )
    return version


def migrate_task_state(state: Mapping[str, Any], source: object) -> Plain:
    """Migrate what a checkpoint or an export stores beside its weights."""
    is_current = format_of(state, source) == FORMAT_VERSION
    state = {**state, "domain": migrate_domain(state["domain"]) if state.get("domain") else None}
    if is_current:
        return state
    absent: Plain = {
        "normalization": "none",
        "splitter": {},  # At white space alone.
        "origin": None,
        "inputs": None,  # The run's input files are known only by their paths.
        "early_stopping": {},
    }
    state = {**absent, **state, "format_version": FORMAT_VERSION}
    if "reading" in state:  # It is a corrector's.
        state["reading"] = _migrate_reading(state["reading"])
        state.setdefault("is_simulated", False)
    return state


def migrate_domain(domain: Mapping[str, Any]) -> Plain:
    """Migrate catalogues and weights. A domain has no version, so this suits any format."""
    catalogues = {name: {"heard": {}, **each} for name, each in domain["catalogues"].items()}
    # A `calibration` weighed the features of another decoder, so the default weights replace it.
    newer: Plain = {"weights": {}, "habits": {}, "samples": {}, "grammar": None}
    return {**newer, **domain, "catalogues": catalogues}


def migrate_manifest(manifest: Mapping[str, Any], source: object) -> Plain:
    """Migrate the manifest of a prepared folder."""
    if format_of(manifest, source) == FORMAT_VERSION:
        return dict(manifest)
    manifest = {**manifest, "format_version": FORMAT_VERSION}
    if "labels" in manifest:
        manifest.setdefault("domain", False)  # It is then learned from the rows.
    if "reading" in manifest:
        manifest["reading"] = _migrate_reading(manifest["reading"])
    return manifest


def migrate_phrase_table(table: Mapping[str, Any], source: object) -> Plain:
    if format_of(table, source) == FORMAT_VERSION:
        return dict(table)
    return {**_migrate_reading(table), "format_version": FORMAT_VERSION}


def migrate_pipeline(pipeline: Mapping[str, Any], source: object) -> Plain:
    """Migrate an export's `pipeline.json`. The task state within it has a version of its own."""
    if format_of(pipeline, source) == FORMAT_VERSION:
        return dict(pipeline)
    absent = {"runtime": "", "encoders": []}  # Any runtime reads it.
    return {**absent, **pipeline, "format_version": FORMAT_VERSION}


def has_checksums(pipeline: Mapping[str, Any]) -> bool:
    """Whether an export with this pipeline, as it was stored, was written with checksums."""
    return pipeline["format_version"] >= 2


def never_had_pipeline(labels: Mapping[str, Any]) -> bool:
    """Whether this is the `labels.json` of the first release. Any other export has lost a file."""
    return "normalization_name" not in labels


def pipeline_of_bare_export(labels: Mapping[str, Any], tokenizer_json: bytes) -> Plain:
    """The pipeline, in format 1, of an export that has only a graph, a tokenizer and labels."""
    tokenizer = HuggingFaceTokenizer(tokenizer_json)
    vocabulary = Vocabulary.of_tokenizer(tokenizer)
    graph_ids = np.zeros(len(vocabulary), np.int64)
    graph_ids[vocabulary.tokenizer_ids] = np.arange(len(vocabulary.tokenizer_ids))
    for our_id, graph_id in zip(vocabulary.special_ids, tokenizer.special_ids, strict=True):
        graph_ids[our_id] = graph_id or 0  # Only `<insert>` may have none, and no text holds it.

    # The normalization was stored as its rules, with no name.
    names = {json.dumps(each.rules): each.value for each in Normalization}
    state = {
        "format_version": 1,
        "vocabulary": vocabulary.state(),
        "labels": LabelSet.from_state(labels).state(),
        "normalization": names[json.dumps(labels["normalization"])],
    }
    labeler = {"precision": "fp32", "graph_ids": graph_ids.tolist(), "state": state}
    return {"format_version": 1, "labeler": labeler, "corrector": None}


def _migrate_reading(reading: Mapping[str, Any]) -> Plain:
    """The first release's correctors read Thai and its kin as words between spaces."""
    return {"cuts_every_script": False, **reading}
