"""What a model holds beside its weights, as the plain values that checkpoints and exports store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.utterance import LabelSet
from ...text.vocabulary import Vocabulary
from ...text.words import WordSplitter, at_spaces
from ..decoding.domain import Domain
from ..version import FORMAT_VERSION, require_known_version


@dataclass(frozen=True)
class TaskState:
    vocabulary: Vocabulary
    labels: LabelSet | None
    normalization: Normalization = Normalization.NONE
    splitter: WordSplitter = at_spaces
    domain: Domain = field(default_factory=Domain)

    def to_plain(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "vocabulary": self.vocabulary.state(),
            "labels": self.labels and self.labels.state(),
            "normalization": self.normalization.value,
            "splitter": self.splitter.state(),
            "domain": self.labels and self.domain.state(),
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any], source: object) -> "TaskState":
        if "vocabulary" not in plain:
            raise WlmError(
                f"{source} was not made by fairseq_wlm: it holds no vocabulary. "
                "If it is a RoBERTa from stock fairseq, convert it with `wlm import-fairseq`."
            )
        require_known_version(plain.get("format_version"), source)
        labels = plain["labels"] and LabelSet.from_state(plain["labels"])
        normalization = Normalization(plain.get("normalization", "none"))
        splitter = WordSplitter.from_state(plain.get("splitter", {}))
        domain = Domain.from_state(plain.get("domain"))
        vocabulary = Vocabulary.from_state(plain["vocabulary"])
        vocabulary.joins_characters = splitter.by_character
        return cls(vocabulary, labels, normalization, splitter, domain)
