"""`wlm experiment`."""

import signal
import sys
from typing import Annotated

from typer import Argument

from fairseq_wlm.cli.options import OutFolder
from fairseq_wlm.terminal import printable


def experiment(
    config: Annotated[str, Argument(help="smoke, cpu, paper, robust, ablation, or a YAML file.")],
    out: OutFolder,
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings to change.")
    ] = None,
) -> None:
    """Compare systems on a recogniser's output, and write the paper's tables.

    The same command resumes a stopped experiment.

    \b
    wlm experiment cpu --out DIR data.text=TEXT data.labelled=ATIS data.asr.harsh=ATIS_ASR
    """
    from fairseq_wlm.reports.report import MARKDOWN, PAGE
    from fairseq_wlm.workflows.experiments.run import run_experiment
    from fairseq_wlm.workflows.experiments.settings import read_settings

    # As an exception, so that the running cells are stopped too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run_experiment(read_settings(config, overrides or ()), out)
    print(*map(printable, (out / MARKDOWN).read_text(encoding="utf-8").split("\n")), sep="\n")
    print(f"Charts and errors are in {out / PAGE}.")
