"""Read an export's files. They are data: nothing in the folder is imported or unpickled."""

import base64
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.tokenizers import HuggingFaceTokenizer
from ...text.utterance import LabelSet
from ...text.vocabulary import Vocabulary
from ..correction.draft import Speller
from ..correction.phrase_table import PhraseTable
from ..correction.reading import Reading
from ..corrector import Corrector, ModelEdits
from ..labeler import Labeler
from ..version import require_known_version
from .graphs import CorrectorGraph, LabelerGraph, open_session
from .state import TaskState

GRAPH, LABELS, TOKENIZER = "model.onnx", "labels.json", "tokenizer.json"
PIPELINE, CORRECTOR_GRAPH = "pipeline.json", "corrector.onnx"
RUNTIME_PACKAGE = "wlm_runtime"
_BYTES = "base64"  # The one key of an object that stands for bytes.

_Labeler = TypeVar("_Labeler", bound=Labeler)


class Export(NamedTuple):
    labeler: tuple[LabelerGraph, TaskState] | None
    corrector: Corrector | None

    def model(self, build: Callable[[LabelerGraph, TaskState], _Labeler]) -> _Labeler | Corrector:
        """The labeler, with any corrector before it; or the corrector, if that is all."""
        if self.labeler is None:
            assert self.corrector is not None
            return self.corrector
        labeler = build(*self.labeler)
        if self.corrector:
            labeler.use_corrector(self.corrector)
        return labeler


def is_export(path: Path) -> bool:
    return any((path / name).is_file() for name in (PIPELINE, GRAPH))


def read_export(folder: Path, threads: int = 1, kind: type[Corrector] = Corrector) -> Export:
    """Its corrector is of that `kind`."""
    if not is_export(folder):
        remedy = f"Name {folder / 'model'}" if is_export(folder / "model") else "Check the path"
        raise WlmError(f"{folder} is not an export: it has no {PIPELINE}. {remedy}.")
    try:
        if not (folder / PIPELINE).exists() and not (folder / RUNTIME_PACKAGE).exists():
            return Export(_read_bare_labeler(folder, threads), None)
        pipeline = _read_json(folder / PIPELINE)
        require_known_version(pipeline["format_version"], folder)
        labeler, corrector = pipeline["labeler"], pipeline["corrector"]
        return Export(
            labeler and _read_labeler(folder, labeler, threads),
            corrector and _read_corrector(folder, corrector, threads, kind),
        )
    except WlmError:
        raise
    except ModuleNotFoundError as error:
        raise WlmError(f"{folder} needs {error.name}. Install that folder with pip.") from error
    except Exception as error:  # The tokenizers library raises no narrower class.
        raise WlmError(f"{folder} is damaged ({error!r:.200}). Copy the export again.") from error


def write_pipeline(folder: Path, pipeline: Mapping[str, Any]) -> None:
    text = json.dumps(pipeline, default=lambda raw: {_BYTES: base64.b64encode(raw).decode()})
    (folder / PIPELINE).write_text(text + "\n", encoding="utf-8")


def _read_json(path: Path) -> Any:
    def with_bytes(record: dict[str, Any]) -> Any:
        is_tokenizer = record.keys() == {"kind", "model"} and isinstance(record["model"], dict)
        if is_tokenizer and _BYTES in record["model"]:
            record["model"] = base64.b64decode(record["model"][_BYTES])
        return record

    try:
        return json.loads(path.read_bytes(), object_hook=with_bytes)
    except (OSError, ValueError) as error:
        raise WlmError(f"{path} is missing or damaged. Copy the export again.") from error


def _read_labeler(
    folder: Path, stored: Mapping[str, Any], threads: int
) -> tuple[LabelerGraph, TaskState]:
    session, settings = open_session(folder / GRAPH, threads), _read_json(folder / LABELS)
    graph = LabelerGraph(session, settings, stored["graph_ids"], stored["precision"] == "int8")
    return graph, TaskState.from_plain(stored["state"], folder)


def _read_bare_labeler(folder: Path, threads: int) -> tuple[LabelerGraph, TaskState]:
    """The first release exported a graph, its tokenizer and its labels, with no pipeline."""
    settings = _read_json(folder / LABELS)
    tokenizer = HuggingFaceTokenizer((folder / TOKENIZER).read_bytes())
    vocabulary = Vocabulary.of_tokenizer(tokenizer)
    graph_ids = np.zeros(len(vocabulary), np.int64)
    graph_ids[vocabulary.tokenizer_ids] = np.arange(len(vocabulary.tokenizer_ids))
    for ours, own in zip(vocabulary.special_ids, tokenizer.special_ids, strict=True):
        graph_ids[ours] = own or 0  # Only `<insert>` may have none, and no text holds it.
    by_rules = {json.dumps(each.rules): each for each in Normalization}
    name = settings.get("normalization_name") or by_rules[json.dumps(settings["normalization"])]
    graph = LabelerGraph(open_session(folder / GRAPH, threads), settings, graph_ids.tolist(), False)
    return graph, TaskState(vocabulary, LabelSet.from_state(settings), Normalization(name))


def _read_corrector(
    folder: Path, stored: Mapping[str, Any], threads: int, kind: type[Corrector]
) -> Corrector:
    if "table" in stored:
        return kind.of_table(PhraseTable.from_state(stored["table"]), stored["threshold"])
    speller = Speller(
        Vocabulary.from_state(stored["vocabulary"]), Reading.from_state(stored["reading"])
    )
    speller.writable = np.ones(len(speller.vocabulary), bool)  # Stored, as it is slow to find.
    speller.writable[stored["unwritable"]] = False
    graph = CorrectorGraph(open_session(folder / CORRECTOR_GRAPH, threads), stored["max_length"])
    edits = ModelEdits(graph, speller, stored["longest"], stored["substitutes_only"])
    return kind.of_model(edits, stored["threshold"], stored["is_cautious"])
