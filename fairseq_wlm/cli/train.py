"""`wlm train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context

from fairseq_wlm.cli.path import Folder, locate
from fairseq_wlm.errors import WlmError


def train(
    context: Context,
    recipe: Annotated[
        str,
        Argument(metavar="RECIPE [KEY=VALUE]...", help="pretrain, finetune, finetune_robust, ..."),
    ],
) -> None:
    """Run a recipe on fairseq's trainer.

    The rest of the line goes to fairseq-hydra-train. Add -m to sweep over comma-separated values,
    or --cfg job to see every option.

    \b
    wlm train pretrain task.data=DIR model=tiny warp=wlm checkpoint.save_dir=OUT
    wlm train finetune task.data=DIR checkpoint.finetune_from_model=CKPT checkpoint.save_dir=OUT
    """
    recipes: Path = locate(Folder.CONFIG)
    names = sorted(file.stem for file in recipes.glob("*.yaml"))
    if recipe not in names:
        raise WlmError(f"there is no recipe {recipe!r}. Start with one of: {', '.join(names)}.")
    from fairseq_wlm.launch.hydra_train import hydra_train

    hydra_train(recipes, recipe, context.args)
