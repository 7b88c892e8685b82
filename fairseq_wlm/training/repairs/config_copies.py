"""omegaconf 2.0 copies a whole config for each option that it merges, which takes seconds."""

from copy import deepcopy
from types import SimpleNamespace

from omegaconf import basecontainer
from omegaconf.base import Node


def copy_options_without_parents() -> None:
    """The module's one copy is in `_set_item_impl`, which then gives it a new parent."""
    vars(basecontainer)["copy"] = SimpleNamespace(deepcopy=_copy_below)


def _copy_below(node: Node) -> Node:
    parent = node._get_parent()
    return deepcopy(node, {id(parent): parent})
