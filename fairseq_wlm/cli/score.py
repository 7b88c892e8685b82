"""`wlm score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from fairseq_wlm.cli.options import AsJson, ExactIntents, Format, Reference, Strict
from fairseq_wlm.cli.report import print_scores
from fairseq_wlm.formats.labelled import read_reference, read_utterances, require_same_words
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1


def score(
    gold: Annotated[Path, Argument(help="A labelled file or split.")],
    predicted: Annotated[Path, Argument(help="The same, or the output of wlm predict.")],
    reference: Reference = None,
    exact_intents: ExactIntents = False,
    strict: Strict = False,
    as_json: AsJson = False,
    form: Format = None,
) -> None:
    """Score any system's intents and slots."""
    truth, guesses = read_utterances(gold, form=form), read_utterances(predicted)
    require_same_words(truth, gold, guesses, predicted)
    scores = score_utterances(truth, guesses, exact_intents, strict)
    if reference:
        said = read_reference(reference, "test", truth, gold)
        scores["slot_value_f1"] = slot_value_f1(said, guesses, strict)
    print_scores(scores, as_json)
