"""`wlm evaluate` and `score`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import fairseq_wlm
from fairseq_wlm.cli import options
from fairseq_wlm.cli.printing import print_json, print_scores, print_spelling
from fairseq_wlm.cli.score_tables import (
    print_changes,
    print_corrections,
    print_language_scores,
    print_sweep,
)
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
from fairseq_wlm.inference.sweep.folders import Sweep, find_sweep
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.requests import score_requests
from fairseq_wlm.metrics.sentence_edits import score_sentence_edits
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.words import DEFAULT_LANGUAGE

if TYPE_CHECKING:
    from fairseq_wlm.inference.answerer import Answerer
    from fairseq_wlm.inference.corrector import Corrector
    from fairseq_wlm.inference.evaluation import Scoring, TestSet
    from fairseq_wlm.inference.labeler import Labeler


def evaluate(
    checkpoint: Annotated[
        Path, Argument(metavar="CKPT", help="A checkpoint, an export's folder, or a sweep's.")
    ],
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
    against: Annotated[
        Path | None, Option(metavar="OLD", help="List what CKPT fixes and breaks, against this.")
    ] = None,
    fail_under: Annotated[
        float | None, Option(metavar="PERCENT", help="Fail if request accuracy is lower.")
    ] = None,
) -> None:
    """Score a model: requests, intents and slots, answers, corrections, or perplexity.

    Given the folder of a sweep, or any folder of runs, it prints one table with a row for each.
    """
    from fairseq_wlm.inference.evaluation import TestSet

    if fail_under is not None and not (fail_under == 0 or 1 <= fail_under <= 100):
        raise WlmError(f"--fail-under is {fail_under:g}. Give a percentage, such as 90.")
    read_as = ReadAs.of_flags(plain, columns)
    evaluation = _Evaluation(
        given=TestSet(
            path=data, reference=reference, split=split or "test", form=form, read_as=read_as
        ),
        split=split,
        device=device,
        exact_intents=exact_intents,
        strict=strict,
        stream=stream,
        language=language,
        values=values,
        corrector=corrector,
        now=now,
        report=report,
        against=against,
        fail_under=fail_under,
        threshold=threshold,
        hypotheses=hypotheses,
        change_quantities=change_quantities,
    )
    if sweep := find_sweep(checkpoint):
        (print_json if as_json else print_sweep)(evaluation.score_sweep(sweep))
        return
    scores = evaluation.score_model(fairseq_wlm.load(checkpoint, device), checkpoint)
    if as_json:
        print_json(scores)
    elif "objective" in scores:
        print_language_scores(scores)
    elif "after" in scores:
        print_corrections(scores)
    else:
        print_scores({k: v for k, v in scores.items() if k not in ("report", "against")}, False)
        if "report" in scores:
            low, high = scores["report"]["intervals"]["request_accuracy"]
            print(f"The 95% interval of request accuracy is {low:.0f} to {high:.0f}.")
        if "against" in scores:
            print_changes(scores["against"], scores["request_accuracy"])
    if fail_under is not None and (accuracy := scores["request_accuracy"]) < fail_under:
        raise WlmError(f"request accuracy is {accuracy:.2f}, under --fail-under {fail_under:g}.")


@dataclass
class _Evaluation:
    """The data and flags of `wlm evaluate`. Each kind of model takes some, and refuses the rest."""

    given: "TestSet"
    split: str | None
    device: str
    exact_intents: bool
    strict: bool
    stream: str | None
    language: str | None
    values: Path | None
    corrector: Path | None
    now: datetime | None
    report: Path | None
    against: Path | None
    fail_under: float | None
    threshold: float | None
    hypotheses: int | None
    change_quantities: bool
    started: datetime = field(default_factory=datetime.now)  # One "today" for all of a sweep.

    def score_sweep(self, sweep: Sweep) -> Mapping[str, Any]:
        from fairseq_wlm.inference.sweep.comparison import Comparison

        options.refuse(
            {"--report": self.report}, f"{sweep.path} is a sweep, and a report is of one model"
        )
        options.refuse(self._gate_flags(), f"{sweep.path} is a sweep")
        comparison = Comparison(sweep)
        if not comparison.is_pretrained:
            return comparison.scored_by(self.score_model, self.device)
        self._require_split(is_labelled=False)
        self._refuse_for_language_model(f"{sweep.path} holds language models")
        return comparison.under_common_warps(self.given, self.device)

    def score_model(self, model: Any, path: Path) -> Mapping[str, Any]:
        from fairseq_wlm.inference.answerer import Answerer
        from fairseq_wlm.inference.corrector import Corrector
        from fairseq_wlm.inference.labeler import Labeler

        self._require_split(is_labelled=isinstance(model, Labeler))
        if isinstance(model, Labeler):
            return self._score_labeler(model, path)
        if isinstance(model, Answerer):
            return self._score_answerer(model, path)
        if isinstance(model, Corrector):
            return self._score_corrector(model, path)
        return self._score_language_model(model, path)

    def _score_labeler(self, model: "Labeler", path: Path) -> Mapping[str, Any]:
        from fairseq_wlm.inference.loading import load_labeler

        others = self._corrector_flags() | {"--hypotheses": None}
        options.refuse(others, f"{path} labels intents and slots")
        scoring = self._scoring(model, path)
        old = self.against and self._scoring(load_labeler(self.against, self.device), self.against)
        new = (
            scoring.with_report(self.given, self.report) if self.report else scoring.run(self.given)
        )
        if not old:
            return new.scores
        from fairseq_wlm.metrics.changes import find_changes  # scipy is slow to import.

        before = replace(old, quiet=True).run(self.given)
        changes = find_changes(before.cases, new.cases, self.exact_intents)
        return new.scores | {"against": {"scores": before.scores, **changes}}

    def _scoring(self, model: "Labeler", path: Path) -> "Scoring":
        from fairseq_wlm.inference.evaluation import Scoring

        if model.labels.is_sentence_task:
            options.refuse(self._gate_flags(), f"{path} is of a sentence task, with no requests")
        if self.stream:
            model.use_stream(self.stream)
        if self.values:
            model.add_values(self.values)
        if self.corrector:
            model.use_corrector(self._loaded_corrector)
        return Scoring(
            labeler=model,
            exact_intents=self.exact_intents,
            strict=self.strict,
            language=self.language,
            hypotheses=self.hypotheses,
            now=self.now or self.started,
        )

    def _score_answerer(self, model: "Answerer", path: Path) -> Mapping[str, Any]:
        given = self.given
        others = self._labeler_flags() | self._corrector_flags() | {"--reference": given.reference}
        others |= {"--plain": given.read_as.plain, "--columns": given.read_as.columns}
        del others["--stream"]
        if given.form is LabelledFormat.QUESTIONS:
            del others["--format"]
        options.refuse(others, f"{path} answers questions")
        if self.stream:
            model.use_stream(self.stream)
        return model.evaluate(given.source, split=given.split, form=given.form)

    def _score_corrector(self, model: "Corrector", path: Path) -> Mapping[str, Any]:
        options.refuse(self._labeler_flags(), f"{path} is a corrector")
        model.changes_quantities = self.change_quantities
        return model.score_pairs(
            self.given.pairs, threshold=self.threshold, hypotheses=self.hypotheses
        )

    def _score_language_model(self, model: Any, path: Path) -> Mapping[str, Any]:
        from fairseq_wlm.inference.language_model import LanguageModel

        if not isinstance(model, LanguageModel):
            raise WlmError(f"{path} reads from left to right. Score it with `wlm perplexity`.")
        self._refuse_for_language_model(f"{path} is a language model")
        return model.evaluate(self.given.path, self.given.split, self.given.read_as)

    @cached_property
    def _loaded_corrector(self) -> "Corrector":
        from fairseq_wlm.inference.loading import load_corrector

        return load_corrector(self.corrector, self.device)

    def _require_split(self, *, is_labelled: bool) -> None:
        given, split = self.given, self.split
        if split is None or is_prepared(given.path):
            return
        rows = read_labelled(given.source, form=given.form).rows if is_labelled else []
        if not any(split in SPLIT_NAMES.get(row.split or "", ()) for row in rows):
            raise WlmError(f"--split chooses within DATA, and {given.path} has no split {split!r}.")

    def _refuse_for_language_model(self, reason: str) -> None:
        others = self._labeler_flags() | self._corrector_flags()
        options.refuse(others | {"--reference": self.given.reference}, reason)

    def _labeler_flags(self) -> dict[str, object]:
        return {
            "--exact-intents": self.exact_intents,
            "--strict": self.strict,
            "--format": self.given.form,
            "--stream": self.stream,
            "--language": self.language,
            "--values": self.values,
            "--corrector": self.corrector,
            "--now": self.now,
            "--report": self.report,
            **self._gate_flags(),
        }

    def _gate_flags(self) -> dict[str, object]:
        return {"--against": self.against, "--fail-under": self.fail_under is not None}

    def _corrector_flags(self) -> dict[str, object]:
        return {
            "--threshold": self.threshold is not None,
            "--hypotheses": self.hypotheses,
            "--change-quantities": self.change_quantities,
        }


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
