"""`wlm evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fairseq_wlm
from fairseq_wlm.cli.options import (
    AsJson,
    CheckpointPath,
    Device,
    ExactIntents,
    Format,
    Reference,
    Strict,
)
from fairseq_wlm.cli.report import print_json, print_scores, print_table
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import read_labelled
from fairseq_wlm.formats.prepared import is_prepared


def evaluate(
    checkpoint: CheckpointPath,
    data: Annotated[Path, Argument(help="A labelled file or split; for a language model, text.")],
    split: Annotated[
        str | None, Option(help="Which to use, if DATA holds several.  [default: test]")
    ] = None,
    reference: Reference = None,
    exact_intents: ExactIntents = False,
    strict: Strict = False,
    device: Device = "cpu",
    as_json: AsJson = False,
    form: Format = None,
) -> None:
    """Score a checkpoint: intents and slots, or perplexity and accuracy."""
    from fairseq_wlm.inference.labeler import Labeler

    model = fairseq_wlm.load(checkpoint, device)
    if split is not None and not is_prepared(data):
        given = read_labelled(data, form=form)[1].rows if isinstance(model, Labeler) else []
        if not any(row.split == split for row in given):
            raise WlmError(f"--split chooses within DATA, and {data} has no split {split!r}.")
    if isinstance(model, Labeler):
        print_scores(
            model.evaluate(data, exact_intents, strict, split or "test", reference, form), as_json
        )
        return
    if exact_intents or strict or reference or form:
        raise WlmError(
            f"{checkpoint} is a language model. Leave out --exact-intents, --strict, "
            "--reference and --format."
        )
    scores = model.evaluate(data, split or "test")
    if as_json:
        print_json(scores)
        return
    rows: dict[str, Any] = {"15% masked": scores, "own objective": scores["objective"]}
    rows |= {f"  {name}": each for name, each in scores["objective"]["operations"].items()}
    columns = ["perplexity", "accuracy", "labels"]
    print_table([["", *columns], *([name, *map(row.get, columns)] for name, row in rows.items())])
