"""ONNX graphs as the runtime's back ends."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ...errors import WlmError
from ...text.utterance import LabelSet
from ...text.vocabulary import PAD
from ..backend import Array
from ..crf import Chain
from ..heads import heads_for
from .checksums import missing_or_damaged

LABELER_INPUTS = "input_ids", "attention_mask"
INTENTS, SCORE, TAGS, EMBEDDING = "intent_logits", "score", "slot_logits", "sentence_embedding"
STANCES = "stance_logits"
CORRECTOR_INPUTS = "tokens", "suggestions", "writable"
CORRECTOR_OUTPUTS = "positions", "operations", "pieces", "confidences"


def open_session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no base class of their own.
        raise missing_or_damaged(path) from error


def _threads_of(session: Any) -> int:
    return session.get_session_options().intra_op_num_threads


class StoredCrf:
    def __init__(self, scores: Mapping[str, Any]) -> None:
        self.chain = Chain(**{name: np.array(each, np.float32) for name, each in scores.items()})

    def loss(self, emissions: Any, tags: Any, is_word: Any) -> NoReturn:
        raise WlmError("an export cannot be trained. Use the checkpoint that it was made from.")


class LabelerGraph:
    """A labeler's back end on onnxruntime.

    `settings` is labels.json, and `graph_ids` has the graph's id for each of ours.
    """

    def __init__(
        self, session: Any, settings: Mapping[str, Any], graph_ids: Sequence[int], is_int8: bool
    ) -> None:
        self.session, self.threads = session, _threads_of(session)
        self.max_positions: int = settings["max_length"]
        labels = LabelSet.from_state(settings)
        self.heads = heads_for(labels, settings["crf"] and StoredCrf(settings["crf"]))
        self._graph_ids = np.array(graph_ids, np.int64)
        self._is_int8 = is_int8
        widths = {each.name: each.shape[-1] for each in session.get_outputs()}
        self._outputs = list(widths)
        named = {INTENTS: labels.intents, TAGS: labels.tags, STANCES: labels.stances}
        if any(widths.get(output, 0) != len(names) for output, names in named.items()):
            raise ValueError("the graph has other labels")

    def inputs(self, tokens: Array) -> dict[str, Array]:
        given = self._graph_ids[tokens], (tokens != PAD).astype(np.int64)
        return dict(zip(LABELER_INPUTS, given, strict=True))

    def __call__(self, *inputs: Array) -> list[Array | None]:
        tokens, word_positions = inputs
        if not self._is_int8 or len(tokens) == 1:
            return self._score(tokens, word_positions)
        # An int8 graph rounds by the range of its whole input, so one text would sway another.
        rows = [
            self._score(row[row != PAD][None], positions[None])
            for row, positions in zip(tokens, word_positions, strict=True)
        ]
        columns: Any = zip(*rows, strict=True)
        return [None if each[0] is None else np.concatenate(each) for each in columns]

    def _score(self, tokens: Array, word_positions: Array) -> list[Array | None]:
        values = self.session.run(self._outputs, self.inputs(tokens))
        outputs = dict(zip(self._outputs, values, strict=True))
        words = np.arange(len(tokens))[:, None], word_positions
        tags, stances = (outputs[n][words] if n in outputs else None for n in (TAGS, STANCES))
        return [outputs.get(INTENTS, outputs.get(SCORE)), tags, outputs.get(EMBEDDING), stances]


class CorrectorGraph:
    """A corrector's back end on onnxruntime. Its graph reads one text at a time, unpadded."""

    def __init__(self, session: Any, max_positions: int) -> None:
        self.max_positions = max_positions
        self._session, self.threads = session, _threads_of(session)
        self._inputs = [each.name for each in session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Array]:
        tokens, suggestions, writable = inputs
        found = []
        for row, length in enumerate((tokens != PAD).sum(axis=1)):
            own = tokens[row, None, :length], suggestions[row, None, :length], writable
            given = dict(zip(CORRECTOR_INPUTS, own, strict=True))
            positions, *rest = self._session.run(None, {name: given[name] for name in self._inputs})
            found.append((positions + row * tokens.shape[1], *rest))
        return [np.concatenate(column) for column in zip(*found, strict=True)]
