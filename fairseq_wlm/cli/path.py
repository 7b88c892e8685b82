"""`wlm path`."""

from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument


class Folder(str, Enum):
    USER = "user"
    CONFIG = "config"


def locate(folder: Folder) -> Path:
    package = "fairseq_wlm" if folder is Folder.USER else "fairseq_wlm.hydra_configs"
    return Path(import_module(package).__path__[0])


def path(
    folder: Annotated[Folder | None, Argument(metavar="[user|config]", help="Just one.")] = None,
) -> None:
    """Print the folders for --user-dir and --config-dir."""
    for each in [folder] if folder else Folder:
        print(locate(each))
