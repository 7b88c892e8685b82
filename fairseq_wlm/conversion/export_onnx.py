"""`wlm export-onnx`: the whole pipeline as data for onnxruntime, with a wheel that runs it."""

import logging
import shutil
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_wlm.conversion import model_card, origins, runtime_wheel
from fairseq_wlm.conversion.domain_ngrams import domain_ngrams
from fairseq_wlm.conversion.exportable import require_exportable
from fairseq_wlm.conversion.onnx_graphs import (
    round_to_int8,
    write_corrector_graph,
    write_labeler_graph,
)
from fairseq_wlm.conversion.portable_tokenizer import PortableTokenizer, portable_tokenizer
from fairseq_wlm.conversion.precision import MOST_LOST, Precision
from fairseq_wlm.conversion.whisper import write_whisper
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored.model_folder import DATA, checkpoint_in
from fairseq_wlm.formats.stored.prepared import is_prepared
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.evaluation import Scoring, TestSet
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.loading import kind_of, load_checkpoint, load_corrector, load_labeler
from fairseq_wlm.runtime.corrector import ModelEdits, TableEdits
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.listening.voice_activity import DETECTOR_GRAPH
from fairseq_wlm.runtime.stored import export
from fairseq_wlm.runtime.stored.migrations import RETIRED_EXPORT_FILES
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.values.key_table import KeyTable
from fairseq_wlm.text.normalization import Normalization

logger = logging.getLogger(__name__)

_DETECTOR_GRAPH = "silero_vad/data/silero_vad_16k_sequence.onnx"
_LONG_LIST = 500  # Wordings. The keys of a shorter list take milliseconds to work out.
_OWN_FILES = (
    "README.md",
    origins.LICENCE_FILE,
    *export.DATA_FILES,
    *runtime_wheel.EXPORT_FILES,
    *RETIRED_EXPORT_FILES,
)


def export_onnx(
    checkpoint: Path,
    out: Path,
    overwrite: bool = False,
    values: Path | None = None,
    corrector: Path | None = None,
    valid: Path | None = None,
    precision: Precision | None = None,
    announce: Callable[[str], object] = logger.info,
    recogniser: str | None = None,
    examples: Path | None = None,
) -> list[str]:
    """Write `out`, and return how its graph and tokenizer, used alone, differ from the runtime.

    Without a `precision`, it is chosen on `valid`. `announce` is told of the choice.
    `recogniser` names a Whisper to include, with a language model of the `examples`.
    """
    inputs = [checkpoint, *filter(None, (values, corrector, valid, examples))]
    if examples and not recogniser:
        raise WlmError("--examples are for a recogniser's language model. Name a --recogniser.")
    with staged_folder(out, overwrite, _OWN_FILES, inputs) as folder:
        loaded = load_checkpoint(checkpoint_in(checkpoint))
        require_exportable(getattr(loaded, "model", None), checkpoint)
        notes: list[str] = []
        if isinstance(loaded, Labeler):
            if values:
                loaded.add_values(values)
            if corrector:
                loaded.use_corrector(load_corrector(checkpoint_in(corrector)))
            stored = recogniser and _write_recogniser(
                folder, recogniser, loaded, examples or _examples_of(checkpoint)
            )
            stored_labeler, notes = _write_labeler(folder, loaded)
            parts = _parts(folder, loaded, stored_labeler, loaded.corrector)
            choice = _set_precision(folder, parts, valid, precision)
            if stored:  # Only now, since choosing a precision loads the export twice.
                export.write_pipeline(folder, parts | {"recogniser": stored})
        elif not isinstance(loaded, Corrector):
            raise WlmError(
                f"{checkpoint} is {kind_of(loaded)}, with no intents or slots. Fine-tune it first, "
                "with `wlm train finetune`."
            )
        elif values or corrector or valid or recogniser or precision is Precision.INT8:
            flags = "--values, --corrector, --valid, --recogniser and --precision"
            raise WlmError(f"{checkpoint} is a corrector. Leave out {flags}.")
        else:
            export.write_pipeline(folder, _parts(folder, loaded, None, loaded))
            choice = "A corrector is exported in fp32."
        runtime_wheel.add_to_export(folder)
        model_card.write_onnx_card(folder, loaded, choice, notes, recogniser)
    announce(choice)
    return notes


def _parts(
    folder: Path, model: Labeler | Corrector, labeler: dict[str, Any] | None, corrector: Any
) -> dict[str, Any]:
    """The contents of `pipeline.json`, given the stored labeler. This writes any corrector."""
    encoders = origins.origins_of(model)
    return {
        "encoders": [{"name": each.name, "licence": each.licence} for each in encoders],
        "labeler": labeler,
        "corrector": corrector and _write_corrector(folder, corrector),
    }


def _write_labeler(folder: Path, labeler: Labeler) -> tuple[dict[str, Any], list[str]]:
    """Return its part of the pipeline, and the limits of its graph and tokenizer used alone."""
    tokenizer = portable_tokenizer(labeler.vocabulary)
    tokenizer.normalize_first(labeler.normalization)
    tokenizer.split_as(labeler.splitter)
    if labeler.labels.reads_pairs:
        tokenizer.join_pairs()
    tokenizer.notes += model_card.notes_on_scope(labeler)
    has_scope = labeler.domain.scope is not None
    write_labeler_graph(folder / export.GRAPH, labeler.model, tokenizer.our_ids, has_scope)
    tokenizer.tokenizer.save(str(folder / export.TOKENIZER), pretty=False)
    export.write_json(folder / export.LABELS, _settings(labeler, tokenizer))
    stored = {
        "precision": Precision.FP32,
        "graph_ids": np.unique(tokenizer.our_ids, return_index=True)[1].tolist(),
        "state": _state_of(labeler).to_plain(),
        "listed_keys": _listed_keys(labeler.domain),
    }
    return stored, tokenizer.notes


