"""The special and ordinary ids of a fairseq dictionary or a transformers tokenizer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.tokenizers import WORD_MARK
from fairseq_wlm.text.vocabulary import BOS, EOS, LEADING_SYMBOLS, PAD, Vocabulary
from fairseq_wlm.text.warp import Ints, Mask

_MASK_NAMES = ("<mask>", "[MASK]")
_INSERT_NAMES = ("<insert>", "[INSERT]")
_WORD_MARKS = (WORD_MARK, "Ġ")  # SentencePiece's, and that of byte-level BPE.
_CONTINUATION_MARK = "##"  # WordPiece's.


@dataclass(frozen=True)
class TokenSymbols:
    """The warper's `Symbols`, with the `<insert>` that targets need. Equal if the ids agree."""

    pad: int
    mask: int
    insert: int
    boundary: int  # What stands in for a missing `<s>` or `</s>` while a row is warped.
    unwarped_ids: tuple[int, ...]
    pieces: Sequence[str] = field(repr=False)
    ordinary_ids: Ints = field(repr=False, compare=False)
    begins_word: Mask | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of_vocabulary(cls, vocabulary: Vocabulary, whole_words: bool = False) -> "TokenSymbols":
        return cls(
            pad=PAD,
            mask=vocabulary.mask,
            insert=vocabulary.insert,
            boundary=EOS,
            unwarped_ids=(BOS, PAD, EOS, vocabulary.mask, vocabulary.insert),
            pieces=vocabulary.symbols,
            ordinary_ids=vocabulary.ordinary_ids,
            begins_word=vocabulary.word_beginnings() if whole_words else None,
        )

    @classmethod
    def of_dictionary(cls, dictionary: Any) -> "TokenSymbols":
        """The symbols of a fairseq `Dictionary`. `<unk>` stands for a word, so it is warped."""
        mask, insert = (_find(dictionary.indices, each) for each in (_MASK_NAMES, _INSERT_NAMES))
        if mask is None or insert is None:
            found = {"<mask>": mask, "<insert>": insert}
            missing = [name for name, id_ in found.items() if id_ is None]
            calls = " and ".join(f'dictionary.add_symbol("{name}")' for name in missing)
            raise WlmError(
                f"the dictionary has no {' and no '.join(missing)}. Call {calls} before you "
                "build the model, whose embeddings must include every symbol."
            )
        special = {dictionary.bos(), dictionary.pad(), dictionary.eos(), dictionary.unk()}
        if max(special) < dictionary.nspecial:  # They lead, with any `extra_special_symbols`.
            special |= set(range(dictionary.nspecial))
        special |= {mask, insert}
        pieces = list(dictionary.symbols)
        return cls(
            pad=dictionary.pad(),
            mask=mask,
            insert=insert,
            boundary=dictionary.eos(),
            unwarped_ids=tuple(sorted(special - {dictionary.unk()})),
            pieces=pieces,
            ordinary_ids=_ordinary_ids(pieces, special),
        )

    @classmethod
    def of_tokenizer(cls, tokenizer: Any) -> "TokenSymbols":
        """The symbols of a transformers tokenizer. As in its masking, no special one is warped."""
        ids = tokenizer.get_vocab()
        pad, mask = tokenizer.pad_token_id, tokenizer.mask_token_id
        insert = _find(ids, _INSERT_NAMES)
        has_brackets = str(tokenizer.mask_token).startswith("[")
        if pad is None or mask is None:
            role = "pad" if pad is None else "mask"
            call = f'add_special_tokens({{"{role}_token": "<{role}>"}})'
            raise _missing_token(f"{role} token", call)
        if insert is None:
            name = "[INSERT]" if has_brackets else "<insert>"
            call = f'add_tokens(["{name}"], special_tokens=True)'
            raise _missing_token("[INSERT] or <insert>, the label of an inserted token", call)

        added = {id_ for id_, token in tokenizer.added_tokens_decoder.items() if token.special}
        special = {*tokenizer.all_special_ids, *added, insert}
        pieces = [""] * (max(ids.values()) + 1)
        for piece, id_ in ids.items():
            pieces[id_] = piece
        return cls(
            pad=pad,
            mask=mask,
            insert=insert,
            boundary=mask,
            unwarped_ids=tuple(sorted(special)),
            pieces=pieces,
            ordinary_ids=_ordinary_ids(pieces, special),
        )

    def word_beginnings(self) -> Mask:
        """For each id, whether it begins a word: as given, or else by the pieces' own marks."""
        if self.begins_word is not None:
            return self.begins_word
        marked = np.array([piece.startswith(_WORD_MARKS) for piece in self.pieces])
        continues = np.array([piece.startswith(_CONTINUATION_MARK) for piece in self.pieces])
        # Either kind of vocabulary may hold a few pieces that look like the other's.
        if marked.sum() > continues.sum():
            return marked
        if continues.any():
            return ~continues
        raise WlmError(
            "whole_words needs to know where words begin, and no piece has a mark (▁, Ġ or ##). "
            "Leave it off if each symbol is a word. Or give WarpDataset a flag for each id as "
            "whole_words, such as the result of fairseq's get_whole_word_mask."
        )


def _find(ids: Any, names: Sequence[str]) -> int | None:
    return next((ids[name] for name in names if name in ids), None)


def _missing_token(what: str, call: str) -> WlmError:
    return WlmError(
        f"the tokenizer has no {what}. Add it with tokenizer.{call}, "
        "and then call model.resize_token_embeddings(len(tokenizer))."
    )


def _ordinary_ids(pieces: Sequence[str], special: Collection[int]) -> Ints:
    """The ids that RAND and INSERT may draw, by the same rule on fillers as a `Vocabulary`'s."""
    ids = Vocabulary(pieces).ordinary_ids - len(LEADING_SYMBOLS)
    ordinary = np.array([id_ for id_ in ids.tolist() if pieces[id_] and id_ not in special])
    if not len(ordinary):
        raise WlmError(
            "the vocabulary has only special symbols. Give the one that encoded the text."
        )
    return ordinary
