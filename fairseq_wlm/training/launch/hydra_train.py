"""Run `fairseq-hydra-train` in this process, quoting overrides as hydra 1.0 requires."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.stored.migrations import RETIRED_OPTIONS
from fairseq_wlm.training.launch.launching import describe_error
from fairseq_wlm.training.repairs.config_copies import copy_options_without_parents

# fairseq requires a list for these options, but users usually give one value.
_LISTS = ("optimization.lr", "optimization.update_freq")


def hydra_train(recipes: Path, recipe: str, arguments: Sequence[str]) -> None:
    from fairseq_cli.hydra_train import cli_main

    # Hydra's parser takes no option between two overrides.
    multirun = [argument for argument in arguments if argument in ("-m", "--multirun")]
    rest = [_as_hydra_reads_it(argument) for argument in arguments if argument not in multirun]
    sys.argv[1:] = [f"--config-dir={recipes}", f"--config-name={recipe}", *multirun, *rest]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    os.environ.pop("FAIRSEQ_WLM_NO_HOOK", None)  # Spawned workers may import fairseq before us.
    copy_options_without_parents()
    try:
        cli_main()
    except (HydraException, OmegaConfBaseException) as error:
        problem = describe_error(error).rstrip(".")
        raise WlmError(f"{problem}. `wlm train {recipe} --cfg job` lists the options.") from error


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
