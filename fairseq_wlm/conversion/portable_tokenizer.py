"""Convert a vocabulary to one `tokenizer.json`, which needs only the tokenizers library."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import tokenizers
from tokenizers import AddedToken, Regex, decoders, models, normalizers, pre_tokenizers, processors
from torch import Tensor

from fairseq_wlm.conversion.key_table import BY_SYMBOL, Weights
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.tokenizers import (
    WORD_MARK,
    Gpt2Tokenizer,
    HuggingFaceTokenizer,
    SentencePieceTokenizer,
)
from fairseq_wlm.text.vocabulary import BOS, EOS, LEADING_SYMBOLS, PAD, UNK, Vocabulary
from fairseq_wlm.text.words import CHARACTER, WordSplitter

_NEVER_PREDICTED = -1e4
_KEEP = "\ue001"  # A private-use character, which Strip stops at.
# Python lower-cases sigma by its place in the word, and the tokenizers library does not.
_FINAL_SIGMA = "(?<=\\p{L})\N{GREEK CAPITAL LETTER SIGMA}(?!\\p{L})"


@dataclass
class PortableTokenizer:
    tokenizer: tokenizers.Tokenizer
    our_ids: list[int]  # Our id for each of the exported tokenizer's ids.
    vocabulary: Vocabulary
    notes: list[str] = field(default_factory=list)

    def special_ids(self) -> dict[str, int]:
        ours = {"bos": BOS, "pad": PAD, "eos": EOS, "unk": UNK}
        ours |= {"mask": self.vocabulary.mask, "insert": self.vocabulary.insert}
        return {name: self.our_ids.index(id_) for name, id_ in ours.items()}

    def normalize_first(self, normalization: Normalization) -> None:
        if self.tokenizer.normalizer is None:  # As GPT-2's is. Our labelers compose accents.
            self.tokenizer.normalizer = normalizers.NFC()
        if normalization is Normalization.NONE:
            return
        self.notes += normalization.export_limits
        # The rules leave stray spaces. One that the caller put first stays: RoBERTa reads it.
        rules = [(r"\A\s+", f"{_KEEP} "), *normalization.rules, (r"\s+", " ")]
        steps = [
            *(normalizers.Replace(Regex(old), new) for old, new in normalization.capital_rules),
            normalizers.Replace(Regex(_FINAL_SIGMA), "\N{GREEK SMALL LETTER FINAL SIGMA}"),
            normalizers.Lowercase(),
            *(normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in rules),
            normalizers.Strip(),
            normalizers.Replace(_KEEP, ""),
        ]
        if isinstance(marks := self.tokenizer.pre_tokenizer, pre_tokenizers.Metaspace):
            marks.prepend_scheme = "always"  # "first" fails once the first character has gone.
        self.tokenizer.normalizer = normalizers.Sequence([*steps, self.tokenizer.normalizer])

    def split_as(self, splitter: WordSplitter) -> None:
        """Read a script without spaces as the model does: by character, or with no spaces."""
        if affixes := sorted(splitter.prefixes | splitter.suffixes):
            self.notes.append(
                f"The model reads {', '.join(affixes)} as words of their own, even within a word. "
                "The tokenizer does not cut there: put in the spaces first."
            )
        if not splitter.by_character:
            return
        own, character = self.tokenizer.pre_tokenizer, _character_class()
        if isinstance(own, pre_tokenizers.Metaspace):
            own.prepend_scheme = "always"
        if splitter.as_written:
            self.notes.append(
                "In a script without spaces, the characters of a piece share its tags' scores, "
                "and only the CRF tells them apart."
            )
            beside = normalizers.Replace(Regex(rf"\s+(?={character})|(?<={character})\s+"), "")
            steps = [self.tokenizer.normalizer, beside]
            self.tokenizer.normalizer = normalizers.Sequence([*filter(None, steps)])
            return
        # A byte-level tokenizer reads the space before a Latin word, which any other puts back.
        spaces = rf"\s+(?={character})"
        if not isinstance(own, pre_tokenizers.ByteLevel):
            spaces += rf"|(?<={character})\s+"
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(spaces), "removed"),
                pre_tokenizers.Split(Regex(rf"(?={character})\X"), "isolated"),
                *filter(None, [own]),
                pre_tokenizers.Split(Regex(f"{WORD_MARK}(?={character})"), "removed"),
            ]
        )

    def join_pairs(self) -> None:
        """Join a pair with one `</s>`, as training does. RoBERTa's own tokenizer has two."""
        ids = self.special_ids()
        bos, eos = (self.tokenizer.id_to_token(ids[name]) for name in ("bos", "eos"))
        self.tokenizer.post_processor = processors.TemplateProcessing(
            single=[bos, "$A", eos],
            pair=[bos, "$A", eos, "$B", eos],
            special_tokens=[(bos, ids["bos"]), (eos, ids["eos"])],
        )

    def reorder(self, weights: Weights) -> Weights:
        """Reorder the embedding and output rows to match this tokenizer's ids."""
        rows: dict[str, Tensor] = {
            key: weights[key][self.our_ids] for key in weights.keys() & BY_SYMBOL
        }
        if "token_head.bias" in rows:
            rows["token_head.bias"][len(self.vocabulary) :] = _NEVER_PREDICTED
        return weights | rows


