"""A fine-tuned checkpoint: the runtime's labeler on torch, which can also score a file."""

import logging
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats import requests
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.labelled import LabelledFormat, read_reference, read_utterances
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.transcripts import announced, read_transcripts
from fairseq_wlm.formats.values_file import read_values_file
from fairseq_wlm.metrics.labeling import score_utterances, slot_value_f1
from fairseq_wlm.metrics.requests import request_of, score_requests, with_resolved
from fairseq_wlm.models.ambert import AmbertLabeler
from fairseq_wlm.models.backend import TorchBackend
from fairseq_wlm.models.wlm import LabelingModel
from fairseq_wlm.runtime import labeler
from fairseq_wlm.runtime.arguments import require_transcript
from fairseq_wlm.runtime.predictions import Prediction
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.vocabulary import UNK, Vocabulary, warn_of_unknown
from fairseq_wlm.text.words import DEFAULT_LANGUAGE, WordSplitter, at_spaces
from fairseq_wlm.values.catalogue import Catalogue
from fairseq_wlm.values.domain import Domain

logger = logging.getLogger(__name__)

_Path = str | os.PathLike[str]


class Labeler(labeler.Labeler):
    def __init__(
        self,
        model: LabelingModel,
        vocabulary: Vocabulary,
        normalization: Normalization = Normalization.NONE,
        splitter: WordSplitter = at_spaces,
        domain: Domain | None = None,
    ) -> None:
        backend = TorchBackend.of_labeler(model)
        super().__init__(backend, model.heads, vocabulary, normalization, splitter, domain)
        self.model = model

    def use_stream(self, stream: str) -> None:
        """Have an AMBERT predict from `fine` or `coarse` alone, or again from `both`."""
        if not isinstance(self.model, AmbertLabeler):
            raise WlmError("only an AMBERT has streams. Leave out --stream.")
        self.model.use_stream(stream)

    def parse_values(self, values: labeler.Values) -> dict[str, Catalogue]:
        """Here they may also be a values file."""
        if isinstance(values, str | os.PathLike) and not self.labels.metric:
            return read_values_file(Path(values), {*self.labels.slots, *self.resolvers})
        return super().parse_values(values)

    def evaluate(
        self,
        data: _Path,
        exact_intents: bool = False,
        strict: bool = False,
        split: str = "test",
        reference: _Path | None = None,
        form: LabelledFormat | None = None,
        language: str | None = None,
        hypotheses: int | None = None,
        now: datetime | None = None,
        read_as: ReadAs = AS_DETECTED,
    ) -> dict[str, Any]:
        """What `wlm evaluate` prints for labelled data, or for its `split` if it has several.

        `data` may be a recogniser's output, of which at most that many `hypotheses` are read.
        Then its rows give the intents and slot values, or else `reference` has what was said.
        Slot values are compared as `wlm score` does it, in `language` or else in the model's own.
        """
        path, now = Path(data), now or datetime.now()
        is_heard = requests.holds_values(path) or (reference and requests.is_unlabelled(path))
        if not is_heard or form or self.labels.metric:
            if hypotheses or read_as != AS_DETECTED:
                flags = "--hypotheses, --plain and --columns"
                raise WlmError(f"{data} is labelled text, not a recogniser's. Leave out {flags}.")
            gold = read_utterances(path, split, form)
            said = read_reference(Path(reference), split, gold, path) if reference else None
            return self._score_labelled(path, gold, said, exact_intents, strict, language, now)
        heard = announced(read_transcripts(path, read_as=read_as)).transcripts
        rows = requests.read_requests(source := Path(reference or data), split, strict)
        wanted = requests.gold_for([each.id for each in heard], path, rows, source)
        predictions = list(self.answers(path, heard, hypotheses, now=now))
        scores = self._score_requests(wanted, predictions, exact_intents, now)
        return scores | {"slot_f1": None, "joint_accuracy": None, "utterances": len(heard)}

    def answers(
        self, path: Path, heard: Sequence[Transcript], hypotheses: int | None = None, **options: Any
    ) -> list[Prediction]:
        """`predict`, for the transcripts of a file, with at most that many `hypotheses` of each."""
        checked = []
        for each in heard:
            try:
                whole = require_transcript(each)
            except WlmError as error:
                raise LineError(shown_name(path), each.line, str(error)) from error
            scores = whole.scores and whole.scores[:hypotheses]
            checked.append(Transcript(whole.hypotheses[:hypotheses], scores=scores))
        starts = range(0, len(checked), size := labeler.CHUNK_SIZE)
        return [each for at in starts for each in self.predict(checked[at : at + size], **options)]

    def _score_labelled(
        self,
        path: Path,
        gold: Sequence[Utterance],
        said: Sequence[Utterance] | None,
        exact_intents: bool,
        strict: bool,
        language: str | None,
        now: datetime,
    ) -> dict[str, Any]:
        if (gold[0].second is not None) != self.labels.reads_pairs:
            wanted = "pairs of sentences" if self.labels.reads_pairs else "single utterances"
            raise WlmError(f"this model reads {wanted}, and {path} has none. Check the path.")
        texts = [" ".join(self.normalization.apply(each.words).tokens) for each in gold]
        encoded = self.vocabulary.encode_lines(texts)
        warn_of_unknown(sum(ids.count(UNK) for ids in encoded), sum(map(len, encoded)), path)
        if self.labels.metric:
            labelled = [each.labelled for each in self.tagger.tag(gold, self.normalization)]
            return {**score_utterances(gold, labelled, exact_intents, strict, True)}
        predictions = self.answers(path, [Transcript((each.text,)) for each in gold], now=now)
        predicted = [
            Utterance(
                tuple(p["words"]), None if p["tags"] is None else tuple(p["tags"]), p["intent"]
            )
            for p in predictions
        ]
        scores = {**score_utterances(gold, predicted, exact_intents, strict)}
        if said is not None:
            code = language or self.normalization.language or DEFAULT_LANGUAGE
            if not language and code != DEFAULT_LANGUAGE:
                logger.info("Slot values are compared as with --language %s, the model's.", code)
            values = Normalization.of_values(code)
            scores["slot_value_f1"] = slot_value_f1(said, predicted, strict, values)
        wanted_requests = [Request.of_utterance(each, strict) for each in said or gold]
        return self._score_requests(wanted_requests, predictions, exact_intents, now) | scores

    def _score_requests(
        self,
        gold: Sequence[Request],
        predictions: Sequence[Prediction],
        exact_intents: bool,
        now: datetime,
    ) -> dict[str, Any]:
        labelled = {slot.name for each in gold for slot in each.slots or ()}
        if unscored := sorted(self.resolvers.keys() - {*self.labels.slots} - labelled):
            logger.info("No example labels %s, so that is not scored.", " or ".join(unscored))
        predicted = [
            request_of({**each, "slots": [s for s in each["slots"] if s["name"] not in unscored]})
            for each in predictions
        ]
        resolved = [with_resolved(each, self, now) for each in gold]
        return {**score_requests(resolved, predicted, exact_intents)}
