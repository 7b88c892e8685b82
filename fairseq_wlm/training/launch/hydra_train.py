"""Run `fairseq-hydra-train` in this process, quoting overrides as hydra 1.0 requires."""

import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from fairseq.dataclass.initialize import add_defaults
from fairseq.models import ARCH_MODEL_NAME_REGISTRY, MODEL_DATACLASS_REGISTRY
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import open_dict
from omegaconf.errors import OmegaConfBaseException

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.stored.migrations import RETIRED_OPTIONS
from fairseq_wlm.training.launch.launching import describe_error
from fairseq_wlm.training.launch.user_dir import import_user_dir, user_dir_from_flag
from fairseq_wlm.training.repairs.config_copies import copy_options_without_parents
from fairseq_wlm.training.repairs.startup import names_plugin

# fairseq requires a list for these options, but users usually give one value.
_LISTS = ("optimization.lr", "optimization.update_freq")


def hydra_train(recipes: Path, recipe: str, arguments: Sequence[str]) -> None:
    from fairseq_cli import hydra_train as stock

    stock.add_defaults = _add_defaults_of_plugin
    arguments = _with_user_dir(arguments)
    # Hydra's parser takes no option between two overrides.
    multirun = [argument for argument in arguments if argument in ("-m", "--multirun")]
    rest = [_as_hydra_reads_it(argument) for argument in arguments if argument not in multirun]
    sys.argv[1:] = [f"--config-dir={recipes}", f"--config-name={recipe}", *multirun, *rest]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    os.environ.pop("FAIRSEQ_WLM_NO_HOOK", None)  # Spawned workers may import fairseq before us.
    copy_options_without_parents()
    try:
        stock.cli_main()
    except (HydraException, OmegaConfBaseException) as error:
        problem = describe_error(error).rstrip(".")
        raise WlmError(f"{problem}. `wlm train {recipe} --cfg job` lists the options.") from error


def _with_user_dir(arguments: Sequence[str]) -> Sequence[str]:
    """The arguments, with the folder of `wlm --user-dir` as the run's own."""
    if (folder := user_dir_from_flag()) is None:
        return arguments
    if any(argument.startswith("common.user_dir=") for argument in arguments):
        raise WlmError("both --user-dir and common.user_dir were given. Leave one of them out.")
    return ["common.user_dir='{}'".format(folder.replace("'", r"\'")), *arguments]


def _add_defaults_of_plugin(cfg: Any) -> None:
    """fairseq's `add_defaults`, after importing a user's plugin, which it would do too late."""
    if cfg.common.user_dir is not None and not names_plugin(cfg.common):
        import_user_dir(cfg.common.user_dir)
        _drop_unused_model_options(cfg.model)
    add_defaults(cfg)


def _drop_unused_model_options(options: Any) -> None:
    """Remove the recipe's options that are null, or that a user's model does not have.

    Those on the command line stay, so that a misspelled one is refused.
    """
    name = ARCH_MODEL_NAME_REGISTRY.get(options._name, options._name)
    config_class = MODEL_DATACLASS_REGISTRY.get(name)
    known = {field.name for field in fields(config_class)} if config_class else set(options)
    overridden = {each.lstrip("+").partition("=")[0] for each in HydraConfig.get().overrides.task}
    with open_dict(options):
        for key in list(options):
            if f"model.{key}" not in overridden and (options[key] is None or key not in known):
                del options[key]


def _as_hydra_reads_it(argument: str) -> str:
    key, equals, value = argument.partition("=")
    if not equals or key.startswith("-"):
        return argument
    if key.lstrip("+") in RETIRED_OPTIONS:
        raise WlmError(f"{key.lstrip('+')} no longer exists: see CHANGELOG.md. Leave it out.")
    if value.startswith("~/"):
        value = str(Path(value).expanduser())
        argument = f"{key}={value}"
    if key in _LISTS and not value.startswith("["):
        return f"{key}=" + ",".join(f"[{item}]" for item in value.split(","))
    try:
        OverridesParser.create().parse_overrides([argument])
    except HydraException:
        # Hydra's grammar rejects accents and brackets in an unquoted path.
        return "{}='{}'".format(key, value.replace("'", r"\'"))
    return argument