def portable_tokenizer(vocabulary: Vocabulary) -> PortableTokenizer:
    source = vocabulary.tokenizer
    if isinstance(source, Gpt2Tokenizer):
        return _from_gpt2(vocabulary, source)
    if isinstance(source, HuggingFaceTokenizer):
        return _with_original_ids(vocabulary, source)
    if isinstance(source, SentencePieceTokenizer):
        return _from_sentencepiece(vocabulary, source)
    words = tokenizers.Tokenizer(models.WordLevel(_numbered(vocabulary.symbols), "<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return _with_our_ids(vocabulary, words)


def _with_original_ids(vocabulary: Vocabulary, source: HuggingFaceTokenizer) -> PortableTokenizer:
    """Restore an imported model's original token ids, and append `<insert>`."""
    tokenizer = tokenizers.Tokenizer.from_str(source.model.decode())
    our_ids = list(vocabulary.tokenizer_ids)
    for own, ours in zip(source.special_ids, vocabulary.special_ids, strict=True):
        if own is not None:
            our_ids[own] = ours
    added = sorted(set(range(len(vocabulary))) - set(our_ids))
    tokenizer.add_special_tokens([vocabulary.symbols[id_] for id_ in added])
    return PortableTokenizer(tokenizer, our_ids + added, vocabulary)


def _from_gpt2(vocabulary: Vocabulary, source: Gpt2Tokenizer) -> PortableTokenizer:
    settings = json.loads(source.model)
    pieces = {str(own): piece for piece, own in settings["model"]["vocab"].items()}
    names = [pieces.get(symbol, symbol) for symbol in vocabulary.symbols]
    # fairseq writes each piece as a number, so "<s>" among the pieces is not the symbol.
    for id_ in range(len(LEADING_SYMBOLS), vocabulary.mask):
        if pieces.get(vocabulary.symbols[id_]) in (*LEADING_SYMBOLS, *vocabulary.symbols[-2:]):
            names[id_] = f"\\{names[id_]}"
    settings["model"]["vocab"] = _numbered(_with_absent(names, list(pieces.values())))
    return _with_our_ids(vocabulary, tokenizers.Tokenizer.from_str(json.dumps(settings)))


def _from_sentencepiece(
    vocabulary: Vocabulary, source: SentencePieceTokenizer
) -> PortableTokenizer:
    from sentencepiece import sentencepiece_model_pb2 as proto

    model = proto.ModelProto.FromString(source.model)
    training, rules = model.trainer_spec, model.normalizer_spec
    splits_words = training.split_by_whitespace and not training.treat_whitespace_as_suffix
    if not (splits_words and rules.add_dummy_prefix and training.model_type <= training.BPE):
        raise WlmError(
            "this SentencePiece model cannot be written as tokenizer.json. That takes BPE or "
            "unigram pieces, with a word mark before each word."
        )
    scores = {each.piece: each.score for each in model.pieces if each.type == each.NORMAL}
    names = _with_absent(vocabulary.symbols, [piece for piece in source.symbols() if piece])
    notes = []
    if training.model_type == training.BPE:
        pieces: Any = _bpe(names, scores, training.byte_fallback)
    else:
        lowest = min(scores.values()) - 10
        scored = [(name, scores.get(name, lowest)) for name in names]
        pieces = models.Unigram(scored, UNK, training.byte_fallback)
        notes.append("Where two unigram cuts tie, as in `000`, the tokenizer may pick the other.")
    if training.user_defined_symbols:
        notes.append("SentencePiece's user-defined symbols are cut like any other text.")

    tokenizer = tokenizers.Tokenizer(pieces)
    steps: list[Any] = []
    if rules.precompiled_charsmap:
        # Alone, Precompiled maps a letter and its combining marks by the letter only.
        steps += [normalizers.NFKC()] if "nfkc" in rules.name else []
        steps += [normalizers.Precompiled(rules.precompiled_charsmap)]
    steps += [normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip(left=False)]
    tokenizer.normalizer = normalizers.Sequence(steps)
    # Only the first, or the full stop of "<mask>." would begin a word.
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace()])
    return _with_our_ids(vocabulary, tokenizer, notes)


