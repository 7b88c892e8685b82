"""`wlm fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.errors import WlmError

_SET_BY_FIT = ("task.data", "checkpoint.save_dir", "checkpoint.finetune_from_model")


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
    form: options.Format = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a model from labelled examples, in OUT/model.

    It imports an encoder, prepares the data, trains with simulated recognition errors, and sets
    the thresholds. The same command resumes a stopped run.
    """
    from fairseq_wlm.workflows.fit.run import FitSettings, fit

    changes = dict(map(_key_and_value, overrides or ()))
    fit(FitSettings(data, encoder, language, closed or (), values, form, changes), out, overwrite)


def _key_and_value(override: str) -> tuple[str, str]:
    key, equals, value = override.partition("=")
    if not equals:
        raise WlmError(f"{override!r} is not KEY=VALUE. Name one DATA, then any options.")
    if key in _SET_BY_FIT:
        raise WlmError(f"fit sets {key} itself, from DATA, --out and --encoder. Leave it out.")
    # Training runs in the output folder.
    return key, str(Path(value).expanduser().resolve()) if key == "task.noise_profile" else value
