"""`wlm serve`."""

from typing import Annotated

from typer import Option

from fairseq_wlm.cli.options import CheckpointPath
from fairseq_wlm.runtime.server import main
from fairseq_wlm.runtime.server.main import HELP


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
) -> None:
    """Answer requests over HTTP, with a page to try the model."""
    from fairseq_wlm.inference.loading import load_labeler

    main.serve(
        load_labeler(checkpoint),
        checkpoint,
        host=host,
        port=port,
        token=token,
        reject_below=reject_below,
        log_utterances=log_utterances,
        wyoming=wyoming,
        allow_host=allow_host,
    )