def _bpe(names: Sequence[str], scores: dict[str, float], byte_fallback: bool) -> models.BPE:
    """SentencePiece joins whichever two neighbours make the piece with the highest score."""
    merges = [
        (piece[:cut], piece[cut:])
        for piece in sorted(scores, key=lambda piece: -scores[piece])
        for cut in range(1, len(piece))
        if piece[:cut] in scores and piece[cut:] in scores
    ]
    return models.BPE(
        _numbered(names), merges, unk_token="<unk>", fuse_unk=True, byte_fallback=byte_fallback
    )


def _with_absent(names: Sequence[str], pieces: Sequence[str]) -> list[str]:
    """Append the tokenizer's pieces that dict.txt lacks, since BPE merges refer to them."""
    present = set(names)
    return [*names, *(piece for piece in pieces if piece not in present)]


def _with_our_ids(
    vocabulary: Vocabulary, tokenizer: tokenizers.Tokenizer, notes: Sequence[str] = ()
) -> PortableTokenizer:
    mask = AddedToken("<mask>", lstrip=True, normalized=False)
    tokenizer.add_special_tokens([*LEADING_SYMBOLS, mask, "<insert>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>",
        pair="<s> $A </s> $B </s>",
        special_tokens=[("<s>", BOS), ("</s>", EOS)],
    )
    our_ids, notes = list(range(len(vocabulary))), list(notes)
    if absent := tokenizer.get_vocab_size() - len(vocabulary):
        our_ids += [UNK] * absent
        notes.append(
            f"The last {absent:,} ids are pieces that dict.txt lacks. They read as `<unk>`."
        )
    return PortableTokenizer(tokenizer, our_ids, vocabulary, notes)


def _character_class() -> str:
    """`CHARACTER` as ranges, since the tokenizers library knows fewer of Unicode's properties."""
    every = "".join(map(chr, range(0x32400)))
    marked = "".join("x" if CHARACTER.match(each) else " " for each in every)
    runs = (f"{every[run.start()]}-{every[run.end() - 1]}" for run in re.finditer("x+", marked))
    return f"[{''.join(runs)}]"


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: id_ for id_, name in enumerate(names)}
