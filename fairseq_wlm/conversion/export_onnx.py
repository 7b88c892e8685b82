"""The joint intent and slot model as one ONNX graph, with its tokenizer and labels."""

import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fairseq_wlm.conversion import model_card
from fairseq_wlm.conversion.exportable import require_exportable
from fairseq_wlm.conversion.portable_tokenizer import PortableTokenizer, portable_tokenizer
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.models.wlm import LabelingModel, mean_state
from fairseq_wlm.text.vocabulary import PAD, UNK

OPSET = 18
_OWN_FILES = ("README.md", "labels.json", "model.onnx", "tokenizer.json")


class _JointGraph(nn.Module):
    """Takes the exported tokenizer's ids, and scores tags at every position."""

    def __init__(self, model: LabelingModel, tokenizer: PortableTokenizer) -> None:
        super().__init__()
        self.model = model
        self.our_ids = nn.Buffer(torch.tensor(tokenizer.our_ids))

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        tokens = torch.where(attention_mask != 0, self.our_ids[input_ids], PAD)
        states = self.model.encoder.every_state(tokens)
        sentences = mean_state(states, tokens != PAD) if self.model.pools_mean else states[:, 0]
        intents = [self.model.score_intents(sentences)] if self.model.labels.intents else []
        tags = [self.model.slot_head(states)] if self.model.slot_head is not None else []
        return (*intents, *tags)


def export_onnx(checkpoint: Path, out: Path, overwrite: bool = False) -> list[str]:
    """Write `out`, and return what could not be carried over."""
    with staged_folder(out, overwrite, _OWN_FILES, [checkpoint]) as folder:
        labeler = load_labeler(checkpoint)
        require_exportable(labeler.model, checkpoint)
        tokenizer = portable_tokenizer(labeler.vocabulary)
        tokenizer.normalize_first(labeler.normalization)
        tokenizer.split_as(labeler.splitter)
        tokenizer.notes += model_card.notes_on_scope(labeler)
        _write_graph(folder / "model.onnx", labeler.model, tokenizer)
        tokenizer.tokenizer.save(str(folder / "tokenizer.json"))
        settings = json.dumps(_settings(labeler, tokenizer), ensure_ascii=False)
        (folder / "labels.json").write_text(settings + "\n", encoding="utf-8")
        model_card.write_onnx_card(folder, labeler, tokenizer.notes)
    return tokenizer.notes


def _write_graph(path: Path, model: LabelingModel, tokenizer: PortableTokenizer) -> None:
    outputs = {"intent_logits": model.labels.intents, "slot_logits": model.labels.tags}
    # The exporter takes a size of 1 for a constant, and two equal sizes for one.
    ids = torch.full((2, 3), UNK)
    free = {0: "batch", 1: "length"}
    with _quietly():
        program = torch.onnx.export(
            _JointGraph(model, tokenizer).eval(),
            (ids, torch.ones_like(ids)),
            input_names=["input_ids", "attention_mask"],
            output_names=[name for name, labels in outputs.items() if labels],
            dynamic_shapes=(free, free),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    # When it cannot keep an axis free, the exporter may fix it at the example's size and go on.
    if any(each.shape is None or any(map(each.shape.is_static, free)) for each in graph.inputs):
        raise WlmError(
            f"torch {torch.__version__} exported a graph with a fixed batch size or length. "
            "Install the versions of torch and onnxscript in constraints.txt, and export again."
        )
    for node in graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with the paths of the machine that exported.
    program.save(path, external_data=False)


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


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own deprecations, and of libraries that this graph does not use."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)
