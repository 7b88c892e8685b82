"""The hook by which a plugin has `wlm import-hf` keep a fine-tuned model's head."""

from typing import NamedTuple

from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.training import components


class ImportedHead(NamedTuple):
    """A linear layer of a class in transformers, which reads the encoder's states directly."""

    task: str  # Its name in messages, after "a head for".
    their_module: str
    our_module: str  # Within a `LabelingModel`.
    labels: LabelSet  # Those of the imported model.


_heads: list[ImportedHead] = []


def register_imported_head(head: ImportedHead) -> None:
    _heads.append(head)


def imported_heads() -> list[ImportedHead]:
    components.import_plugins()
    return list(_heads)
