"""The fairseq components that a checkpoint may name, and the plugins that register them.

Some of fairseq's own components run `eval` on their options, which safe loading does not cover. So
a checkpoint is opened only if its task, model and criterion are all listed here. This module
imports neither torch nor fairseq.
"""

from importlib import import_module
from typing import Literal

Group = Literal["task", "model", "criterion"]

SUPPORTED: dict[Group, set[str]] = {
    "task": {"warped_lm", "sentence_labeling", "correction"},
    "model": {"wlm", "roberta"},
    "criterion": {"label_shift", "sentence_labeling", "correction"},
}
_plugins: list[str] = []


def support(group: Group, *names: str) -> None:
    """Let checkpoints name these components, which must run no code from their options.

    A model's name covers all of its architectures.
    """
    SUPPORTED[group].update(names)


def add_plugin(module: str) -> None:
    """Have `module` imported before a checkpoint is read, which puts off its import of torch."""
    _plugins.append(module)


def import_plugins() -> None:
    for module in _plugins:
        import_module(module)
