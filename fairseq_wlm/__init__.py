"""Warped language models for fairseq.

Importing this package is cheap: it loads neither torch nor fairseq. Tasks, models and criterions
are registered if fairseq is already loaded, as it is under `--user-dir`, and otherwise when a
checkpoint is first read, or by `import fairseq_wlm.plugin`.
"""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions import registration as questions
from fairseq_wlm.extensions.spelling import sighan_formats
from fairseq_wlm.training import components
from fairseq_wlm.training.repairs import side_effects, startup
from fairseq_wlm.version import __version__

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from fairseq_wlm.data.collator import DataCollatorForWarpedLM
    from fairseq_wlm.data.warp_dataset import WarpDataset
    from fairseq_wlm.inference.answerer import Answerer
    from fairseq_wlm.inference.corrector import Corrector
    from fairseq_wlm.inference.labeler import Labeler
    from fairseq_wlm.inference.language_model import LanguageModel
    from fairseq_wlm.inference.scoring import Scorer
    from fairseq_wlm.warping.operations import Insertion, Rewrite, register_operation
    from fairseq_wlm.warping.rates import WarpRates

__all__ = [
    "DataCollatorForWarpedLM",
    "Insertion",
    "Rewrite",
    "WarpDataset",
    "WarpRates",
    "WlmError",
    "__version__",
    "fit",
    "load",
    "register_operation",
]

# The modules of the names that need torch or numpy, which are imported on first use.
_LAZY_MODULES = {
    "DataCollatorForWarpedLM": "fairseq_wlm.data.collator",
    "WarpDataset": "fairseq_wlm.data.warp_dataset",
    "WarpRates": "fairseq_wlm.warping.rates",
    "Insertion": "fairseq_wlm.warping.operations",
    "Rewrite": "fairseq_wlm.warping.operations",
    "register_operation": "fairseq_wlm.warping.operations",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY_MODULES[name]), name)


def load(
    path: str | os.PathLike[str], device: str = "cpu"
) -> Labeler | Answerer | LanguageModel | Corrector | Scorer:
    """Load a checkpoint, export, phrase table or ARPA file. No global state is changed."""
    if not isinstance(path, str | os.PathLike) or isinstance(os.fspath(path), bytes):
        raise WlmError(f"path is of type {type(path).__name__}. Give a str or a pathlib.Path.")
    with side_effects.without_import_side_effects():
        import fairseq_wlm.extensions.classic_lm.ngram_scorer  # noqa: F401 (It loads ARPA files.)
        from fairseq_wlm.inference.loading import load_model

        startup.install()  # Again, in case another program's path hook now hides ours.
        return load_model(Path(path), device)


def fit(
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    encoder: str | os.PathLike[str] | None = None,
    language: str | None = None,
    closed: str | Sequence[str] = (),
    values: str | os.PathLike[str] | None = None,
    heard: str | os.PathLike[str] | None = None,
    precision: str | None = None,
    recogniser: str | os.PathLike[str] | None = None,
    small: bool = False,
    options: Mapping[str, object] | None = None,
    overwrite: bool = False,
) -> Labeler:
    """Do as `wlm fit` does, with `options` as its KEY=VALUE pairs. Return the model in `out`."""
    with side_effects.without_import_side_effects():
        from fairseq_wlm.inference.loading import load_labeler
        from fairseq_wlm.workflows.fit.run import fit
        from fairseq_wlm.workflows.fit.settings import FitSettings

        settings = FitSettings.of_arguments(
            data,
            encoder=encoder,
            language=language,
            closed=closed,
            values=values,
            heard=heard,
            precision=precision,
            options=options or {},
            recogniser=recogniser,
            small=small,
        )
        fit(settings, Path(out), overwrite)
        return load_labeler(Path(out))


sighan_formats.register()
questions.register()
startup.install()  # The .pth file may be switched off, or missing from an uninstalled checkout.
components.add_plugin("fairseq_wlm.plugin")
if "fairseq" in sys.modules:
    components.import_plugins()
