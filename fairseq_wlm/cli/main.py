"""`wlm`: the table of commands, and how errors and warnings reach the user."""

import atexit
import gc
import io
import logging
import os
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fairseq_wlm.cli import (
    align,
    correct,
    data,
    evaluate,
    fit,
    hear,
    import_export,
    language_models,
    predict,
    prepare,
    serve,
    train,
)
from fairseq_wlm.errors import WlmError
from fairseq_wlm.terminal import printable
from fairseq_wlm.training.kernels.cache import cache_no_kernels
from fairseq_wlm.training.launch.user_dir import use_user_dir
from fairseq_wlm.version import __version__

JOBS: dict[str, list[Any]] = {
    "Get started": [fit.fit, serve.serve, train.demo, train.warp],
    "Get and check data": [data.download, data.inspect, data.convert, align.align, hear.hear],
    "Prepare data": [prepare.prepare_text, prepare.prepare_labels, prepare.prepare_pairs],
    "Train": [train.train, correct.phrase_table, language_models.ngram, train.path],
    "Use a model": [predict.predict, correct.correct, language_models.rescore, predict.fill],
    "Measure": [evaluate.evaluate, evaluate.score, language_models.perplexity, train.experiment],
    "Import": [import_export.import_hf, import_export.import_fairseq, import_export.shrink],
    "Export": [import_export.export_hf, import_export.export_onnx],
}


class _ByJob(TyperGroup):
    """A help page with the commands grouped by job, which typer has only in its boxed style."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, functions in JOBS.items():
            names = (function.__name__.replace("_", "-") for function in functions)
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{n:14}", self.commands[n].get_short_help_str(200)) for n in names]
                )


app = typer.Typer(
    cls=_ByJob,
    help="Warped language models: understanding that survives speech recognition errors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in chain.from_iterable(JOBS.values()):
    _takes_any = dict.fromkeys(("allow_extra_args", "ignore_unknown_options"), True)
    app.command(context_settings=_takes_any if _command is train.train else None)(_command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"wlm {__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
    user_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Import your own plugin first, as fairseq does."),
    ] = None,
) -> None:
    if user_dir is not None:
        use_user_dir(user_dir)


class _MessageFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


def _log_to_standard_error() -> None:
    """Set up logging, before fairseq's modules can send theirs to standard output."""
    handler = logging.StreamHandler()
    handler.setFormatter(_MessageFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("fairseq_wlm").setLevel(logging.INFO)


def _collect_garbage_less() -> None:
    """Put off full collections, which walk all of torch and take a third of a short run."""
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    atexit.register(gc.freeze)


def main() -> None:
    _collect_garbage_less()
    _log_to_standard_error()
    cache_no_kernels()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As every file is, whatever the locale.
    try:
        app(prog_name="wlm")
    except WlmError as error:
        sys.exit(printable(f"error: {error}"))
    except OSError as error:
        if error.errno is None:
            raise
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(printable(f"error: {where}{os.strerror(error.errno)}."))
