"""Import an encoder, prepare the data, train, export and report. A finished step is kept."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fairseq_wlm.conversion.precision import Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import WHOLE, read_dataset
from fairseq_wlm.formats.output import (
    claimed_folder,
    staged_file,
)
from fairseq_wlm.formats.stored import heard
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT, MODEL, checkpoint_in
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.formats.transcripts import read_transcripts
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.runtime.decoding.domain import language_of_examples
from fairseq_wlm.text.numbers.language import can_spell, language_code
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE
from fairseq_wlm.training.kernels.bfloat16 import IN_BFLOAT16
from fairseq_wlm.workflows.fit import defaults
from fairseq_wlm.workflows.fit.folder import (
    DATA,
    ENCODER,
    REPORT,
    TRAINING,
    identity_of,
    read_record,
    start_or_resume,
    update_record,
)
from fairseq_wlm.workflows.fit.heard_additions import choose_additions
from fairseq_wlm.workflows.fit.settings import FitSettings, option_text
from fairseq_wlm.workflows.shell import Shell

if TYPE_CHECKING:
    from fairseq_wlm.tasks.checkpoint import Checkpoint

_TRAINED = "checkpoint_best.pt"
_ENOUGH_HEARD = 100  # Utterances to report on, however large the validation split is.
_UPDATES = re.compile(r"\bnum_updates=(\d+)")
_LAST_UPDATE = "Stopping training due to num_updates"
_LOGGED_WARNING = re.compile(r"\[WARNING\] - (.*)")


def fit(settings: FitSettings, out: Path, overwrite: bool = False) -> None:
    parts = read_dataset(settings.data, settings.form)
    if parts[0].is_sentence_task:
        raise WlmError(f"{settings.data} is a sentence task. Use `wlm train finetune_sentences`.")
    examples = [
        each for part in parts if part.split in ("train", WHOLE) for each in part.utterances
    ]
    language = language_code(settings.language or language_of_examples(examples))
    tuning = defaults.tuning_for(language)
    encoder = settings.encoder or tuning.encoder
    given = settings.values, settings.heard, Path(encoder)
    inputs = [part.path for part in parts] + [*filter(None, given)]
    identity = identity_of(settings, parts, language, encoder)
    with claimed_folder(out):
        start_or_resume(out, identity, inputs, overwrite)
        wlm = Shell(out)
        wlm.show("cd", str(out))
        if not (read_record(out).get("finished") and (out / CHECKPOINT).exists()):
            start = _import(wlm, out, encoder)
            if not (out / DATA).exists():
                wlm.run(_preparation(settings, language, start))
            _train(wlm, out, start, tuning, settings.overrides)
            _write_checkpoint(out / TRAINING / _TRAINED, out / CHECKPOINT)
            update_record(out, finished=True, exported=None)
        validation = _validation(wlm, out)
        _export(wlm, out, settings.precision, is_heard=bool(validation))
        _report(wlm, out, validation)
    wlm.explain(f"The model is {out / MODEL}, and {out / REPORT} shows its errors. Try it with:")
    wlm.show("wlm", "serve", str(out / MODEL))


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
    command += ["--heard", str(settings.heard.resolve())] if settings.heard else []
    return command + [word for slot in settings.closed for word in ("--closed", slot)]


def _train(
    wlm: Shell, out: Path, start: str, tuning: defaults.Tuning, overrides: Mapping[str, str]
) -> None:
    """Fine-tune, with options that are recorded so that any machine or release resumes alike."""
    record = read_record(out)
    if "training" not in record:
        shape = _read_checkpoint(out / start).cfg.model
        data = PreparedFolder(out / DATA)
        examples, has_slots = data.manifest["splits"]["train"]["lines"], bool(data.labels.tags)
        if (out / DATA / heard.PROFILE).exists() and overrides.get("task.noise") != "0":
            overrides = {"task.noise_profile": f"{DATA}/{heard.PROFILE}", **overrides}
        record["training"] = defaults.training_options(
            tuning,
            examples,
            has_slots,
            layers=shape.encoder_layers,
            width=shape.encoder_embed_dim,
            overrides=overrides,
        )
        update_record(out, training=record["training"])
    places = {"task.data": DATA, "checkpoint.finetune_from_model": start}
    options = places | {"checkpoint.save_dir": TRAINING} | record["training"]
    pairs = (f"{key}={option_text(value)}" for key, value in options.items())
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
        if IN_BFLOAT16 in line:
            wlm.explain(f"It is {line[line.index(IN_BFLOAT16) :].strip()}.")
        if _LAST_UPDATE in line:
            stack.close()
            wlm.explain("Setting the confidence and the scope, on the validation split.")
        warning = _LOGGED_WARNING.search(line)
        return warning and f"warning: {warning[1]}"

    with ExitStack() as stack:
        yield follow


def _write_checkpoint(trained: Path, out: Path) -> None:
    """Copy a checkpoint without the optimizer's state, which only training needs."""
    import torch
    from omegaconf import OmegaConf

    contents = _read_checkpoint(trained).contents
    contents.pop("last_optimizer_state", None)
    contents["cfg"] = OmegaConf.to_container(contents["cfg"], enum_to_str=True)  # For safe loading.
    with staged_file(out, overwrite=True) as file:
        torch.save(contents, file)


def _validation(wlm: Shell, out: Path) -> Sequence[Transcript]:
    """What the recogniser heard of the validation split, or nothing if that is too little."""
    file, data = out / DATA / heard.VALID, PreparedFolder(out / DATA)
    found = read_transcripts(file).transcripts if file.exists() else []
    enough = min(data.manifest["splits"]["valid"]["lines"] / 2, _ENOUGH_HEARD)
    if len(found) < enough and (found or (out / DATA / heard.PAIRS).exists()):
        wlm.explain(
            f"Only {len(found)} heard utterances are of the validation split: too few to report "
            "on, or to tell whether the misheard values and a corrector help. Those are left out."
        )
        return []
    return found


def _export(wlm: Shell, out: Path, precision: Precision | None, is_heard: bool) -> None:
    choice = ["--precision", precision.value] if precision else ["--valid", DATA]
    if read_record(out).get("exported") != choice or not (out / MODEL).exists():
        additions = choose_additions(wlm, out) if is_heard else []
        wlm.run(["export-onnx", CHECKPOINT, *additions, *choice, "--out", MODEL, "--overwrite"])
        update_record(out, exported=choice)


def _report(wlm: Shell, out: Path, validation: Sequence[Transcript]) -> None:
    source = ", from synthetic speech" if any(each.is_synthetic for each in validation) else ""
    wlm.explain(
        f"On the validation split, as it was {'heard' if validation else 'written'}{source}:"
    )
    split = heard.HEARD_SPLIT if validation else "valid"
    wlm.run(["evaluate", MODEL, DATA, "--split", split, "--report", REPORT])


def _read_checkpoint(path: Path) -> "Checkpoint":
    from fairseq_wlm.tasks.checkpoint import Checkpoint

    return Checkpoint.read(path)
