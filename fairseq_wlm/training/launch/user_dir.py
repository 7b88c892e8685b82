"""Import a user's own plugin, as fairseq's `--user-dir` does."""

from argparse import Namespace
from pathlib import Path

from fairseq_wlm.errors import WlmError

_from_flag: str | None = None


def import_user_dir(folder: str) -> None:
    """Import the package in `folder`, and register our components beside its own."""
    from fairseq import utils

    try:
        utils.import_user_module(Namespace(user_dir=folder))
    except FileNotFoundError as error:
        if error.errno is not None:  # The plugin's own code has missed a file.
            raise
        raise WlmError(
            f"the user_dir {folder} does not exist. Name the folder of your plugin's __init__.py."
        ) from error
    except ImportError as error:
        if "not globally unique" not in str(error):
            raise
        raise WlmError(
            f"the user_dir {folder} has the name of a module that is already imported. Rename it."
        ) from error


def use_user_dir(folder: Path) -> None:
    """Import the plugin of `wlm --user-dir`, and remember it for a training run's workers."""
    global _from_flag
    _from_flag = str(folder.expanduser())
    import_user_dir(_from_flag)


def user_dir_from_flag() -> str | None:
    return _from_flag
