"""`wlm`: the table of commands, and how errors and warnings reach the user."""

import io
import logging
import os
import sys

import typer

from fairseq_wlm.cli import (
    align,
    convert,
    correct,
    demo,
    download,
    evaluate,
    experiment,
    fill,
    labelled,
    language_models,
    path,
    predict,
    prepare,
    score,
    train,
    warp,
)
from fairseq_wlm.errors import WlmError
from fairseq_wlm.launch.memory import cache_no_kernels
from fairseq_wlm.terminal import printable

app = typer.Typer(
    help="Warped language models: understanding that survives speech recognition errors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(demo.demo)
app.command()(warp.warp)
app.command()(download.download)
app.command()(convert.import_hf)
app.command()(convert.import_fairseq)
app.command()(labelled.inspect)
app.command()(labelled.convert)
app.command()(align.align)
app.command()(prepare.prepare_text)
app.command()(prepare.prepare_labels)
app.command()(prepare.prepare_pairs)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    train.train
)
app.command()(evaluate.evaluate)
app.command()(predict.predict)
app.command()(correct.correct)
app.command()(correct.phrase_table)
app.command()(score.score)
app.command()(fill.fill)
app.command()(language_models.ngram)
app.command()(language_models.perplexity)
app.command()(language_models.rescore)
app.command()(experiment.experiment)
app.command()(convert.export_hf)
app.command()(convert.export_onnx)
app.command()(path.path)


class _MessageFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


class _OnlyOnce(logging.Filter):
    """Some files are read twice, and would give each warning twice."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._seen
        self._seen.add(record.getMessage())
        return is_new


def _log_to_standard_error() -> None:
    """Done first, this also stops fairseq's modules from sending their logs to standard output."""
    handler = logging.StreamHandler()
    handler.setFormatter(_MessageFormatter())
    handler.addFilter(_OnlyOnce())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("fairseq_wlm").setLevel(logging.INFO)


def main() -> None:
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
