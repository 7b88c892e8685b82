"""Import an encoder, prepare the data, train, export and report. A finished step is kept."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.conversion.precision import Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import WHOLE, declared_language, read_dataset
from fairseq_wlm.formats.output import claimed_folder
from fairseq_wlm.formats.stored import heard
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT, DATA, MODEL, checkpoint_in
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.formats.transcripts import read_transcripts
from fairseq_wlm.runtime.decoding.domain import language_of_examples
from fairseq_wlm.text.numbers.language import can_spell, language_code
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE
from fairseq_wlm.warping.speaker.phrasing import speaker_languages
from fairseq_wlm.workflows.fit import defaults
from fairseq_wlm.workflows.fit.folder import (
    BEST,
    ENCODER,
    OPTIONS,
    REPORT,
    TEACHER,
    TRAINING,
    identity_of,
    read_record,
    start_or_resume,
    update_record,
)
from fairseq_wlm.workflows.fit.heard_additions import choose_additions
from fairseq_wlm.workflows.fit.settings import FitSettings
from fairseq_wlm.workflows.shell import Shell

# torch's threads spin while they wait for each other, which doubles the time on a busy machine.
_ENVIRONMENT = {"OMP_WAIT_POLICY": "PASSIVE"}
_ENOUGH_HEARD = 100  # Utterances to report on, however large the validation split is.


class _Job(NamedTuple):
    """The settings, with what follows from them and from the data."""

    settings: FitSettings
    examples: Sequence[Utterance]
    language: str
    tuning: defaults.Tuning
    holds_out: bool  # Whether the validation split is taken from the user's examples.


def fit(settings: FitSettings, out: Path, overwrite: bool = False) -> None:
    parts = read_dataset(settings.data, settings.form)
    if parts[0].is_sentence_task:
        raise WlmError(f"{settings.data} is a sentence task. Use `wlm train finetune_sentences`.")
    examples = [
        each for part in parts if part.split in ("train", WHOLE) for each in part.utterances
    ]
    language = language_code(
        settings.language or declared_language(parts) or language_of_examples(examples)
    )
    tuning = defaults.tuning_for(language, settings.encoder)
    if settings.recogniser:  # A mistake must not wait until training is over.
        from fairseq_wlm.conversion.whisper import read_settings

        read_settings(settings.recogniser, language)
    given = settings.values, settings.heard, Path(tuning.encoder)
    inputs = [part.path for part in parts] + [*filter(None, given)]
    identity = identity_of(settings, parts, language, tuning.encoder)
    holds_out = all(part.split != "valid" for part in parts)
    job = _Job(settings, examples, language, tuning, holds_out)
    with claimed_folder(out):
        start_or_resume(out, identity, inputs, overwrite)
        if settings.small and not _is_trained(out):
            _fit_teacher(job, out / TEACHER, identity)
        with Shell(out, _ENVIRONMENT) as wlm:
            wlm.show("cd", str(out))
            if not tuning.has_speaker:
                wlm.explain(
                    f"The simulated speaker knows only {', '.join(speaker_languages())}, so this "
                    "model may act on a negated command, or on a value that was taken back."
                )
            if not _is_trained(out):
                _train(wlm, out, job)
            validation = _validation(wlm, out)
            _export(wlm, out, settings, is_heard=bool(validation))
            _report(wlm, out, validation)
    wlm.explain(f"The model is {out / MODEL}, and {out / REPORT} shows its errors. Try it with:")
    wlm.show("wlm", "serve", str(out / MODEL))


def _is_trained(out: Path) -> bool:
    return bool(read_record(out).get("finished")) and (out / CHECKPOINT).exists()


def _fit_teacher(job: _Job, out: Path, identity: Mapping[str, Any]) -> None:
    out.mkdir(exist_ok=True)
    start_or_resume(out, {**identity, OPTIONS: None}, inputs=(), overwrite=False)
    if not _is_trained(out):
        with Shell(out, _ENVIRONMENT) as wlm:
            wlm.explain("First the teacher, which is the model that fit makes without --small.")
            wlm.show("cd", str(out))
            _train(wlm, out, job._replace(settings=job.settings.of_teacher))


def _train(wlm: Shell, out: Path, job: _Job) -> None:
    # It imports torch, which takes no longer while the shell's process does so too.
    from fairseq_wlm.workflows.fit.training import train

    settings, overrides = job.settings, job.settings.own_overrides
    start = _shrink(wlm, out) if settings.small else _import(wlm, out, job.tuning.encoder)
    if not (out / DATA).exists():
        as_written = defaults.reads_as_written(job.examples, overrides)
        wlm.run(_preparation(settings, job.language, start, as_written))
    train(wlm, out, start, job.tuning, overrides, holds_out=job.holds_out, distils=settings.small)
    update_record(out, finished=True, exported=None, additions=None)


def _shrink(wlm: Shell, out: Path) -> str:
    if not (out / ENCODER).exists():
        # This one has not seen the validation split.
        teacher = f"{TEACHER}/{TRAINING}/{BEST}"
        wlm.run(["shrink", teacher, "--data", f"{TEACHER}/{DATA}", "--out", ENCODER])
    return ENCODER


def _import(wlm: Shell, out: Path, encoder: str) -> str:
    """The checkpoint to start from, as the commands in `out` name it."""
    given = checkpoint_in(Path(encoder))
    if given.is_file():
        return str(given.resolve())
    if not (out / ENCODER).exists():
        wlm.run(["import-hf", _from_anywhere(encoder), "--out", ENCODER])
    return ENCODER


def _from_anywhere(model: str) -> str:
    """A model's name on the hub, or its folder as a command in another folder must name it."""
    return str(Path(model).resolve()) if Path(model).exists() else model


