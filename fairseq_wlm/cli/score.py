"""`wlm score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from fairseq_wlm.cli.options import AsJson, ExactIntents, Format, Reference, Strict
from fairseq_wlm.cli.report import print_json, print_scores, print_spelling
from fairseq_wlm.formats.labelled import (
    read_labelled,
    read_reference,
    read_utterances,
    require_same_words,
    rows_of_split,
)
from fairseq_wlm.formats.transcripts import sighan
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.spelling import score_spelling


def score(
    gold: Annotated[Path, Argument(help="A labelled file or split.")],
    predicted: Annotated[Path, Argument(help="The same, or the output of wlm predict.")],
    reference: Reference = None,
    exact_intents: ExactIntents = False,
    strict: Strict = False,
    as_json: AsJson = False,
    form: Format = None,
) -> None:
    """Score any system's intents and slots, or its answers in SIGHAN's format."""
    if form is None and sighan.holds_answers(gold):
        wanted, made = sighan.read_answers(gold), sighan.read_answers(predicted)
        sighan.require_same_ids(list(wanted), gold, made, predicted)
        spelling = score_spelling((wanted[id_], made[id_]) for id_ in wanted)
        (print_json if as_json else print_spelling)(spelling)
        return
    _, read = read_labelled(gold, form=form)
    truth = [row.utterance for row in rows_of_split(read.rows, "test", gold)]
    guesses = read_utterances(predicted)
    require_same_words(truth, gold, guesses, predicted)
    scores = score_utterances(truth, guesses, exact_intents, strict, bool(read.metric))
    if reference:
        said = read_reference(reference, "test", truth, gold)
        scores["slot_value_f1"] = slot_value_f1(said, guesses, strict)
    print_scores(scores, as_json)
