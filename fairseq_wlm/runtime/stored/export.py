"""Read and write an export's pipeline. It is data: nothing in the folder is imported or run."""

import base64
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from packaging.specifiers import SpecifierSet

from ...errors import WlmError
from ...text.ngram import NgramModel
from ...text.vocabulary import Vocabulary
from ...version import __version__
from ..correction.draft import Speller
from ..correction.phrase_table import PhraseTable
from ..correction.reading import Reading
from ..corrector import Corrector, ModelEdits
from ..labeler import Labeler
from ..listening import whisper
from ..listening.language_model import Ngrams
from ..listening.listener import Listener
from ..listening.voice_activity import DETECTOR_GRAPH, SpeechDetector
from ..values.key_table import KeyTable
from . import migrations
from .checksums import CHECKSUMS, missing_or_damaged, require_checksums, write_checksums
from .graphs import CorrectorGraph, LabelerGraph, open_session
from .state import TaskState

GRAPH = "model.onnx"
LABELS = "labels.json"
TOKENIZER = "tokenizer.json"
PIPELINE = "pipeline.json"
CORRECTOR_GRAPH = "corrector.onnx"
# A graph too large for one file has its weights in a second, which the pipeline then lists.
WEIGHT_FILES = {GRAPH: f"{GRAPH}.data", CORRECTOR_GRAPH: f"{CORRECTOR_GRAPH}.data"}
RECOGNISER_FILES = *whisper.FILES, DETECTOR_GRAPH
DATA_FILES = (
    PIPELINE,
    LABELS,
    TOKENIZER,
    CHECKSUMS,
    GRAPH,
    CORRECTOR_GRAPH,
    *RECOGNISER_FILES,
    *WEIGHT_FILES.values(),
)
# The runtimes that read today's exports. Raise it when an older one would miss a part of them.
RUNTIME_RANGE = ">=0.3.0"
_BYTES = "base64"  # The one key of an object that stands for bytes.


def load(folder: str | os.PathLike[str], threads: int = 1) -> Labeler | Corrector:
    """The export's labeler, with any corrector before it; or its corrector, if that is all."""
    return read_export(Path(folder), threads, labeler_class=Labeler, corrector_class=Corrector)


def is_export(path: Path) -> bool:
    """Whether `path` is an export's folder, even one that has lost some files."""
    return any((path / name).is_file() for name in (PIPELINE, GRAPH, CORRECTOR_GRAPH, LABELS))


def read_export(
    folder: Path, threads: int, labeler_class: type[Labeler], corrector_class: type[Corrector]
) -> Labeler | Corrector:
    """`load`, for the toolkit, whose subclasses also read and score files."""
    if not is_export(folder):
        remedy = f"Name {folder / 'model'}" if is_export(folder / "model") else "Check the path"
        raise WlmError(f"{folder} is not an export: it has no {PIPELINE}. {remedy}.")
    try:
        pipeline = _read_pipeline(folder)
        corrector = None
        if pipeline["corrector"]:
            corrector = _read_corrector(folder, pipeline["corrector"], threads, corrector_class)
        if corrector and not pipeline["labeler"]:
            return corrector
        labeler = _read_labeler(folder, pipeline["labeler"], threads, labeler_class)
        if recogniser := pipeline.get("recogniser"):
            ngrams = Ngrams(NgramModel.from_state(recogniser["ngrams"]))
            labeler.listener = Listener(
                SpeechDetector(folder), whisper.Whisper(folder, threads), ngrams
            )
    except WlmError:
        raise
    except ModuleNotFoundError as error:
        raise WlmError(f"{folder} needs {error.name}. Install that folder with pip.") from error
    except Exception as error:  # The tokenizers library raises no narrower class.
        raise WlmError(f"{folder} is damaged ({error!r:.200}). Copy the export again.") from error
    if corrector:
        labeler.use_corrector(corrector)
    return labeler


