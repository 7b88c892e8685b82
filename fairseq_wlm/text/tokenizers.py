"""Tokenizers cut text into pieces. `Vocabulary` gives the pieces their ids."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from ..errors import WlmError

WORD_MARK = "\N{LOWER ONE EIGHTH BLOCK}"
_BYTE_LEVEL_SPACE = "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}"

# Where a word stands: at the start of the text, after a space, or joined to what came before.
Place = Literal["first", "later", "joined"]
Offsets = tuple[int, int]  # In characters: text[start:end].


class Tokenizer(ABC):
    """A subword tokenizer, serialised as its `kind` and the bytes of `model`."""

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
        """The tokenizer's own ids for each line, on all cores. A literal `<mask>` stays text."""

    @abstractmethod
    def encode_word(self, word: str, place: Place) -> list[int]:
        """The tokenizer's own ids for a word, as `encode_lines` cuts it within a line."""

    @abstractmethod
    def encode_with_offsets(self, text: str) -> tuple[list[int], list[Offsets]]:
        """The tokenizer's own ids, and where each piece is in `text`."""

    @property
    def encodes_words_independently(self) -> bool:
        """Whether a line's ids are certain to be those of its words, each encoded as a line."""
        return False

    @property
    def pair_separators(self) -> int:
        """The number of `</s>` that its own models have between the two texts of a pair."""
        return 1

    @abstractmethod
    def decode(self, own: Sequence[int]) -> str:
        """Detokenize the tokenizer's own ids."""


class SentencePieceTokenizer(Tokenizer):
    kind = "sentencepiece"
    file_name = "sentencepiece.model"

    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__(model)
        self._processor = SentencePieceProcessor(model_proto=model)

    @classmethod
    def read(cls, path: Path) -> "SentencePieceTokenizer":
        """The tokenizer in a `.model` file from `spm_train`."""
        problem = f"{path} is not a SentencePiece model. Name the .model file."
        try:
            model = path.read_bytes()
            tokenizer = cls(model)
        except OSError as error:
            raise WlmError(f"cannot read {path}: {error.strerror}. Check the path.") from error
        except RuntimeError as error:
            raise WlmError(problem) from error
        if not model:  # SentencePiece takes that for a model yet to be loaded.
            raise WlmError(problem)
        return tokenizer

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

    def encode_word(self, word: str, place: Place) -> list[int]:
        return (self._without_word_mark if place == "joined" else self._processor).encode(word)

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[Offsets]]:
        encoded = self._processor.encode(text, return_type="offset_mapping")
        return encoded["ids"], encoded["offsets"]

    def decode(self, own: Sequence[int]) -> str:
        return self._processor.decode(list(own))

    @cached_property
    def encodes_words_independently(self) -> bool:
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(self.model)
        training, rules = model.trainer_spec, model.normalizer_spec
        pieces = [each.piece for each in model.pieces]
        return (
            # A unigram model breaks ties by sums that are rounded along the whole line.
            training.model_type == training.BPE
            and not (training.treat_whitespace_as_suffix or training.user_defined_symbols)
            # No rule of these spans a space, and they leave no literal word mark.
            and rules.name in ("nmt_nfkc", "nmt_nfkc_cf")
            and rules.add_dummy_prefix
            and rules.remove_extra_whitespaces
            and rules.escape_whitespaces
            and WORD_MARK in pieces
            and not any(WORD_MARK in piece[1:] for piece in pieces)
        )

    @cached_property
    def _without_word_mark(self) -> Any:
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(self.model)
        model.normalizer_spec.add_dummy_prefix = False
        return type(self._processor)(model_proto=model.SerializeToString())


