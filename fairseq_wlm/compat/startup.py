"""Repair fairseq 0.12.2 and hydra 1.0.7 as they are imported.

They fail before any `--user-dir` is read, so `fairseq_wlm.pth` runs this file whenever Python
starts, spawned workers included. It therefore imports next to nothing, and does nothing until a
module named in `BEFORE_IMPORT` or `AFTER_IMPORT` is loaded. A repair changes that module alone.
"""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace

TYPE_CHECKING = False  # Importing typing would slow every start of Python.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

PACKAGE = "fairseq_wlm"


def hash_classes_by_identity(module: ModuleType) -> None:
    """Python 3.11 refuses a dataclass default that is unhashable, as these modules' configs are."""

    def build_class(*args: Any, **kwargs: Any) -> type:
        cls = builtins.__build_class__(*args, **kwargs)
        if "__hash__" not in vars(cls):
            cls.__hash__ = object.__hash__
        return cls

    vars(module)["__builtins__"] = {**vars(builtins), "__build_class__": build_class}


def restore_find_module(plugins: Any) -> None:
    """`Plugins._scan_all_plugins` calls `find_module`, which Python 3.12 removed."""
    import pkgutil

    loader = SimpleNamespace(load_module=importlib.import_module)
    finder = SimpleNamespace(find_module=lambda name: loader)

    def walk_packages(**kwargs: Any) -> Iterator[tuple[Any, str, bool]]:
        return ((finder, found.name, found.ispkg) for found in pkgutil.walk_packages(**kwargs))

    plugins.pkgutil = SimpleNamespace(walk_packages=walk_packages)


def repair_error_report(hydra_utils: Any) -> None:
    """`run_and_report` passes `etype`, which Python 3.10 removed, and so hides the real error."""
    import traceback

    hydra_utils.print_exception = lambda etype, value, tb: traceback.print_exception(value)


def allow_checkpoint_classes(checkpoint_utils: Any) -> None:
    """`load_checkpoint_to_cpu` meets an argparse.Namespace, which torch 2.6 refuses to unpickle."""
    from argparse import Namespace

    load = checkpoint_utils.load_checkpoint_to_cpu
    checkpoint_utils.load_checkpoint_to_cpu = _allowing([Namespace], load)


def allow_broadcast_classes(distributed_utils: Any) -> None:
    """`_broadcast_object_slow` unpickles a checkpoint's config on every other worker."""
    from argparse import Namespace
    from collections import defaultdict
    from typing import Any

    from omegaconf import AnyNode, DictConfig, ListConfig
    from omegaconf.base import ContainerMetadata, Metadata

    classes = [Namespace, distributed_utils._TensorPlaceholder, Any, defaultdict, dict, int, list]
    classes += [AnyNode, ContainerMetadata, DictConfig, ListConfig, Metadata]
    broadcast = distributed_utils._broadcast_object_slow
    distributed_utils._broadcast_object_slow = _allowing(classes, broadcast)


def _allowing(classes: list[Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep safe loading on, and allow `classes` only while `function` runs."""

    def with_classes_allowed(*args: Any, **kwargs: Any) -> Any:
        from torch.serialization import get_safe_globals, safe_globals

        with safe_globals([cls for cls in classes if cls not in get_safe_globals()]):
            return function(*args, **kwargs)

    return with_classes_allowed


def restore_numpy_compat(token_blocks: Any) -> None:
    """`TokenBlockDataset` needs `np.compat`, which numpy 2 removed, to cut at each sentence."""
    token_blocks.np = SimpleNamespace(
        **vars(token_blocks.np) | {"compat": SimpleNamespace(long=int)}
    )


def find_plugin_by_name(fairseq_utils: Any) -> None:
    """`import_user_module` misses an editable install, and rejects one that is already imported."""
    import_user_module = fairseq_utils.import_user_module

    def import_plugin_or_user_module(args: Any) -> None:
        if not _names_plugin(args):
            import_user_module(args)
            return
        # A folder that exists wins, as in fairseq; a mistyped path gets fairseq's error.
        if PACKAGE not in sys.modules and (
            os.path.isdir(args.user_dir) or args.user_dir != PACKAGE
        ):
            import_user_module(args)
        importlib.import_module(f"{PACKAGE}.plugin")

    fairseq_utils.import_user_module = import_plugin_or_user_module


def launch_through_plugin(distributed_utils: Any) -> None:
    """`call_main` is the one step that fairseq's commands all take before they spawn workers."""
    call_main = distributed_utils.call_main

    def call_main_or_launch(cfg: Any, main: Callable[..., Any], **kwargs: Any) -> None:
        if not _names_plugin(cfg.common):
            call_main(cfg, main, **kwargs)
            return
        sys.modules["fairseq.utils"].import_user_module(cfg.common)
        with importlib.import_module(f"{PACKAGE}.launch.launching").launching(cfg):
            call_main(cfg, main, **kwargs)

    distributed_utils.call_main = call_main_or_launch


def _names_plugin(args: Any) -> bool:
    user_dir = getattr(args, "user_dir", None)
    return user_dir is not None and os.path.normpath(user_dir).split(os.sep)[-1] == PACKAGE


BEFORE_IMPORT: dict[str, list[Callable[[Any], None]]] = {
    "fairseq.dataclass.configs": [hash_classes_by_identity],
    "fairseq.models.transformer.transformer_config": [hash_classes_by_identity],
    "hydra.conf": [hash_classes_by_identity],
}
AFTER_IMPORT: dict[str, list[Callable[[Any], None]]] = {
    "fairseq.checkpoint_utils": [allow_checkpoint_classes],
    "fairseq.data.token_block_dataset": [restore_numpy_compat],
    "fairseq.distributed.utils": [allow_broadcast_classes, launch_through_plugin],
    "fairseq.utils": [find_plugin_by_name],
    "hydra._internal.utils": [repair_error_report],
    "hydra.core.plugins": [restore_find_module],
}


class RepairingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        for repair in BEFORE_IMPORT.get(self.name, []):
            repair(module)
        super().exec_module(module)
        for repair in AFTER_IMPORT.get(self.name, []):
            repair(module)


class RepairingFinder:
    repairs_fairseq = True

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if sys.meta_path[0] is not self:
            # pytest puts a finder in front, which would load hydra, a pytest plugin, unrepaired.
            sys.meta_path.remove(self)
            sys.meta_path.insert(0, self)
        if name not in BEFORE_IMPORT and name not in AFTER_IMPORT:
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is not None and spec.origin is not None:
            spec.loader = RepairingLoader(name, spec.origin)
        return spec


def install() -> None:
    """Repair the modules that are loaded, and watch for the rest. A second call does nothing."""
    # By attribute, not by class: this file may be loaded both by path and as a module.
    if any(hasattr(finder, "repairs_fairseq") for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, RepairingFinder())
    for name, repairs in AFTER_IMPORT.items():
        if name in sys.modules:
            for repair in repairs:
                repair(sys.modules[name])
