"""The runtime's labeler, on a checkpoint or an export, which can also read and score files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.values_file import read_values_file
from fairseq_wlm.inference.evaluation import Scoring, TestSet
from fairseq_wlm.runtime import labeler
from fairseq_wlm.runtime.arguments import require_slots, require_transcript
from fairseq_wlm.runtime.schema.answer import Answer
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.transcript import Transcript

_Path = str | os.PathLike[str]


class HasStreams:
    def use_stream(self: Any, stream: str) -> None:
        """Choose what to predict from, in a model that reads a text in several streams."""
        if not hasattr(self.model, "use_stream"):
            raise WlmError("this model has only one stream. Leave out --stream.")
        self.model.use_stream(stream)


class Labeler(labeler.Labeler, HasStreams):
    description = "fine-tuned"
    name = "in memory"  # For a report.

    @property
    def model(self) -> Any:
        """The torch model. An export has none."""
        return getattr(self.tagger.backend, "model", None)

    def parse_values(self, values: labeler.Values) -> dict[str, Catalogue]:
        """Here they may also be a values file."""
        if isinstance(values, str | os.PathLike) and not self.labels.is_sentence_task:
            slots = {*self.labels.slots, *self.resolvers}
            return read_values_file(Path(values), slots, self.labels.intents)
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
        report: _Path | None = None,
    ) -> dict[str, Any]:
        """What `wlm evaluate` prints for labelled data, or for its `split` if it has several.

        `data` may be a recogniser's output, of which at most that many `hypotheses` are read.
        Then its rows give the intents and slot values, or else `reference` has what was said.
        Slot values are compared as `wlm score` does it, in `language` or else in the model's own.
        With a `report`, that page is written, and its figures are added under the same key.
        """
        given = TestSet(Path(data), Path(reference) if reference else None, split, form, read_as)
        scoring = Scoring(self, exact_intents, strict, language, hypotheses, now or datetime.now())
        return (scoring.with_report(given, Path(report)) if report else scoring.run(given)).scores

    def answers(
        self, path: Path, heard: Sequence[Transcript], hypotheses: int | None = None, **options: Any
    ) -> list[Answer]:
        """`predict`, for the transcripts of a file, with at most that many `hypotheses` of each."""
        checked = []
        for each in heard:
            try:
                whole = require_transcript(each)
                expect = require_slots(whole.expect, self.resolvers)
            except WlmError as error:
                raise LineError(shown_name(path), each.line, str(error)) from error
            scores = whole.scores and whole.scores[:hypotheses]
            checked.append(
                replace(
                    whole, hypotheses=whole.hypotheses[:hypotheses], scores=scores, expect=expect
                )
            )
        starts = range(0, len(checked), size := labeler.CHUNK_SIZE)
        return [each for at in starts for each in self.predict(checked[at : at + size], **options)]
