"""`wlm evaluate` and `score`."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fairseq_wlm
from fairseq_wlm.cli import options
from fairseq_wlm.cli.printing import print_json, print_scores, print_spelling, print_table
from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions.formats import holds_questions
from fairseq_wlm.extensions.questions.question import questions_of
from fairseq_wlm.extensions.questions.replies import read_replies
from fairseq_wlm.extensions.questions.scoring import score_answers
from fairseq_wlm.extensions.spelling import sighan
from fairseq_wlm.formats import requests
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.labelled import (
    LabelledFormat,
    read_labelled,
    read_reference,
    read_utterances,
    require_same_words,
    rows_of_split,
)
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import is_prepared
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.requests import score_requests
from fairseq_wlm.metrics.sentence_edits import score_sentence_edits
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.words import DEFAULT_LANGUAGE


def evaluate(
    checkpoint: options.CheckpointPath,
    data: Annotated[Path, Argument(help="Labelled data, pairs or text, as suits the model.")],
    split: Annotated[
        str | None, Option(help="Which to use, if DATA holds several.  [default: test]")
    ] = None,
    reference: options.Reference = None,
    exact_intents: options.ExactIntents = False,
    strict: options.Strict = False,
    device: options.Device = "cpu",
    as_json: options.AsJson = False,
    form: options.Format = None,
    threshold: options.Threshold = None,
    hypotheses: options.Hypotheses = None,
    stream: options.Stream = None,
    plain: options.Plain = False,
    columns: options.Columns = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="Of the slot values.  [default: the checkpoint's, or en]"),
    ] = None,
    values: options.Values = None,
    corrector: options.CorrectorPath = None,
    now: options.Now = None,
    change_quantities: options.ChangeQuantities = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page that shows what is wrong.")
    ] = None,
) -> None:
    """Score a model: requests, intents and slots, answers, corrections, or perplexity."""
    from fairseq_wlm.inference.answerer import Answerer
    from fairseq_wlm.inference.corrector import Corrector
    from fairseq_wlm.inference.evaluation import Scoring, TestSet
    from fairseq_wlm.inference.labeler import Labeler

    model = fairseq_wlm.load(checkpoint, device)
    read_as = ReadAs.of_flags(plain, columns)
    given = TestSet(
        path=data, reference=reference, split=split or "test", form=form, read_as=read_as
    )
    if split is not None and not is_prepared(data):
        rows = read_labelled(given.source, form=form).rows if isinstance(model, Labeler) else []
        if not any(split in SPLIT_NAMES.get(row.split or "", ()) for row in rows):
            raise WlmError(f"--split chooses within DATA, and {data} has no split {split!r}.")
    split = given.split
    of_labelers: dict[str, object] = {
        "--exact-intents": exact_intents,
        "--strict": strict,
        "--format": form,
    }
    of_labelers |= {"--stream": stream, "--language": language}
    of_labelers |= {"--values": values, "--corrector": corrector, "--now": now, "--report": report}
    of_correctors = {"--threshold": threshold is not None, "--hypotheses": hypotheses}
    of_correctors |= {"--change-quantities": change_quantities}
    if isinstance(model, Labeler):
        options.refuse(
            of_correctors | {"--hypotheses": None}, f"{checkpoint} labels intents and slots"
        )
        if stream:
            model.use_stream(stream)
        if values:
            model.add_values(values)
        if corrector:
            from fairseq_wlm.inference.loading import load_corrector

            model.use_corrector(load_corrector(corrector, device))
        scoring = Scoring(
            labeler=model,
            exact_intents=exact_intents,
            strict=strict,
            language=language,
            hypotheses=hypotheses,
            now=now or datetime.now(),
        )
        scores = scoring.with_report(given, report) if report else scoring.run(given).scores
        print_scores({k: v for k, v in scores.items() if as_json or k != "report"}, as_json)
    elif isinstance(model, Answerer):
        others = of_labelers | of_correctors | {"--reference": reference, "--plain": plain}
        others |= {"--columns": columns, "--stream": None}
        others |= {"--format": None} if form is LabelledFormat.QUESTIONS else {}
        options.refuse(others, f"{checkpoint} answers questions")
        if stream:
            model.use_stream(stream)
        print_scores(model.evaluate(data, split=split, form=form), as_json)
    elif isinstance(model, Corrector):
        options.refuse(of_labelers, f"{checkpoint} is a corrector")
        model.changes_quantities = change_quantities
        corrections = model.evaluate(
            data,
            split=split,
            reference=reference,
            threshold=threshold,
            hypotheses=hypotheses,
            read_as=read_as,
        )
        (print_json if as_json else _show_corrections)(corrections)
    else:
        from fairseq_wlm.inference.language_model import LanguageModel

        if not isinstance(model, LanguageModel):
            raise WlmError(
                f"{checkpoint} reads from left to right. Score it with `wlm perplexity`."
            )
        others = of_labelers | of_correctors | {"--reference": reference}
        options.refuse(others, f"{checkpoint} is a language model")
        (print_json if as_json else _show_language_scores)(model.evaluate(data, split, read_as))


def _show_language_scores(scores: Mapping[str, Any]) -> None:
    rows = {"15% masked": scores, "own objective": scores["objective"]}
    rows |= {f"  {name}": each for name, each in scores["objective"]["operations"].items()}
    columns = ["perplexity", "accuracy", "labels"]
    print_table([["", *columns], *([name, *map(row.get, columns)] for name, row in rows.items())])


def _show_corrections(scores: Mapping[str, Any]) -> None:
    names = {"wer": "WER", "cer": "CER", "bleu": "BLEU", "chrf": "chrF"}
    rows = ([name, scores["before"][key], scores["after"][key]] for key, name in names.items())
    print_table([["", "before", "after"], *rows])
    print()
    print_table(
        [
            ["pairs", scores["pairs"]],
            ["that were correct", scores["correct_inputs"]],
            ["% of those damaged", scores["damaged"]],
            ["% of words changed in the references", scores["reference_words_changed"]],
        ]
    )
    if "spelling" in scores:
        print()
        print_spelling(scores["spelling"])
    print()
    for key, signature in scores["signatures"].items():
        print(f"{names[key]}  {signature}")


def score(
    gold: Annotated[Path, Argument(help="A labelled file or split.")],
    predicted: Annotated[Path, Argument(help="The same, or the output of wlm predict.")],
    reference: options.Reference = None,
    exact_intents: options.ExactIntents = False,
    strict: options.Strict = False,
    as_json: options.AsJson = False,
    form: options.Format = None,
    language: options.Language = DEFAULT_LANGUAGE,
) -> None:
    """Score any system's intents and slots, answers to questions, or SIGHAN's corrections."""
    gold_source = Source(gold)
    predictions = gold_source.related(predicted)
    said = None if reference is None else gold_source.related(reference)
    if form is LabelledFormat.QUESTIONS or (form is None and holds_questions(gold_source)):
        flags = {"--reference": reference, "--exact-intents": exact_intents, "--strict": strict}
        options.refuse(flags, f"{gold} has questions")
        asked = questions_of(read_utterances(gold_source, form=form))
        print_scores(score_answers(asked, read_replies(predictions, asked, gold)), as_json)
    elif form is None and sighan.holds_answers(gold_source):
        (print_json if as_json else print_spelling)(_score_spelling(gold_source, predictions))
    elif form is None and (
        requests.holds_values(gold_source) or requests.is_of_other_words(predictions, gold_source)
    ):
        scores = _score_requests(
            said or gold_source, predictions, exact_intents=exact_intents, strict=strict
        )
        print_scores(scores, as_json)
    else:
        scores = _score_labelled(
            gold_source,
            predictions,
            reference=said,
            exact_intents=exact_intents,
            strict=strict,
            form=form,
            language=language,
        )
        print_scores(scores, as_json)


def _score_spelling(gold: Source, predicted: Source) -> Mapping[str, Any]:
    wanted, made = sighan.read_answers(gold), sighan.read_answers(predicted)
    sighan.require_same_ids(wanted, gold, made, predicted)
    return score_sentence_edits((wanted[id_], made[id_]) for id_ in wanted)


def _score_requests(
    gold: Source, predicted: Source, *, exact_intents: bool, strict: bool
) -> Mapping[str, Any]:
    rows = requests.read_requests(predicted, strict=strict)
    truth = requests.read_requests(gold, strict=strict)
    wanted = requests.gold_for([row.id for row in rows], predicted.path, truth, gold.path)
    asked, answered = ([row.request for row in side] for side in (wanted, rows))
    found = score_requests(asked, answered, exact_intents)
    return {**found, "slot_f1": None, "joint_accuracy": None, "utterances": len(rows)}


def _score_labelled(
    gold: Source,
    predicted: Source,
    *,
    reference: Source | None,
    exact_intents: bool,
    strict: bool,
    form: LabelledFormat | None,
    language: str,
) -> Mapping[str, Any]:
    read = read_labelled(gold, form=form).collector
    truth = [row.utterance for row in rows_of_split(read.rows, "test", gold.path)]
    guesses = read_utterances(predicted)
    require_same_words(truth, gold.path, guesses, predicted.path)
    scores = score_utterances(
        truth,
        guesses,
        exact_intents=exact_intents,
        strict=strict,
        is_sentence_task=read.is_sentence_task,
    )
    if read.is_sentence_task:
        return scores
    if reference:
        truth = read_reference(reference, "test", truth, gold.path)
        values = Normalization.of_values(language)
        scores["slot_value_f1"] = slot_value_f1(truth, guesses, strict, values)
    wanted, found = ([Request.of_utterance(e, strict) for e in side] for side in (truth, guesses))
    if requests.holds_predictions(predicted):
        found = [row.request for row in requests.read_requests(predicted)]
    return {**score_requests(wanted, found, exact_intents), **scores}
