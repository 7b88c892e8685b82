"""Trace a labeler or a corrector as an ONNX graph, and round a graph's weights to int8."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from fairseq_wlm.errors import WlmError
from fairseq_wlm.models.corrector import CorrectionModel
from fairseq_wlm.models.labeling import LabelingModel, mean_state
from fairseq_wlm.runtime.stored import export, graphs
from fairseq_wlm.text.vocabulary import PAD, UNK

OPSET = 20  # The first with GELU as one operator.
# protobuf holds a file to 2 GiB, of which the operators take far less than this leaves them.
MOST_WEIGHT_BYTES_IN_GRAPH = (1 << 31) - (1 << 24)


class _Labeling(nn.Module):
    """A labeler that takes the exported tokenizer's ids, and scores tags at every position."""

    def __init__(self, model: LabelingModel, our_ids: Sequence[int], gives_embedding: bool) -> None:
        super().__init__()
        self.model = model
        self.our_ids = nn.Buffer(torch.tensor(our_ids))
        self.gives_embedding = gives_embedding

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        tokens = torch.where(attention_mask != 0, self.our_ids[input_ids], PAD)
        states = self.model.encoder.every_state(tokens)
        sentences = mean_state(states, tokens != PAD) if self.model.pools_mean else states[:, 0]
        intents = [self.model.score_intents(sentences)] if self.model.intent_head else []
        tags = [self.model.slot_head(states)] if self.model.slot_head else []
        stances = [self.model.stance_head(states)] if self.model.stance_head else []
        return (*intents, *tags, *([sentences] if self.gives_embedding else []), *stances)


class _Correcting(nn.Module):
    def __init__(self, model: CorrectionModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, suggestions: Tensor, writable: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.model.guess(tokens, suggestions, writable))


def write_labeler_graph(
    path: Path, model: LabelingModel, our_ids: Sequence[int], gives_embedding: bool
) -> None:
    model.prepare_for_onnx(OPSET)
    outputs = {
        graphs.INTENTS: model.labels.intents,
        graphs.SCORE: model.labels.regresses,
        graphs.TAGS: model.labels.tags,
        graphs.EMBEDDING: gives_embedding,
        graphs.STANCES: model.labels.stances,
    }
    ids, free = torch.full((2, 3), UNK), {0: "batch", 1: "length"}
    examples = zip(graphs.LABELER_INPUTS, (ids, torch.ones_like(ids)), strict=True)
    inputs = {name: (example, free) for name, example in examples}
    _trace(
        path, _Labeling(model, our_ids, gives_embedding), inputs, [*filter(outputs.get, outputs)]
    )


def write_corrector_graph(path: Path, model: CorrectionModel) -> None:
    model.prepare_for_onnx(OPSET)
    symbols = model.encoder.tokens.num_embeddings
    examples: Sequence[tuple[Tensor, dict[int, str]]] = (
        (torch.full((1, 5), UNK), {1: "length"}),
        (torch.zeros((1, 5, 2, 7), dtype=torch.int64), {1: "length", 3: "hypotheses"}),
        (torch.ones(symbols, dtype=torch.bool), {}),
    )
    inputs = dict(zip(graphs.CORRECTOR_INPUTS, examples, strict=True))
    _trace(path, _Correcting(model), inputs, graphs.CORRECTOR_OUTPUTS)


def round_to_int8(source: Path, path: Path) -> None:
    """Quantize a graph's weights to 7 bits: on 8, an x86 without VNNI overflows."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxscript import ir

    model = onnx.load(source)
    del model.graph.value_info[:]  # The quantizer transposes weights, but not their stated shapes.
    settings = {
        "op_types_to_quantize": ["MatMul", "Gather"],
        "per_channel": True,
        "reduce_range": True,
    }
    with _quietly(""):
        if not source.with_name(export.WEIGHT_FILES[source.name]).exists():
            quantize_dynamic(model, path, **settings)
            return
        # Whether the result fits in one file is known only once it has been made.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, "int8.onnx")
            quantize_dynamic(model, draft, use_external_data_format=True, **settings)
            _save(ir.from_proto(onnx.load(draft)), path)


def _trace(
    path: Path,
    module: nn.Module,
    inputs: Mapping[str, tuple[Tensor, Mapping[int, str]]],
    outputs: Sequence[str],
) -> None:
    """Export `module` to ONNX, given an example of each input and its free axes.

    In the examples, the sizes of those axes must differ and be over 1.
    """
    with _quietly("torch.onnx", "onnx_ir", "onnxscript"):
        program: Any = torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=tuple(free for _, free in inputs.values()),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    graph = program.model.graph
    # When it cannot keep an axis free, the exporter may fix it at the example's size and go on.
    for each in graph.inputs:
        if each.shape is None or any(map(each.shape.is_static, inputs[each.name][1])):
            raise WlmError(
                f"torch {torch.__version__} exported a graph with a fixed batch size or length. "
                "Install the versions of torch and onnxscript in constraints.txt, and export again."
            )
    for node in graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with the paths of the machine that exported.
    _save(program.model, path)


def _save(model: Any, path: Path) -> None:
    """Write a graph as one file if it fits, and otherwise with its weights in a second.

    torch's `ONNXProgram.save` writes two from 1.5 GiB on, even with `external_data=False`.
    """
    from onnxscript import ir

    weight_bytes = sum(each.const_value.nbytes for each in model.graph.initializers.values())
    fits = weight_bytes <= MOST_WEIGHT_BYTES_IN_GRAPH
    ir.save(model, path, external_data=None if fits else export.WEIGHT_FILES[path.name])


@contextmanager
def _quietly(*logger_names: str) -> Iterator[None]:
    """These tools warn of their own deprecations, and of steps that our graphs do not need."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, logger_names):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        yield
