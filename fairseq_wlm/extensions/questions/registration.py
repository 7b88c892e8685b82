"""The registration of the questions' file format and kind of label, which need no torch.

`import fairseq_wlm` runs `register`, so each module is imported only when it is first needed.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from fairseq_wlm.format_registry import RegisteredFormat, register_format
from fairseq_wlm.text.label_kinds import register_label_kind

FORMAT_NAME = "questions"
KIND_NAME = "answers"  # The key of a model's settings among its stored labels.


def register() -> None:
    register_format(
        RegisteredFormat(
            name=FORMAT_NAME,
            description="questions on passages",
            recognises=_imported("signature", "are_questions"),
            read_labelled=_imported("formats", "read"),
            read_documents=_imported("formats", "read_documents"),
            recognises_folder=_imported("signature", "is_race_folder"),
            read_folder=_imported("formats", "read_race_folder"),
        )
    )
    register_label_kind(KIND_NAME, _imported("kind", "QuestionKind"))


def _imported(module: str, name: str) -> Callable[..., Any]:
    """A function or class of a module of this package, which is imported at the first call."""
    return lambda *arguments: getattr(import_module(f".{module}", __package__), name)(*arguments)
