"""`wlm serve`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fairseq_wlm.cli.options import CheckpointPath
from fairseq_wlm.runtime.server import main
from fairseq_wlm.runtime.server.main import HELP
from fairseq_wlm.training.launch.user_dir import use_user_dir, user_dir_from_flag

if TYPE_CHECKING:
    from fairseq_wlm.runtime.labeler import Labeler


def serve(
    checkpoint: CheckpointPath,
    host: Annotated[str, Option(help=HELP["host"])] = main.HOST,
    port: Annotated[int, Option(help=HELP["port"])] = main.PORT,
    token: Annotated[str | None, Option(help=HELP["token"])] = None,
    reject_below: Annotated[float | None, Option(metavar="P", help=HELP["reject_below"])] = None,
    log_utterances: Annotated[
        bool, Option("--log-utterances", help=HELP["log_utterances"])
    ] = False,
    wyoming: Annotated[int | None, Option(metavar="PORT", help=HELP["wyoming"])] = None,
    allow_host: Annotated[list[str] | None, Option(metavar="NAME", help=HELP["allow_host"])] = None,
    workers: Annotated[int, Option(metavar="N", help=HELP["workers"])] = 1,
) -> None:
    """Answer requests over HTTP, with a page to try the model."""
    main.serve(
        partial(_load, checkpoint, user_dir_from_flag()),
        checkpoint,
        host=host,
        port=port,
        token=token,
        reject_below=reject_below,
        log_utterances=log_utterances,
        wyoming=wyoming,
        allow_host=allow_host,
        workers=workers,
    )


def _load(checkpoint: Path, user_dir: str | None) -> "Labeler":
    """A worker is a new process, which has not imported the user's plugin."""
    from fairseq_wlm.inference.loading import load_labeler

    if user_dir and not user_dir_from_flag():
        use_user_dir(Path(user_dir))
    return load_labeler(checkpoint)
