"""Import an encoder, prepare the data, train, export and report. A finished step is kept."""

from collections.abc import Sequence
from pathlib import Path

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
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE
from fairseq_wlm.warping.speaker.phrasing import speaker_languages
from fairseq_wlm.workflows.fit import defaults
from fairseq_wlm.workflows.fit.folder import (
    BEST,
    ENCODER,
    REPORT,
    TRAINING,
    identity_of,
    read_record,
    start_or_resume,
    update_record,
)
from fairseq_wlm.workflows.fit.heard_additions import choose_additions
from fairseq_wlm.workflows.fit.settings import FitSettings
from fairseq_wlm.workflows.shell import Shell

_ENOUGH_HEARD = 100  # Utterances to report on, however large the validation split is.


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
    with claimed_folder(out):
        start_or_resume(out, identity, inputs, overwrite)
        with Shell(out) as wlm:
            wlm.show("cd", str(out))
            if not tuning.has_speaker:
                wlm.explain(
                    f"The simulated speaker knows only {', '.join(speaker_languages())}, so this "
                    "model may act on a negated command, or on a value that was taken back."
                )
            if not (read_record(out).get("finished") and (out / CHECKPOINT).exists()):
                # It imports torch, which takes no longer while the shell's process does so too.
                from fairseq_wlm.workflows.fit.training import train

                start = _import(wlm, out, tuning.encoder)
                if not (out / DATA).exists():
                    as_written = defaults.reads_as_written(examples, settings.overrides)
                    wlm.run(_preparation(settings, language, start, as_written))
                holds_out = all(part.split != "valid" for part in parts)
                train(wlm, out, start, tuning, settings.overrides, holds_out=holds_out)
                update_record(out, finished=True, exported=None, additions=None)
            validation = _validation(wlm, out)
            _export(wlm, out, settings, is_heard=bool(validation))
            _report(wlm, out, validation)
    wlm.explain(f"The model is {out / MODEL}, and {out / REPORT} shows its errors. Try it with:")
    wlm.show("wlm", "serve", str(out / MODEL))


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
    record, precision = read_record(out), settings.precision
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
