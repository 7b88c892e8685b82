"""The public interface of a model that answers questions. An extension implements it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, overload

from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.source import Source
from fairseq_wlm.inference.labeler import HasStreams

_Record = Mapping[str, Any]


class Answerer(HasStreams, ABC):
    """A model that finds a span of a passage, or picks one of several choices."""

    @overload
    def predict(self, asked: _Record, reject_below: float | None = None) -> _Record: ...
    @overload
    def predict(
        self, asked: Iterable[_Record], reject_below: float | None = None
    ) -> list[_Record]: ...
    @abstractmethod
    def predict(self, asked: Any, reject_below: float | None = None) -> Any:
        """Answer `{"question": ..., "context": ..., "choices": [...]}`, or each of several.

        `reject_below` replaces the model's own threshold for "no answer".
        """

    @abstractmethod
    def evaluate(
        self,
        data: Source | str | os.PathLike[str],
        split: str = "test",
        form: LabelledFormat | None = None,
    ) -> dict[str, Any]:
        """The scores of `wlm evaluate`, on a file of questions or a prepared folder's split."""
