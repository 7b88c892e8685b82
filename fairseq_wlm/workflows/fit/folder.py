"""`fit`'s output folder, with a record of its inputs and of the steps that are finished."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import Part
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.output import require_replaceable, staged_file
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT, DATA, MODEL, RECORD
from fairseq_wlm.preprocess.heard import read_heard
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.workflows.fit.settings import FitSettings

ENCODER, REPORT, CORRECTOR = "encoder.pt", "report.html", "corrector.json"
TRAINING, FINISHING = "training", "finishing"  # The folders of the two runs.
TEACHER = "teacher"  # With --small, a folder like this one, without an export.
OPTIONS = "options"  # The one part of an identity that a teacher does not depend on.
BEST = "checkpoint_best.pt"
_OWN_FILES = (
    *(RECORD, ENCODER, CHECKPOINT, CORRECTOR, REPORT),
    *(f"{folder}/*" for folder in (DATA, TRAINING, FINISHING, TEACHER, MODEL)),
    *(".*.partial-*", ".*.wlm-lock"),
)


def identity_of(
    settings: FitSettings, parts: Sequence[Part], language: str, encoder: str
) -> dict[str, Any]:
    """A fingerprint of all that the model depends on, keyed by the names that a user knows."""
    heard = settings.heard and [
        (e.reference, e.hypotheses, e.scores) for e in read_heard(settings.heard)
    ]
    return {
        "data": data_digest(parts),
        "--encoder": _digest(Path(encoder).read_bytes()) if Path(encoder).is_file() else encoder,
        "--language": language,
        "--closed": sorted(settings.closed),
        "--values": settings.values
        and _digest("\n".join(read_all_lines(settings.values)).encode()),
        "--heard": heard and _digest(repr(heard).encode()),
        "--small": settings.small or None,
        "options for the teacher": settings.of_teacher.overrides or None,
        OPTIONS: settings.own_overrides,
    }


def data_digest(parts: Sequence[Part]) -> str:
    """The digest of labelled data that a record stores.

    Stored folders are recognised by it, so the keys below and their order must never change. That
    goes for the keys that are always None too.
    """
    labelled = [
        (part.split, list(map(_utterance_fields, part.utterances)), _values_fields(part.values))
        for part in parts
    ]
    return _digest(json.dumps(labelled).encode())


def _utterance_fields(utterance: Utterance) -> dict[str, Any]:
    return {
        "words": utterance.words,
        "tags": utterance.tags,
        "intent": utterance.intent,
        "second": None,
        "score": None,
        "written": utterance.written,
        "question": None,
    }


def _values_fields(values: SlotValues) -> dict[str, Any]:
    declared = {slot: asdict(each) for slot, each in values.declared.items()}
    return {
        "lookups": values.lookups,
        "lookup_files": values.lookup_files,
        "regexes": values.regexes,
        "synonyms": values.synonyms,
        "inline": values.inline,
        **({"declared": declared} if declared else {}),
        **({"grammar": values.grammar.state()} if values.grammar else {}),
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def start_or_resume(
    out: Path, identity: Mapping[str, Any], inputs: Sequence[Path], overwrite: bool
) -> None:
    """Keep `out` if it was fitted with the same `identity`, or else clear it for a new run.

    Once there was training, clearing needs `overwrite`. The old model stays until a new one
    replaces it, and a teacher stays if only its student's options have changed.
    """
    saved = read_record(out)
    changed = [name for name in identity if saved.get("of", {}).get(name) != identity[name]]
    if not changed and not (overwrite and saved.get("finished")):
        return
    own_folders = [out] if changed == [OPTIONS] else [out, out / TEACHER]
    has_trained = (out / MODEL).exists() or any(map(_has_checkpoint, own_folders))
    if saved and has_trained and not overwrite:
        raise WlmError(
            f"{out} was fitted with other {' and '.join(changed)}. Add --overwrite to replace it, "
            "or name another."
        )
    # A student's start is made from its teacher, and so from the data.
    depends_on = {*identity} - {OPTIONS} if identity["--small"] else {"--encoder", "--small"}
    keeps_encoder = saved and not overwrite and depends_on.isdisjoint(changed)
    require_replaceable(out, overwrite or bool(saved), _OWN_FILES, inputs)
    for folder in (out / FINISHING, out / TRAINING, out / DATA, *own_folders[1:]):
        if folder.exists():
            shutil.rmtree(folder)
    if not keeps_encoder:
        (out / ENCODER).unlink(missing_ok=True)
    _write_record(out, {"of": identity})


def _has_checkpoint(out: Path) -> bool:
    return (out / CHECKPOINT).exists() or any((out / TRAINING).glob("*.pt"))


def read_record(out: Path) -> dict[str, Any]:
    """The folder's record, which is empty if the file is missing or is not `fit`'s."""
    with suppress(FileNotFoundError, ValueError):
        record = json.loads((out / RECORD).read_bytes())
        if isinstance(record, dict) and isinstance(record.get("of"), dict):
            return record
    return {}


def update_record(out: Path, **changes: Any) -> None:
    _write_record(out, read_record(out) | changes)


def _write_record(out: Path, record: Mapping[str, Any]) -> None:
    with staged_file(out / RECORD, overwrite=True) as path:
        path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
