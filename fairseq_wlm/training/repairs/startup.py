"""Repair fairseq 0.12.2 and hydra 1.0.7 as they are imported.

They fail before any `--user-dir` is read, so `fairseq_wlm.pth` runs this file whenever Python
starts, spawned workers included. It therefore imports next to nothing, and does nothing until a
module named in `BEFORE_IMPORT` or `AFTER_IMPORT` is loaded. A repair changes that module alone,
and only in those two versions.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib import import_module, machinery
from types import ModuleType, SimpleNamespace

TYPE_CHECKING = False  # Importing typing would slow every start of Python.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

PACKAGE = "fairseq_wlm"
VERSIONS = {"fairseq": "0.12.2", "hydra": "1.0.7"}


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

    loader = SimpleNamespace(load_module=import_module)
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
    compat = SimpleNamespace(long=int)
    token_blocks.np = SimpleNamespace(**vars(token_blocks.np) | {"compat": compat})


def find_plugin_by_name(fairseq_utils: Any) -> None:
    """`import_user_module` misses an editable install, and rejects one that is already imported."""
    import_user_module = fairseq_utils.import_user_module

    def import_plugin_or_user_module(args: Any) -> None:
        if not names_plugin(args):
            import_user_module(args)
        else:
            # A folder that exists wins, as in fairseq; a mistyped path gets fairseq's error.
            is_path = os.path.isdir(args.user_dir) or args.user_dir != PACKAGE
            if is_path and PACKAGE not in sys.modules:
                import_user_module(args)
        if uses_plugin(args):
            import_module(f"{PACKAGE}.plugin")

    fairseq_utils.import_user_module = import_plugin_or_user_module


def launch_through_plugin(distributed_utils: Any) -> None:
    """`call_main` is the one step that fairseq's commands all take before they spawn workers."""
    call_main = distributed_utils.call_main

    def call_main_or_launch(cfg: Any, main: Callable[..., Any], **kwargs: Any) -> None:
        # Under hydra nothing has imported it yet, and only that shows whether it imports us.
        sys.modules["fairseq.utils"].import_user_module(cfg.common)
        if not uses_plugin(cfg.common):
            call_main(cfg, main, **kwargs)
            return
        import_module(f"{PACKAGE}.training.launch.launching").launch(call_main, cfg, main, **kwargs)

    distributed_utils.call_main = call_main_or_launch


def uses_plugin(args: Any) -> bool:
    """Whether a run is ours: its `user_dir` is this package, or is imported along with it."""
    has_user_dir = getattr(args, "user_dir", None) is not None
    return names_plugin(args) or (has_user_dir and PACKAGE in sys.modules)


def names_plugin(args: Any) -> bool:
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
REPAIRED = {*BEFORE_IMPORT, *AFTER_IMPORT}
FOLDERS = tuple(os.sep.join(["", *name.split(".")[:-1]]) for name in REPAIRED)


def _needs_repair(name: str) -> bool:
    package = name.partition(".")[0]  # Both set `__version__` before they import these modules.
    version = getattr(sys.modules.get(package), "__version__", None)
    return name in REPAIRED and version == VERSIONS[package]


class RepairingLoader:
    """pytest would replace a subclass of SourceFileLoader, to rewrite hydra as its plugin."""

    def __init__(self, name: str, path: str) -> None:
        self._source = machinery.SourceFileLoader(name, path)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def exec_module(self, module: ModuleType) -> None:
        for repair in BEFORE_IMPORT.get(self.name, []):
            repair(module)
        self._source.exec_module(module)
        for repair in AFTER_IMPORT.get(self.name, []):
            repair(module)


def _source_loader(name: str, path: str) -> Any:
    return (RepairingLoader if _needs_repair(name) else machinery.SourceFileLoader)(name, path)


def fairseq_wlm_path_hook(folder: str) -> machinery.FileFinder:
    """Unlike a finder on `sys.meta_path`, this works behind other programs' finders."""
    if not (str(folder).endswith(FOLDERS) and os.path.isdir(folder)):
        raise ImportError("not a folder of fairseq or hydra")
    extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
    sources: Any = (_source_loader, [".py"])
    bytecode = (machinery.SourcelessFileLoader, [".pyc"])
    return machinery.FileFinder(folder, extensions, sources, bytecode)


def install() -> None:
    """Repair the modules that are already loaded, and the rest on import. Safe to call again."""
    # Compared by name, because this file may be loaded both by path and as a module.
    ours = [getattr(hook, "__name__", "") == "fairseq_wlm_path_hook" for hook in sys.path_hooks]
    if not ours[0]:
        sys.path_hooks.insert(0, fairseq_wlm_path_hook)
        for folder in [each for each in sys.path_importer_cache if str(each).endswith(FOLDERS)]:
            del sys.path_importer_cache[folder]
    for name, repairs in AFTER_IMPORT.items():
        if not any(ours) and name in sys.modules and _needs_repair(name):
            for repair in repairs:
                repair(sys.modules[name])
