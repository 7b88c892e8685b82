"""`wlm score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from fairseq_wlm.cli.options import AsJson, ExactIntents, Strict
from fairseq_wlm.cli.report import print_scores
from fairseq_wlm.formats.labelled import read_utterances, require_same_words
from fairseq_wlm.metrics.labeling import score_utterances


def score(
    gold: Annotated[Path, Argument(help="A labelled split.")],
    predicted: Annotated[Path, Argument(help="The same form, or the output of wlm predict.")],
    exact_intents: ExactIntents = False,
    strict: Strict = False,
    as_json: AsJson = False,
) -> None:
    """Score any system's intents and slots."""
    truth, guesses = read_utterances(gold), read_utterances(predicted)
    require_same_words(truth, gold, guesses, predicted)
    print_scores(score_utterances(truth, guesses, exact_intents, strict), as_json)