def _preparation(settings: FitSettings, language: str, start: str, as_written: bool) -> list[str]:
    is_known = language != UNKNOWN_LANGUAGE
    command = ["prepare-labels", str(settings.data.resolve()), "--tokenizer", start, "--out", DATA]
    command += ["--normalize-numbers" if is_known and can_spell(language) else "--normalize"]
    command += ["--language", language] if is_known else []
    command += ["--as-written"] if as_written else []
    command += ["--format", settings.form.value] if settings.form else []
    command += ["--values", str(settings.values.resolve())] if settings.values else []
    command += ["--heard", str(settings.heard.resolve())] if settings.heard else []
    return command + [word for slot in settings.closed for word in ("--closed", slot)]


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


def _export(wlm: Shell, out: Path, settings: FitSettings, is_heard: bool) -> None:
    record = read_record(out)
    precision = settings.precision or (Precision.INT8 if settings.small else None)
    choice = ["--precision", precision.value] if precision else ["--valid", DATA]
    choice += ["--recogniser", _from_anywhere(settings.recogniser)] if settings.recogniser else []
    if record.get("exported") == choice and (out / MODEL).exists():
        return
    if (additions := record.get("additions")) is None:
        tested = f"{TRAINING}/{BEST}" if record.get("finishing") else CHECKPOINT
        additions = choose_additions(wlm, out, tested) if is_heard else []
    wlm.run(["export-onnx", CHECKPOINT, *additions, *choice, "--out", MODEL, "--overwrite"])
    update_record(out, exported=choice, additions=additions)


def _report(wlm: Shell, out: Path, validation: Sequence[Transcript]) -> None:
    """Score the validation split, with a model that was not trained on it."""
    record, model, when = read_record(out), [MODEL], "On the validation split"
    if record.get("finishing"):
        model = [f"{TRAINING}/{BEST}", *record["additions"]]
        when += ", before it was trained on"
        if not (out / model[0]).exists():
            wlm.explain(f"The report stays as it is, since {out / model[0]} has been removed.")
            return
    source = ", from synthetic speech" if any(each.is_synthetic for each in validation) else ""
    wlm.explain(f"{when}, as it was {'heard' if validation else 'written'}{source}:")
    split = heard.HEARD_SPLIT if validation else "valid"
    wlm.run(["evaluate", *model, DATA, "--split", split, "--report", REPORT])
