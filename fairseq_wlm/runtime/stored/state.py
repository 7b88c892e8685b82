"""What a model holds beside its weights, as the plain values that checkpoints and exports store."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.utterance import LabelSet
from ...text.vocabulary import Vocabulary
from ...text.words import Words, WordSplitter, at_spaces
from ..decoding.domain import Domain
from ..values.key_table import KeyTable
from .migrations import migrate_task_state, version_stamp


@dataclass(frozen=True)
class Origin:
    """The imported encoder that a model started from. Its licence applies to the model."""

    name: str
    licence: str | None = None  # As its model card names it, such as `apache-2.0`.
    licence_text: str | None = None  # That of its licence and notice files, if it has any.


@dataclass(frozen=True)
class TaskState:
    vocabulary: Vocabulary
    labels: LabelSet | None
    normalization: Normalization = Normalization.NONE
    splitter: WordSplitter = at_spaces
    domain: Domain = field(default_factory=Domain)
    origin: Origin | None = None
    # By slot, the keys of a long list. Only an export stores them, beside this state.
    listed_keys: Mapping[str, KeyTable] = field(default_factory=dict, compare=False)

    def as_read(self, text: str) -> Words:
        """The words that a model with this state reads for a text."""
        return tuple(self.normalization.apply(self.splitter(text)).tokens)

    def to_plain(self) -> dict[str, Any]:
        return {
            **version_stamp(),
            "vocabulary": self.vocabulary.state(),
            "labels": self.labels and self.labels.state(),
            "normalization": self.normalization.value,
            "splitter": self.splitter.state(),
            "domain": self.labels and self.domain.state(),
            "origin": self.origin and asdict(self.origin),
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any], source: object) -> "TaskState":
        """Read a state of any released format. Messages call its file `source`."""
        if "vocabulary" not in plain:
            raise WlmError(
                f"{source} was not made by fairseq_wlm: it holds no vocabulary. "
                "If it is a RoBERTa from stock fairseq, convert it with `wlm import-fairseq`."
            )
        plain = migrate_task_state(plain, source)
        splitter = WordSplitter.from_state(plain["splitter"])
        vocabulary = Vocabulary.from_state(plain["vocabulary"])
        vocabulary.splitter = splitter
        return cls(
            vocabulary=vocabulary,
            labels=plain["labels"] and LabelSet.from_state(plain["labels"]),
            normalization=Normalization(plain["normalization"]),
            splitter=splitter,
            domain=Domain.from_state(plain["domain"]) if plain["domain"] else Domain(),
            origin=plain["origin"] and Origin(**plain["origin"]),
        )
