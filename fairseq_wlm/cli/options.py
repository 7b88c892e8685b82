"""Arguments and options that several commands take."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.conversion.precision import MOST_LOST, Precision
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError as error:
        raise WlmError(f"--now is {text!r}. Write it as 2026-03-01T09:30.") from error


CheckpointPath = Annotated[
    Path, Argument(metavar="CKPT", help="A checkpoint, or an export's folder.")
]
InputFile = Annotated[
    Path, Argument(metavar="[FILE]", help="Text, or a recogniser's output; - is standard input.")
]
Recogniser = Annotated[
    str | None,
    Option(
        metavar="NAME", help="A Whisper to include, such as openai/whisper-base, to take audio."
    ),
]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Plain = Annotated[bool, Option("--plain", help="Read each line as text, whatever it looks like.")]
Columns = Annotated[
    str | None,
    Option(metavar="TEXT[,REFERENCE]", help="The columns or JSON fields to read, by name."),
]
Device = Annotated[str, Option(help="Where the model runs: cpu, cuda, cuda:1, ...")]
ExactIntents = Annotated[bool, Option("--exact-intents", help="Count a#b and b#a as different.")]
Strict = Annotated[bool, Option("--strict", help="Count only slots that begin with a B- tag.")]
Normalize = Annotated[
    bool, Option("--normalize", help="Fold case, and remove punctuation at the edges of words.")
]
NormalizeNumbers = Annotated[
    bool, Option("--normalize-numbers", help="That, and give each number one wording.")
]
Language = Annotated[
    str, Option(metavar="CODE", help="Of numbers and letter case: en, de, pt-BR, ...")
]
DataLanguage = Annotated[
    str | None,
    Option(metavar="CODE", help="de, zh, pt-BR, ...  [default: en, if the text looks English]"),
]
Closed = Annotated[
    list[str] | None,
    Option(metavar="SLOT|all", help="It has no values but those known. Repeat it for several."),
]
Reference = Annotated[
    Path | None, Option(metavar="SPLIT", help="What was really said, if the data was misheard.")
]
Format = Annotated[
    LabelledFormat | None, Option("--format", help="Of labelled data, if not recognised rightly.")
]
Seed = Annotated[int, Option(help="For the validation split, if there is none.")]
_PAIRS = Option(metavar="FILE", help="Pairs, or their noisy side. Repeat it to join several.")
TrainingPairs = Annotated[list[Path], _PAIRS]
PairFiles = Annotated[list[Path] | None, _PAIRS]
References = Annotated[
    list[Path] | None, Option(metavar="FILE", help="The correct side, if it is a file of its own.")
]
Threshold = Annotated[
    float | None,
    Option(metavar="P", min=0, max=1, help="Make surer edits only.  [default: the checkpoint's]"),
]
Hypotheses = Annotated[
    int | None, Option(metavar="N", min=1, help="Read only this many of each n-best list.")
]
Values = Annotated[
    Path | None, Option(metavar="FILE", help="Slots' values, synonyms and types, in YAML.")
]
CorrectorPath = Annotated[
    Path | None, Option("--corrector", metavar="CKPT", help="Correct each hypothesis first.")
]
ChangeQuantities = Annotated[
    bool, Option("--change-quantities", help="Let a corrector change numbers and their units.")
]
Now = Annotated[
    datetime | None,
    Option(metavar="TIME", parser=_time, help="For dates and times, as in 2026-03-01T09:30."),
]
Stream = Annotated[
    str | None, Option(metavar="fine|coarse", help="Run just one of an AMBERT's two streams.")
]
ExportPrecision = Annotated[
    Precision | None,
    Option(help=f"[default: int8 if that costs at most {MOST_LOST} on validation, or else fp32]"),
]
HeardFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="What a recogniser heard of the examples, with their references."),
]


def refuse(flags: Mapping[str, object], reason: str) -> None:
    """Raise if any of `flags` was given."""
    if given := [name for name, value in flags.items() if value]:
        raise WlmError(f"{reason}. Leave out {' and '.join(given)}.")
