"""Score a labeler on a file: of labelled text, or of what a recogniser heard."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats import requests
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.labelled import (
    LabelledFormat,
    read_labelled,
    read_reference,
    rows_of_split,
)
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.recordings import Recording, recordings_named
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.heard import HEARD_SPLIT
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.formats.transcripts import announced, read_transcripts
from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs
from fairseq_wlm.metrics.data_faults import find_faults
from fairseq_wlm.metrics.diagnosis import Case, diagnose, score_intervals
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.requests import request_of, score_requests, with_resolved
from fairseq_wlm.metrics.templates import in_template_terms, with_stand_ins
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.runtime.schema.answer import Answer
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance, second_of
from fairseq_wlm.text.vocabulary import UNK, warn_of_unknown
from fairseq_wlm.text.words import DEFAULT_LANGUAGE

if TYPE_CHECKING:
    from fairseq_wlm.inference.labeler import Labeler

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TestSet:
    """The files to score a model on, which are read once however many models are scored."""

    path: Path
    reference: Path | None = None  # What was said, if `path` was misheard.
    split: str = "test"
    form: LabelledFormat | None = None
    read_as: ReadAs = AS_DETECTED

    @cached_property
    def source(self) -> Source:
        return Source(self.path)

    @property
    def labels_source(self) -> Source:
        """The source of what was said: the reference if there is one, or else the data itself."""
        return self.source.related(self.reference or self.path)

    @cached_property
    def heard(self) -> Sequence[Transcript]:
        """The data, read as a recogniser's output."""
        return announced(read_transcripts(self.source, read_as=self.read_as)).transcripts

    @cached_property
    def pairs(self) -> Sequence[Transcript]:
        """The data, read as pairs of noisy and correct text."""
        return read_text_pairs(self.source, self.reference, self.split, self.read_as)

    @cached_property
    def heard_split(self) -> "TestSet":
        """The test set that `wlm hear` left in this prepared folder."""
        return replace(self, path=PreparedFolder(self.path).heard_file())

    def __str__(self) -> str:
        name = shown_name(self.path)
        return f"The {self.split} split of {name}" if is_prepared(self.path) else f"Data: {name}"


class Outcome(NamedTuple):
    scores: dict[str, Any]
    cases: Sequence[Case] = ()
    synthetic: int = 0  # The number of cases that are synthesized speech.


