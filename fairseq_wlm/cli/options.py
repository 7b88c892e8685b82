"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.formats.labelled import LabelledFormat

CheckpointPath = Annotated[Path, Argument(metavar="CKPT", help="A checkpoint file.")]
InputFile = Annotated[
    Path, Argument(metavar="[FILE]", help="One text on each line; - is standard input.")
]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Device = Annotated[str, Option(help="Where the model runs: cpu, cuda, cuda:1, ...")]
ExactIntents = Annotated[bool, Option("--exact-intents", help="Count a#b and b#a as different.")]
Strict = Annotated[bool, Option("--strict", help="Count only slots that begin with a B- tag.")]
Normalize = Annotated[
    bool, Option("--normalize", help="Fold case, and remove punctuation at the edges of words.")
]
NormalizeNumbers = Annotated[
    bool, Option("--normalize-numbers", help="That, and spell out numbers in English.")
]
Reference = Annotated[
    Path | None, Option(metavar="SPLIT", help="What was really said, for slot value F1.")
]
Format = Annotated[
    LabelledFormat | None, Option("--format", help="Of labelled data, if not recognised rightly.")
]
Seed = Annotated[int, Option(help="For the validation split, if there is none.")]