def write_pipeline(folder: Path, parts: Mapping[str, Any]) -> None:
    """Finish an export whose other files are written, from its labeler, corrector and encoders."""
    pipeline = {**migrations.version_stamp(), "runtime": RUNTIME_RANGE, **parts}
    if weights := [name for name in WEIGHT_FILES.values() if (folder / name).exists()]:
        pipeline["weight_files"] = weights
    write_json(folder / PIPELINE, pipeline)
    write_checksums(folder, _files_of(pipeline))


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Write JSON with no line ending. git may change one, and the checksum would then fail."""
    text = json.dumps(content, default=lambda raw: {_BYTES: base64.b64encode(raw).decode()})
    path.write_text(text, encoding="ascii")


def _files_of(pipeline: Mapping[str, Any]) -> list[str]:
    names = [PIPELINE]
    if pipeline["labeler"]:
        names += [GRAPH, LABELS, TOKENIZER]
    if pipeline["corrector"] and "table" not in pipeline["corrector"]:
        names.append(CORRECTOR_GRAPH)
    if pipeline.get("recogniser"):
        names += RECOGNISER_FILES
    return names + [
        name for name in WEIGHT_FILES.values() if name in pipeline.get("weight_files", ())
    ]


def _read_pipeline(folder: Path) -> dict[str, Any]:
    """The pipeline in today's format, once the export is known to be whole and readable."""
    if _is_bare(folder):
        labels, tokenizer = _read_json(folder / LABELS), (folder / TOKENIZER).read_bytes()
        stored = migrations.pipeline_of_bare_export(labels, tokenizer)
    else:
        stored = _read_json(folder / PIPELINE)
    # Before its format is read, since the range tells a user more.
    if not SpecifierSet(stored.get("runtime", "")).contains(__version__, prereleases=True):
        raise WlmError(
            f"{folder} needs wlm-runtime{stored['runtime']}, and this is {__version__}. Install "
            "the wheel in that folder, or upgrade fairseq_wlm."
        )
    pipeline = migrations.migrate_pipeline(stored, folder)
    if migrations.has_checksums(stored) or (folder / CHECKSUMS).exists():
        require_checksums(folder, _files_of(pipeline))
    return pipeline


def _is_bare(folder: Path) -> bool:
    if (folder / PIPELINE).exists() or not (folder / LABELS).exists():
        return False
    return migrations.never_had_pipeline(_read_json(folder / LABELS))


def _read_json(path: Path) -> Any:
    def with_bytes(record: dict[str, Any]) -> Any:
        is_tokenizer = record.keys() == {"kind", "model"} and isinstance(record["model"], dict)
        if is_tokenizer and _BYTES in record["model"]:
            record["model"] = base64.b64decode(record["model"][_BYTES])
        return record

    try:
        return json.loads(path.read_bytes(), object_hook=with_bytes)
    except (OSError, ValueError) as error:
        raise missing_or_damaged(path) from error


def _read_labeler(
    folder: Path, stored: Mapping[str, Any], threads: int, labeler_class: type[Labeler]
) -> Labeler:
    graph = LabelerGraph(
        session=open_session(folder / GRAPH, threads),
        settings=_read_json(folder / LABELS),
        graph_ids=stored["graph_ids"],
        is_int8=stored["precision"] == "int8",
    )
    tables = {name: KeyTable.from_state(e) for name, e in stored.get("listed_keys", {}).items()}
    keys = {name: table for name, table in tables.items() if table}
    state = replace(TaskState.from_plain(stored["state"], folder), listed_keys=keys)
    return labeler_class(graph, graph.heads, state)


def _read_corrector(
    folder: Path, stored: Mapping[str, Any], threads: int, corrector_class: type[Corrector]
) -> Corrector:
    if "table" in stored:
        table = PhraseTable.from_state(stored["table"])
        return corrector_class.of_table(table, stored["threshold"])
    vocabulary = Vocabulary.from_state(stored["vocabulary"])
    speller = Speller(vocabulary, Reading.from_state(stored["reading"]))
    speller.writable = np.ones(len(vocabulary), bool)  # Stored, as it is slow to find.
    speller.writable[stored["unwritable"]] = False
    graph = CorrectorGraph(open_session(folder / CORRECTOR_GRAPH, threads), stored["max_length"])
    edits = ModelEdits(
        backend=graph,
        speller=speller,
        longest=stored["longest"],
        substitutes_only=stored["substitutes_only"],
    )
    return corrector_class.of_model(edits, stored["threshold"], stored["is_cautious"])