@dataclass(frozen=True)
class Scoring:
    """A labeler, with the settings that it is scored under."""

    labeler: "Labeler"
    exact_intents: bool = False
    strict: bool = False
    language: str | None = None
    hypotheses: int | None = None
    now: datetime = field(default_factory=datetime.now)
    quiet: bool = False  # No warnings about the data, which an earlier scoring has given.

    def run(self, given: TestSet) -> Outcome:
        if given.split == HEARD_SPLIT and is_prepared(given.path):
            given = given.heard_split
        source, path, reference, split = given.source, given.path, given.reference, given.split
        if self.labeler.listener and not given.form and (recordings := recordings_named(source)):
            return self._on_heard(given, self._listen(recordings))
        is_heard = requests.holds_values(source) or (reference and requests.is_unlabelled(source))
        if is_heard and not given.form and not self.labeler.labels.is_sentence_task:
            return self._on_heard(given, given.heard)
        if self.hypotheses or given.read_as != AS_DETECTED:
            flags = "--hypotheses, --plain and --columns"
            raise WlmError(f"{path} is labelled text, not a recogniser's. Leave out {flags}.")
        rows = rows_of_split(read_labelled(source, split, given.form).rows, split, path)
        gold = [row.utterance for row in rows]
        said = read_reference(given.labels_source, split, gold, path) if reference else None
        labeler = with_stand_ins(self.labeler, gold) if is_prepared(path) else self.labeler
        scores, cases, _ = replace(self, labeler=labeler)._on_labelled(path, gold, said)
        return Outcome(scores, [e._replace(id=row.id) for e, row in zip(cases, rows, strict=False)])

    def with_report(self, given: TestSet, page: Path) -> Outcome:
        from fairseq_wlm.metrics.report.evaluation import (
            evaluation_page,  # matplotlib is slow to import.
        )

        if self.labeler.labels.is_sentence_task:
            raise WlmError("a report is of requests, and this is a sentence task. Leave it out.")
        inputs = [given.path, *filter(None, [given.reference])]
        with evaluation_page(page, self.labeler.name, str(given), inputs) as write:
            scores, cases, synthetic = self.run(given)
            spelling = Normalization.of_values(self.language or self.labeler.domain.language)
            faults = find_faults(_splits_of(given), self.labeler.domain.examples, spelling)
            details = diagnose(cases, spelling, self.exact_intents)
            details["intervals"] = score_intervals(scores, cases)
            scores["report"] = details | {"faults": faults, "synthetic": synthetic}
            write(scores)
        return Outcome(scores, cases, synthetic)

    def _listen(self, recordings: Sequence[Recording]) -> list[Transcript]:
        heard = []
        with progress_bar("Listening", len(recordings)) as advance:
            for each in recordings:
                heard.append(replace(self.labeler.hear(each.path), id=each.id))
                advance(1)
        return heard

    def _on_heard(self, given: TestSet, heard: Sequence[Transcript]) -> Outcome:
        source = given.labels_source
        rows = requests.read_requests(source, given.split, self.strict)
        rows = requests.gold_for([each.id for each in heard], given.path, rows, source.path)
        predictions = self.labeler.answers(given.path, heard, self.hypotheses, now=self.now)
        texts = [
            (e.best_hypothesis, row.text or e.reference) for e, row in zip(heard, rows, strict=True)
        ]
        scores, cases, _ = self._on_requests([row.request for row in rows], predictions, texts)
        cases = [case._replace(id=each.id) for case, each in zip(cases, heard, strict=True)]
        untagged = {"slot_f1": None, "joint_accuracy": None, "utterances": len(heard)}
        return Outcome(scores | untagged, cases, sum(each.is_synthetic for each in heard))

    def _on_labelled(
        self, path: Path, gold: Sequence[Utterance], said: Sequence[Utterance] | None
    ) -> Outcome:
        labeler, exact, strict = self.labeler, self.exact_intents, self.strict
        if (second_of(gold[0]) is not None) != labeler.labels.reads_pairs:
            wanted = "pairs of sentences" if labeler.labels.reads_pairs else "single utterances"
            raise WlmError(f"this model reads {wanted}, and {path} has none. Check the path.")
        if not self.quiet:
            normalized = [" ".join(labeler.normalization.apply(e.words).tokens) for e in gold]
            encoded = labeler.vocabulary.encode_lines(normalized)
            warn_of_unknown(sum(ids.count(UNK) for ids in encoded), sum(map(len, encoded)), path)
        if labeler.labels.is_sentence_task:
            labelled = [each.labelled for each in labeler.tagger.tag(gold, labeler.normalization)]
            of_sentences = score_utterances(
                gold, labelled, exact_intents=exact, strict=strict, is_sentence_task=True
            )
            return Outcome({**of_sentences})
        predictions = labeler.answers(path, [Transcript((e.text,)) for e in gold], now=self.now)
        predicted = [
            Utterance(
                tuple(p["words"]), None if p["tags"] is None else tuple(p["tags"]), p["intent"]
            )
            for p in predictions
        ]
        forms = labeler.domain.grammar.forms if labeler.domain.grammar else {}
        names: dict[str | None, str] = {label: form.intent for label, form in forms.items()}
        named = [replace(each, intent=names.get(each.intent, each.intent)) for each in gold]
        of_tags = {**score_utterances(named, predicted, exact_intents=exact, strict=strict)}
        if said is not None:
            code = self.language or labeler.normalization.language or DEFAULT_LANGUAGE
            if not self.language and code != DEFAULT_LANGUAGE:
                logger.info("Slot values are compared as with --language %s, the model's.", code)
            values = Normalization.of_values(code)
            of_tags["slot_value_f1"] = slot_value_f1(said, predicted, self.strict, values)
        asked = [Request.of_utterance(each, self.strict) for each in said or gold]
        texts = [(one.text, other.text) for one, other in zip(gold, said or gold, strict=True)]
        scores, cases, _ = self._on_requests(asked, predictions, texts)
        return Outcome(scores | of_tags, cases)

    def _on_requests(
        self,
        gold: Sequence[Request],
        predictions: Sequence[Answer],
        texts: Sequence[tuple[str, str | None]],
    ) -> Outcome:
        """Score predicted requests. Each of `texts` is what was heard, and what was said."""
        labeler, labelled = self.labeler, {slot.name for each in gold for slot in each.slots or ()}
        unscored = sorted(labeler.resolvers.keys() - {*labeler.labels.slots} - labelled)
        if unscored and not self.quiet:
            logger.info("No example labels %s, so that is not scored.", " or ".join(unscored))
        predicted = [
            request_of({**each, "slots": [s for s in each["slots"] if s["name"] not in unscored]})
            for each in predictions
        ]
        resolved = [with_resolved(each, labeler, self.now) for each in gold]
        if grammar := labeler.domain.grammar:
            resolved = [in_template_terms(each, grammar) for each in resolved]
        rows = zip(resolved, predicted, predictions, texts, strict=True)
        cases = [
            Case(
                one,
                other,
                p["request_confidence"],
                *own,
                chosen=p["text"],
                is_in_doubt=_is_in_doubt(p),
            )
            for one, other, p, own in rows
        ]
        return Outcome({**score_requests(resolved, predicted, self.exact_intents)}, cases)


def _is_in_doubt(answer: Answer) -> bool:
    """A doubt makes the confidence 0. So may rounding, where it is only unsure."""
    return not answer["request_confidence"] and any(
        e["reason"] != "unsure" for e in answer["doubts"]
    )


def _splits_of(given: TestSet) -> dict[str, list[Utterance]]:
    """All the labelled sentences that were named, with those of the splits that are not scored."""
    if requests.holds_values(given.labels_source):
        return {}
    parts = read_dataset(given.labels_source, None if given.reference else given.form)
    return {part.split: part.utterances for part in parts}
