"""What a user asks of `fit`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fairseq_wlm.conversion.precision import Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat

_Path = str | os.PathLike[str]
_SET_BY_FIT = (
    "task.data",
    "checkpoint.save_dir",
    "checkpoint.finetune_from_model",
    "criterion.teacher",
)
_FOR_TEACHER = "teacher."  # Before an option's key.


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
    small: bool = False  # Whether the model is distilled into a student.

    @property
    def of_teacher(self) -> "FitSettings":
        """The settings of the model that a small one learns from."""
        own = (key for key in self.overrides if key.startswith(_FOR_TEACHER))
        overrides = {key.removeprefix(_FOR_TEACHER): self.overrides[key] for key in own}
        return replace(self, small=False, overrides=overrides)

    @property
    def own_overrides(self) -> dict[str, str]:
        return {key: e for key, e in self.overrides.items() if not key.startswith(_FOR_TEACHER)}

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
        small: bool = False,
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
        if not small and (key := next((e for e in options if e.startswith(_FOR_TEACHER)), None)):
            raise WlmError(f"{key} is for the teacher of a small model. Add --small, or drop it.")
        keys = [key.removeprefix(_FOR_TEACHER) for key in options]
        if own := [key for key in keys if key in _SET_BY_FIT]:
            raise WlmError(
                f"fit sets {own[0]} itself, from DATA, --out and --encoder. Leave it out."
            )
        if "task.valid_repeats" in keys:
            raise WlmError(
                "fit sets task.valid_repeats itself. To keep examples out of training, give them "
                "as a validation split."
            )
        overrides = {key: option_text(value) for key, value in options.items()}
        for key in ("task.noise_profile", f"{_FOR_TEACHER}task.noise_profile"):
            if profile := overrides.get(key):  # Training runs in the output folder.
                overrides[key] = str(Path(profile).expanduser().resolve())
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
            small=small,
        )


def option_text(value: object) -> str:
    """An option's value as hydra reads it on a command line."""
    return str(value).lower() if isinstance(value, bool) else str(value)
