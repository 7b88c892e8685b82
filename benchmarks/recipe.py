"""`wlm train` without its argument parser, which needs typer and pydantic.

A GPU machine may have only what training needs. `python -m benchmarks.recipe RECIPE KEY=VALUE...`
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from fairseq_wlm.training.kernels.cache import cache_no_kernels


def run_recipe(recipe: str, options: Sequence[str]) -> None:
    cache_no_kernels()
    from fairseq_wlm.training.launch.hydra_train import hydra_train

    hydra_train(Path(import_module("fairseq_wlm.hydra_configs").__path__[0]), recipe, options)


if __name__ == "__main__":
    run_recipe(sys.argv[1], sys.argv[2:])
