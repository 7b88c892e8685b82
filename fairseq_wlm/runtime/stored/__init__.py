"""The folder that `wlm export-onnx` writes, as a model that runs on onnxruntime."""

import os
from pathlib import Path

from ..corrector import Corrector
from ..labeler import Labeler
from .export import read_export


def load(folder: str | os.PathLike[str], threads: int = 1) -> Labeler | Corrector:
    """The export's labeler, with any corrector before it; or its corrector, if that is all."""
    return read_export(Path(folder), threads).model(
        lambda graph, state: Labeler(
            graph, graph.heads, state.vocabulary, state.normalization, state.splitter, state.domain
        )
    )
