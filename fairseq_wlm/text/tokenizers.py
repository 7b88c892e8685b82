"""Tokenizers cut text into pieces. `Vocabulary` gives the pieces their ids."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from fairseq_wlm.errors import WlmError

WORD_MARK = "\N{LOWER ONE EIGHTH BLOCK}"


class Tokenizer(ABC):
    """Wholly defined by its `kind` and the bytes of `model`, which is how it is stored."""

    kind: ClassVar[str]
    file_name: ClassVar[str]

    def __init__(self, model: bytes) -> None:
        self.model = model

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,)

    @abstractmethod
    def symbols(self) -> list[str | None]:
        """For each of the tokenizer's own ids, its symbol in dict.txt; None if it is not text."""

    @abstractmethod
    def word_beginnings(self) -> list[bool]:
        """For each of the tokenizer's own ids, whether the piece begins a word."""

    @abstractmethod
    def encode_lines(self, lines: Sequence[str]) -> list[list[int]]:
        """The tokenizer's own ids for each line, on all cores. Text never yields a symbol."""

    @abstractmethod
    def encode_word(self, word: str, first: bool) -> list[int]:
        """The tokenizer's own ids for a word, as `encode_lines` cuts it within a line."""


class SentencePieceTokenizer(Tokenizer):
    kind = "sentencepiece"
    file_name = "sentencepiece.model"

    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__(model)
        self._processor = SentencePieceProcessor(model_proto=model)

    def symbols(self) -> list[str | None]:
        pieces = self._processor
        return [
            None if pieces.is_control(own) or pieces.is_unknown(own) else pieces.id_to_piece(own)
            for own in range(pieces.get_piece_size())
        ]

    def word_beginnings(self) -> list[bool]:
        return [(symbol or "").startswith(WORD_MARK) for symbol in self.symbols()]

    def encode_lines(self, lines: Sequence[str]) -> list[list[int]]:
        return self._processor.encode(list(lines))

    def encode_word(self, word: str, first: bool) -> list[int]:
        return self._processor.encode(word)


def tokenizer_class(kind: str) -> type[Tokenizer]:
    for known in (SentencePieceTokenizer,):
        if known.kind == kind:
            return known
    raise WlmError(f"the tokenizer is of an unknown kind, {kind!r}. Upgrade fairseq_wlm.")