class HuggingFaceTokenizer(Tokenizer):
    """A `tokenizer.json`: WordPiece as in BERT, byte-level BPE as in RoBERTa, or the like."""

    kind = "huggingface"
    file_name = "tokenizer.json"

    # The names that <s>, <pad>, </s>, <unk>, <mask> and <insert> go by.
    _SPECIAL_NAMES = (
        ("[CLS]", "<s>"),
        ("[PAD]", "<pad>"),
        ("[SEP]", "</s>"),
        ("[UNK]", "<unk>"),
        ("[MASK]", "<mask>"),
        ("<insert>",),
    )
    # dict.txt cannot hold white space, nor a second entry for one of fairseq's symbols.
    _NEEDS_ESCAPE = re.compile(r"[\s\x00\ufeff]|^<(?=(/?s|pad|unk)>$)")

    def __init__(self, model: bytes) -> None:
        import tokenizers

        super().__init__(model)
        self._backend = tokenizers.Tokenizer.from_buffer(model)
        self._backend.encode_special_tokens = True  # Treat "[MASK]" and the like as text.

    @cached_property
    def special_ids(self) -> list[int | None]:
        """The tokenizer's ids for our six special symbols. Only `<insert>` may be None."""
        added = self._backend.get_added_tokens_decoder()
        special = {token.content: own for own, token in added.items() if token.special}
        ids = [
            next((special[n] for n in names if n in special), None) for names in self._SPECIAL_NAMES
        ]
        if None in ids[:-1]:
            names = " or ".join(self._SPECIAL_NAMES[ids.index(None)])
            raise WlmError(
                f"the tokenizer has no special token {names}. Use BERT's or RoBERTa's names."
            )
        return ids

    def symbols(self) -> list[str | None]:
        return [
            None if own in self.special_ids else self._NEEDS_ESCAPE.sub(_escape, piece)
            for own, piece in enumerate(self._pieces)
        ]

    def word_beginnings(self) -> list[bool]:
        if prefix := getattr(self._backend.model, "continuing_subword_prefix", None):
            return [not piece.startswith(prefix) for piece in self._pieces]
        return [piece.startswith((_BYTE_LEVEL_SPACE, WORD_MARK)) for piece in self._pieces]

    def encode_lines(self, lines: Sequence[str]) -> list[list[int]]:
        encoded = self._backend.encode_batch_fast(list(lines), add_special_tokens=False)
        return [line.ids for line in encoded]

    def encode_word(self, word: str, place: Place) -> list[int]:
        if place == "joined" and self._marks_every_word:
            normalizer = self._backend.normalizer
            bare = normalizer.normalize_str(word).strip(f" {WORD_MARK}") if normalizer else word
            return [piece.id for piece in self._backend.model.tokenize(bare)]
        spaced = f" {word}" if place == "later" else word
        return self._backend.encode(spaced, add_special_tokens=False).ids

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[Offsets]]:
        encoded = self._backend.encode(text, add_special_tokens=False)
        return encoded.ids, encoded.offsets

    @property
    def pair_separators(self) -> int:
        return max(self._backend.num_special_tokens_to_add(is_pair=True) - 2, 1)

    def decode(self, own: Sequence[int]) -> str:
        return self._backend.decode(list(own), skip_special_tokens=False).strip()

    @cached_property
    def _marks_every_word(self) -> bool:
        """Whether it puts a word mark even where the text has no space, as XLM-R's does."""
        pre_tokenizer = self._backend.pre_tokenizer
        return bool(pre_tokenizer) and pre_tokenizer.pre_tokenize_str("a")[0][0].startswith(
            WORD_MARK
        )

    @cached_property
    def _pieces(self) -> list[str]:
        pieces = {own: piece for piece, own in self._backend.get_vocab().items()}
        # A line that vocab.txt repeats leaves an id without a piece.
        return [pieces.get(own) or f"[unused{own}]" for own in range(max(pieces) + 1)]


class Gpt2Tokenizer(HuggingFaceTokenizer):
    """GPT-2's BPE as stock fairseq uses it: dict.txt names each piece by its number."""

    kind = "gpt2"

    def symbols(self) -> list[str | None]:
        return [str(own) for own in range(len(self._pieces))]


def _escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


TOKENIZERS = (SentencePieceTokenizer, HuggingFaceTokenizer, Gpt2Tokenizer)


def tokenizer_class(kind: str) -> type[Tokenizer]:
    for known in TOKENIZERS:
        if known.kind == kind:
            return known
    raise WlmError(f"the tokenizer is of an unknown kind, {kind!r}. Upgrade fairseq_wlm.")
