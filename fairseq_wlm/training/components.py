"""The fairseq components that a checkpoint may name, and the plugins that register them.

Whatever the running program has registered outside fairseq is trusted, since the user imported it.
Some of fairseq's own components run `eval` on their options, which safe loading does not cover, so
a checkpoint may name only those listed here. This module imports neither torch nor fairseq.
"""

from importlib import import_module
from typing import Literal

Group = Literal["task", "model", "criterion"]

SUPPORTED: dict[Group, set[str]] = {"task": set(), "model": {"roberta"}, "criterion": {"masked_lm"}}
_plugins: list[str] = []


def support(group: Group, *names: str) -> None:
    """Let checkpoints name these of fairseq's own components, which run no code from options.

    A model's name covers all of its architectures.
    """
    SUPPORTED[group].update(names)


def is_stock(component: type) -> bool:
    """Whether a registered class is one of fairseq's own."""
    return component.__module__.partition(".")[0] == "fairseq"


def is_users(component: type) -> bool:
    """Whether a registered class is from a user's plugin: neither fairseq's nor ours."""
    return component.__module__.partition(".")[0] not in ("fairseq", "fairseq_wlm")


def add_plugin(module: str) -> None:
    """Have `module` imported before a checkpoint is read, which puts off its import of torch."""
    _plugins.append(module)


def import_plugins() -> None:
    for module in _plugins:
        import_module(module)
