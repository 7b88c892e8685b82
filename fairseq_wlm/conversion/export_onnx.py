"""The whole pipeline as a folder that runs on onnxruntime: graphs, catalogues and the runtime."""

import json
import logging
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_wlm.conversion import model_card, runtime_package
from fairseq_wlm.conversion.exportable import require_exportable
from fairseq_wlm.conversion.onnx_graphs import (
    round_to_int8,
    write_corrector_graph,
    write_labeler_graph,
)
from fairseq_wlm.conversion.portable_tokenizer import PortableTokenizer, portable_tokenizer
from fairseq_wlm.conversion.precision import MOST_LOST, Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.inference.answerer import Answerer
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.loading import kind_of, load_checkpoint, load_corrector, load_labeler
from fairseq_wlm.runtime.corrector import ModelEdits, TableEdits
from fairseq_wlm.runtime.stored.export import (
    CORRECTOR_GRAPH,
    GRAPH,
    LABELS,
    PIPELINE,
    TOKENIZER,
    write_pipeline,
)
from fairseq_wlm.runtime.stored.state import TaskState

logger = logging.getLogger(__name__)

_OWN_FILES = (
    *("README.md", GRAPH, LABELS, TOKENIZER, PIPELINE, CORRECTOR_GRAPH),
    *runtime_package.FILES,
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
) -> list[str]:
    """Write `out`, and return how its graph and tokenizer, used alone, differ from the runtime.

    Without a `precision`, it is chosen on `valid`. `announce` is told of the choice.
    """
    inputs = [checkpoint, *filter(None, (values, corrector, valid))]
    with staged_folder(out, overwrite, _OWN_FILES, inputs) as folder:
        loaded = load_checkpoint(checkpoint_in(checkpoint))
        pipeline: dict[str, Any] = {"labeler": None}
        notes: list[str] = []
        if isinstance(loaded, Labeler | Answerer):
            require_exportable(loaded.model, checkpoint)
        if isinstance(loaded, Labeler):
            if values:
                loaded.add_values(values)
            first = corrector and load_corrector(checkpoint_in(corrector))
            if first:
                loaded.use_corrector(first)  # Refuses a model that can have none.
            pipeline["labeler"], notes = _write_labeler(folder, loaded)
            pipeline["corrector"] = first and _write_corrector(folder, first)
            choice = _set_precision(folder, pipeline, valid, precision)
        elif not isinstance(loaded, Corrector):
            raise WlmError(
                f"{checkpoint} is {kind_of(loaded)}, with no intents or slots. Fine-tune it first, "
                "with `wlm train finetune`."
            )
        elif values or corrector or valid or precision is Precision.INT8:
            flags = "--values, --corrector, --valid and --precision"
            raise WlmError(f"{checkpoint} is a corrector. Leave out {flags}.")
        else:
            pipeline["corrector"] = _write_corrector(folder, loaded)
            write_pipeline(folder, pipeline)
            choice = "A corrector is exported in fp32."
        runtime_package.write(folder, pipeline)
        model_card.write_onnx_card(folder, loaded, choice, notes)
    announce(choice)
    return notes


def _write_labeler(folder: Path, labeler: Labeler) -> tuple[dict[str, Any], list[str]]:
    tokenizer = portable_tokenizer(labeler.vocabulary)
    tokenizer.normalize_first(labeler.normalization)
    tokenizer.split_as(labeler.splitter)
    if labeler.labels.reads_pairs:
        tokenizer.join_pairs()
    tokenizer.notes += model_card.notes_on_scope(labeler)
    has_scope = labeler.domain.scope is not None
    write_labeler_graph(folder / GRAPH, labeler.model, tokenizer.our_ids, has_scope)
    tokenizer.tokenizer.save(str(folder / TOKENIZER))
    settings = json.dumps(_settings(labeler, tokenizer), ensure_ascii=False)
    (folder / LABELS).write_text(settings + "\n", encoding="utf-8")
    reading = labeler.normalization, labeler.splitter, labeler.domain
    stored = {
        "precision": Precision.FP32,
        "graph_ids": np.unique(tokenizer.our_ids, return_index=True)[1].tolist(),
        "state": TaskState(labeler.vocabulary, labeler.labels, *reading).to_plain(),
    }
    return stored, tokenizer.notes


def _settings(labeler: Labeler, tokenizer: PortableTokenizer) -> dict[str, Any]:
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
    edits, settings = corrector.propose, {"threshold": corrector.threshold}
    if isinstance(edits, TableEdits):
        return {**settings, "table": edits.table.state()}
    assert isinstance(edits, ModelEdits)
    backend: Any = edits.backend
    write_corrector_graph(folder / CORRECTOR_GRAPH, backend.model)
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
    folder: Path, pipeline: dict[str, Any], valid: Path | None, asked: Precision | None
) -> str:
    """Finish the pipeline, whose graph is in fp32. Return what was chosen, and why."""
    exact, now = folder / f"fp32-{GRAPH}", datetime.now()

    def use(precision: Precision) -> None:
        if precision is Precision.INT8:
            round_to_int8((folder / GRAPH).rename(exact), folder / GRAPH)
        elif exact.exists():
            exact.replace(folder / GRAPH)
        pipeline["labeler"]["precision"] = precision
        write_pipeline(folder, pipeline)

    def score(precision: Precision, data: Path) -> tuple[str, Mapping[str, Any]]:
        use(precision)
        labeler = load_labeler(folder)
        metric = labeler.labels.metric or "request_accuracy"
        return metric, labeler.evaluate(data, split="valid", now=now)

    if asked and valid:
        logger.warning("--valid is not read, since --precision makes the choice.")
    if asked or not valid:
        use(chosen := asked or Precision.FP32)
        reason = "as was asked" if asked else "since no --valid data was given to try int8 on"
    else:
        (metric, exact_scores), (_, scores) = (
            score(Precision.FP32, valid),
            score(Precision.INT8, valid),
        )
        before, after = exact_scores[metric], scores[metric]
        chosen = Precision.INT8 if before - after <= MOST_LOST + 1e-9 else Precision.FP32
        reason = (
            f"since {metric.replace('_', ' ')} is {after:.2f} in int8 and {before:.2f} in fp32, "
            f"on {scores['utterances']:,} validation utterances"
        )
        if chosen is Precision.FP32:
            use(chosen)
    exact.unlink(missing_ok=True)
    return f"The labeler is in {chosen.value}, {reason}."
