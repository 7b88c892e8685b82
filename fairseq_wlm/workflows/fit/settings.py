"""What a user asks of `fit`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_wlm.conversion.precision import Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat

_Path = str | os.PathLike[str]
_SET_BY_FIT = ("task.data", "checkpoint.save_dir", "checkpoint.finetune_from_model")


@dataclass(frozen=True)
class FitSettings:
    data: Path
    encoder: str | None  # A name on the Hugging Face hub, its folder, or a checkpoint.
    language: str | None
    closed: Sequence[str]
    values: Path | None
    heard: Path | None
    precision: Precision | None
    overrides: Mapping[str, str]  # Of the training recipe.
    form: LabelledFormat | None
    recogniser: str | None  # A Whisper on the hub, or its folder.

    @classmethod
    def of_arguments(
        cls,
        data: _Path,
        encoder: _Path | None,
        language: str | None,
        closed: str | Sequence[str],
        values: _Path | None,
        heard: _Path | None,
        precision: str | None,
        options: Mapping[str, object],
        form: LabelledFormat | None = None,
        recogniser: _Path | None = None,
    ) -> "FitSettings":
        for name, path in (
            ("data", data),
            ("encoder", encoder),
            ("values", values),
            ("heard", heard),
        ):
            if not isinstance(path, str | os.PathLike) and (path is not None or name == "data"):
                raise WlmError(f"{name} is of type {type(path).__name__}. Give a path.")
        if precision not in (None, *Precision):
            raise WlmError(f"precision is {precision!r}. Choose from {', '.join(Precision)}.")
        if own := [key for key in options if key in _SET_BY_FIT]:
            raise WlmError(
                f"fit sets {own[0]} itself, from DATA, --out and --encoder. Leave it out."
            )
        if "task.valid_repeats" in options:
            raise WlmError(
                "fit sets task.valid_repeats itself. To keep examples out of training, give them "
                "as a validation split."
            )
        overrides = {key: option_text(value) for key, value in options.items()}
        if profile := overrides.get("task.noise_profile"):  # Training runs in the output folder.
            overrides["task.noise_profile"] = str(Path(profile).expanduser().resolve())
        return cls(
            data=Path(data),
            encoder=os.fspath(encoder) if encoder else None,
            language=language,
            closed=[closed] if isinstance(closed, str) else closed,
            values=Path(values) if values else None,
            heard=Path(heard) if heard else None,
            precision=Precision(precision) if precision else None,
            overrides=overrides,
            form=form,
            recogniser=os.fspath(recogniser) if recogniser else None,
        )


def option_text(value: object) -> str:
    """An option's value as hydra reads it on a command line."""
    return str(value).lower() if isinstance(value, bool) else str(value)
