"""The folder that `wlm export-onnx` writes, as a model that runs on onnxruntime."""

import os
from pathlib import Path

from fairseq_wlm.runtime.corrector import Corrector
from fairseq_wlm.runtime.exported.folder import read_export
from fairseq_wlm.runtime.labeler import Labeler


def load(folder: str | os.PathLike[str], threads: int = 1) -> Labeler | Corrector:
    """The export's labeler, with any corrector before it; or its corrector, if that is all."""
    export = read_export(Path(folder), threads)
    if export.labeler is None:
        assert export.corrector is not None
        return export.corrector
    graph, state = export.labeler
    reading = state.vocabulary, state.normalization, state.splitter, state.domain
    labeler = Labeler(graph, graph.heads, *reading)
    if export.corrector:
        labeler.use_corrector(export.corrector)
    return labeler