def _listed_keys(domain: Domain) -> dict[str, Any]:
    """The keys of each long list, so that the runtime need not work them out at every start."""
    spelling = Normalization.of_values(domain.language)
    return {
        name: KeyTable.of_wordings([*each.listed], spelling).state()
        for name, each in domain.catalogues.items()
        if len(each.listed) > _LONG_LIST
    }


def _state_of(labeler: Labeler) -> TaskState:
    return TaskState(
        vocabulary=labeler.vocabulary,
        labels=labeler.labels,
        normalization=labeler.normalization,
        splitter=labeler.splitter,
        domain=labeler.domain,
    )


def _write_recogniser(folder: Path, name: str, labeler: Labeler, examples: Path) -> dict[str, Any]:
    """Write the files of a Whisper and a speech detector. Return its part of the pipeline."""
    if labeler.labels.is_sentence_task:
        raise WlmError("a recogniser is for a model of intents and slots. Leave out --recogniser.")
    splits = [part for part in read_dataset(examples) if part.split != "test"]
    ngrams = domain_ngrams(
        [each for part in splits for each in part.utterances], _state_of(labeler)
    )
    write_whisper(folder, name, labeler.domain.language)
    # Importing the package would set torch's number of threads.
    detector = distribution(origins.DETECTOR).locate_file(_DETECTOR_GRAPH)
    shutil.copyfile(str(detector), folder / DETECTOR_GRAPH)
    return {"name": origins.shown_name(name), "ngrams": ngrams.state()}


def _examples_of(checkpoint: Path) -> Path:
    """The prepared data that `fit` leaves beside a checkpoint."""
    if not is_prepared(data := checkpoint_in(checkpoint).with_name(DATA)):
        raise WlmError("a recogniser needs the model's examples. Name them with --examples.")
    return data


def _settings(labeler: Labeler, tokenizer: PortableTokenizer) -> dict[str, Any]:
    """The contents of `labels.json`: what a program needs to use the graph without the runtime."""
    model, ids = labeler.model, tokenizer.special_ids()
    crf = model.crf and {name: value.tolist() for name, value in model.crf.state_dict().items()}
    return {
        **model.labels.state(),
        "max_length": model.max_positions(),
        **{f"{name}_id": ids[name] for name in ("bos", "pad", "eos", "unk")},
        "crf": crf,
        "normalization": labeler.normalization.rules,
        "normalization_name": labeler.normalization.value,
        "capitals": labeler.normalization.capital_rules,
    }


def _write_corrector(folder: Path, corrector: Corrector) -> dict[str, Any]:
    """Write the graph of a corrector that is a model. Return its part of the pipeline."""
    edits, settings = corrector.propose, {"threshold": corrector.threshold}
    if isinstance(edits, TableEdits):
        return {**settings, "table": edits.table.state()}
    assert isinstance(edits, ModelEdits)
    backend: Any = edits.backend
    write_corrector_graph(folder / export.CORRECTOR_GRAPH, backend.model)
    return {
        **settings,
        "is_cautious": corrector.is_cautious,
        "substitutes_only": edits.substitutes_only,
        "longest": edits.longest,
        "max_length": backend.max_positions,
        "reading": edits.speller.reading.state(),
        "vocabulary": edits.speller.vocabulary.state(),
        "unwritable": np.flatnonzero(~edits.speller.writable).tolist(),
    }


def _set_precision(
    folder: Path, parts: dict[str, Any], valid: Path | None, asked: Precision | None
) -> str:
    """Finish the pipeline, whose graph is in fp32. Return what was chosen, and why."""
    set_aside, now = folder / "fp32", datetime.now()

    def use(precision: Precision) -> None:
        if precision is Precision.INT8:
            set_aside.mkdir()
            _move_graph(folder, set_aside)
            round_to_int8(set_aside / export.GRAPH, folder / export.GRAPH)
        elif set_aside.exists():
            _move_graph(set_aside, folder)
        parts["labeler"]["precision"] = precision
        export.write_pipeline(folder, parts)

    def score(precision: Precision, data: TestSet) -> tuple[str, dict[str, Any]]:
        use(precision)
        labeler = load_labeler(folder)
        scoring = Scoring(labeler, now=now, quiet=precision is Precision.INT8)
        return labeler.labels.metric or "request_accuracy", scoring.run(data).scores

    if asked and valid:
        logger.warning("--valid is not read, since --precision makes the choice.")
    if asked or not valid:
        use(chosen := asked or Precision.FP32)
        reason = "as was asked" if asked else "since no --valid data was given to try int8 on"
    else:
        data = TestSet(valid, split="valid")
        metric, fp32_scores = score(Precision.FP32, data)
        _, int8_scores = score(Precision.INT8, data)
        before, after = fp32_scores[metric], int8_scores[metric]
        chosen = Precision.INT8 if before - after <= MOST_LOST + 1e-9 else Precision.FP32
        reason = (
            f"since {metric.replace('_', ' ')} is {after:.2f} in int8 and {before:.2f} in fp32, "
            f"on {int8_scores['utterances']:,} validation utterances"
        )
        if chosen is Precision.FP32:
            use(chosen)
    if set_aside.exists():
        shutil.rmtree(set_aside)
    return f"The labeler is in {chosen.value}, {reason}."


def _move_graph(source: Path, target: Path) -> None:
    """Move the labeler's graph between folders, with any file of its weights."""
    for name in (export.GRAPH, export.WEIGHT_FILES[export.GRAPH]):
        (target / name).unlink(missing_ok=True)
        if (source / name).exists():
            (source / name).rename(target / name)
