"""Import an encoder, prepare the data, train, and leave the model. A finished step is kept."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.labelled.source import WHOLE, Part, read_source
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.output import (
    claimed_folder,
    require_replaceable,
    staged_file,
    staged_folder,
)
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT_NAME, RECORD, checkpoint_in
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.text.numbers.language import can_spell, language_code
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE
from fairseq_wlm.values.domain import language_of_examples
from fairseq_wlm.workflows.fit import defaults
from fairseq_wlm.workflows.shell import Shell

if TYPE_CHECKING:
    from fairseq_wlm.tasks.checkpoint import Checkpoint

ENCODER, DATA, TRAINING, MODEL = "encoder.pt", "data", "training", "model"
_OWN_FILES = (
    RECORD,
    ENCODER,
    *(f"{folder}/*" for folder in (DATA, TRAINING, MODEL)),
    ".*.partial-*",
    ".*.wlm-lock",
)
_TRAINED = "checkpoint_best.pt"
_UPDATES = re.compile(r"\bnum_updates=(\d+)")
_LAST_UPDATE = "Stopping training due to num_updates"
_LOGGED_WARNING = re.compile(r"\[WARNING\] - (.*)")


@dataclass(frozen=True)
class FitSettings:
    data: Path
    encoder: str | None = None  # A name on the Hugging Face hub, its folder, or a checkpoint.
    language: str | None = None
    closed: Sequence[str] = ()
    values: Path | None = None
    form: LabelledFormat | None = None
    overrides: Mapping[str, str] = field(default_factory=dict)  # Of the training recipe.


def fit(settings: FitSettings, out: Path, overwrite: bool = False) -> None:
    parts = read_source(settings.data, settings.form)
    if parts[0].metric:
        raise WlmError(f"{settings.data} is a sentence task. Use `wlm train finetune_sentences`.")
    examples = [
        each for part in parts if part.split in ("train", WHOLE) for each in part.utterances
    ]
    language = language_code(settings.language or language_of_examples(examples))
    tuning = defaults.tuning_for(language)
    encoder = settings.encoder or tuning.encoder
    inputs = [part.path for part in parts] + [*filter(None, (settings.values, Path(encoder)))]
    identity = _identity(settings, parts, language, encoder)
    with claimed_folder(out):
        _start_or_resume(out, identity, inputs, overwrite)
        wlm = Shell(out)
        if not _is_finished(out):
            wlm.show("cd", str(out))
            start = _import(wlm, out, encoder)
            if not (out / DATA).exists():
                wlm.run(_preparation(settings, language, start))
            _train(wlm, out, start, tuning, settings.overrides)
            _write_model(out / TRAINING / _TRAINED, out / MODEL)
            _write_record(out, _read_record(out) | {"finished": True})
        wlm.explain("On the validation split, as it was written:")
        wlm.run(["evaluate", MODEL, DATA, "--split", "valid"])
    wlm.explain(f"The model is {out / MODEL}. Try it with:")
    wlm.show("wlm", "predict", str(out / MODEL))


def _identity(
    settings: FitSettings, parts: Sequence[Part], language: str, encoder: str
) -> dict[str, Any]:
    """What the model depends on, by the names that a user knows."""
    labelled = [(part.split, part.utterances, part.values) for part in parts]
    return {
        "data": _digest(json.dumps(labelled, default=_plain).encode()),
        "--encoder": _digest(Path(encoder).read_bytes()) if Path(encoder).is_file() else encoder,
        "--language": language,
        "--closed": sorted(settings.closed),
        "--values": settings.values
        and _digest("\n".join(read_all_lines(settings.values)).encode()),
        "options": dict(settings.overrides),
    }


def _plain(value: Any) -> Any:
    return sorted(value) if isinstance(value, set | frozenset) else vars(value)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _start_or_resume(
    out: Path, identity: Mapping[str, Any], inputs: Sequence[Path], overwrite: bool
) -> None:
    """Starting anew needs `overwrite` once there was training. The model stays until the next."""
    saved = _read_record(out)
    if saved.get("of") == identity and not (overwrite and _is_finished(out)):
        return
    has_trained = (out / MODEL).exists() or any((out / TRAINING).glob("*.pt"))
    if saved and has_trained and not overwrite:
        other = " and ".join(name for name in identity if saved["of"].get(name) != identity[name])
        raise WlmError(
            f"{out} was fitted with other {other}. Add --overwrite to replace it, or name another."
        )
    keeps_encoder = (
        saved and not overwrite and saved["of"].get("--encoder") == identity["--encoder"]
    )
    require_replaceable(out, overwrite or bool(saved), _OWN_FILES, inputs)
    for name in (TRAINING, DATA):
        if (out / name).exists():
            shutil.rmtree(out / name)
    if not keeps_encoder:
        (out / ENCODER).unlink(missing_ok=True)
    _write_record(out, {"of": identity})


def _is_finished(out: Path) -> bool:
    return bool(_read_record(out).get("finished")) and (out / MODEL).exists()


def _read_record(out: Path) -> dict[str, Any]:
    """Empty if there is none, or if it is not ours."""
    with suppress(FileNotFoundError, ValueError):
        record = json.loads((out / RECORD).read_bytes())
        if isinstance(record, dict) and isinstance(record.get("of"), dict):
            return record
    return {}


def _write_record(out: Path, record: Mapping[str, Any]) -> None:
    with staged_file(out / RECORD, overwrite=True) as path:
        path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _import(wlm: Shell, out: Path, encoder: str) -> str:
    """The checkpoint to start from, as the commands in `out` name it."""
    given = checkpoint_in(Path(encoder))
    if given.is_file():
        return str(given.resolve())
    if not (out / ENCODER).exists():
        wlm.run(
            ["import-hf", str(given.resolve()) if given.exists() else encoder, "--out", ENCODER]
        )
    return ENCODER


def _preparation(settings: FitSettings, language: str, start: str) -> list[str]:
    is_known = language != UNKNOWN_LANGUAGE
    command = ["prepare-labels", str(settings.data.resolve()), "--tokenizer", start, "--out", DATA]
    command += ["--normalize-numbers" if is_known and can_spell(language) else "--normalize"]
    command += ["--language", language] if is_known else []
    command += ["--format", settings.form.value] if settings.form else []
    command += ["--values", str(settings.values.resolve())] if settings.values else []
    return command + [word for slot in settings.closed for word in ("--closed", slot)]


def _train(
    wlm: Shell, out: Path, start: str, tuning: defaults.Tuning, overrides: Mapping[str, str]
) -> None:
    """The options are recorded, so that a run goes on with them on another machine or release."""
    record = _read_record(out)
    if "training" not in record:
        shape = _read_checkpoint(out / start).cfg.model
        data = PreparedFolder(out / DATA)
        examples, has_slots = data.manifest["splits"]["train"]["lines"], bool(data.labels.tags)
        size = shape.encoder_layers, shape.encoder_embed_dim
        record["training"] = defaults.training_options(
            tuning, examples, has_slots, *size, overrides
        )
        _write_record(out, record)
    places = {"task.data": DATA, "checkpoint.finetune_from_model": start}
    options = places | {"checkpoint.save_dir": TRAINING} | record["training"]
    pairs = (f"{k}={str(v).lower() if isinstance(v, bool) else v}" for k, v in options.items())
    with _progress(wlm, int(options["optimization.max_update"])) as follow:
        wlm.run(["train", "finetune_robust", *pairs], follow)


@contextmanager
def _progress(wlm: Shell, total: int) -> Iterator[Callable[[str], str | None]]:
    """Yield a reader of the trainer's log, which moves a bar and passes on warnings."""
    advance, done = None, 0

    def follow(line: str) -> str | None:
        nonlocal advance, done
        if updates := _UPDATES.search(line):
            if advance is None:  # A resumed run starts part of the way.
                done = int(updates[1])
                advance = stack.enter_context(progress_bar("Training", total, done))
            advance(int(updates[1]) - done)
            done = int(updates[1])
        if _LAST_UPDATE in line:
            stack.close()
            wlm.explain("Setting the confidence and the scope, on the validation split.")
        warning = _LOGGED_WARNING.search(line)
        return warning and f"warning: {warning[1]}"

    with ExitStack() as stack:
        yield follow


def _write_model(trained: Path, out: Path) -> None:
    """Without the optimizer's state, which only training needs."""
    import torch
    from omegaconf import OmegaConf

    contents = _read_checkpoint(trained).contents
    contents.pop("last_optimizer_state", None)
    contents["cfg"] = OmegaConf.to_container(contents["cfg"], enum_to_str=True)  # For safe loading.
    with staged_folder(out, True, [CHECKPOINT_NAME]) as folder:
        torch.save(contents, folder / CHECKPOINT_NAME)


def _read_checkpoint(path: Path) -> "Checkpoint":
    import fairseq_wlm.plugin  # noqa: F401
    from fairseq_wlm.tasks.checkpoint import Checkpoint

    return Checkpoint.read(path)
