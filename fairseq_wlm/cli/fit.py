"""`wlm fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.errors import WlmError


def fit(
    data: Annotated[Path, Argument(help="A labelled file, a Rasa project or a folder of splits.")],
    out: options.OutFolder,
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Training options to change.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="On the Hugging Face hub, or a folder or checkpoint.  [default: a MiniLM]",
        ),
    ] = None,
    language: options.DataLanguage = None,
    closed: options.Closed = None,
    values: options.Values = None,
    heard: options.HeardFile = None,
    recogniser: options.Recogniser = None,
    small: Annotated[
        bool, Option("--small", help="Distil it into a model of a few MB, which takes longer.")
    ] = False,
    precision: options.ExportPrecision = None,
    form: options.Format = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a model that is ready to serve from labelled examples: OUT/model and OUT/report.html.

    It imports an encoder, prepares the data, trains with simulated recognition errors, sets the
    thresholds, and exports. The same command resumes a stopped run.
    """
    from fairseq_wlm.workflows.fit.run import fit
    from fairseq_wlm.workflows.fit.settings import FitSettings

    changes = dict(map(_key_and_value, overrides or ()))
    settings = FitSettings.of_arguments(
        data,
        encoder=encoder,
        language=language,
        closed=closed or (),
        values=values,
        heard=heard,
        precision=precision,
        options=changes,
        form=form,
        recogniser=recogniser,
        small=small,
    )
    fit(settings, out, overwrite=overwrite)


def _key_and_value(override: str) -> tuple[str, str]:
    key, equals, value = override.partition("=")
    if not equals:
        raise WlmError(f"{override!r} is not KEY=VALUE. Name one DATA, then any options.")
    return key, value
