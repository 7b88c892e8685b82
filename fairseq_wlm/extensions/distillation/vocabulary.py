"""Cut a tokenizer down to a language and a domain. A word that loses its piece is spelled out."""

import json
import math
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any

from tokenizers import Tokenizer

from fairseq_wlm.text.tokenizers import HuggingFaceTokenizer

_ORDER = 3  # Of the character n-grams that tell a language's pieces from others'.
_PRIOR_COUNT = 2000  # So many n-grams of the whole vocabulary smooth those of a small domain.


def choose_pieces(tokenizer: Tokenizer, texts: Sequence[str], size: int) -> list[int]:
    """The ids of at most `size` pieces to keep, in their order.

    They are the special symbols, single letters so that any word can be spelled, the pieces of
    `texts`, and then the commonest that look like their language. Other scripts are dropped.
    """
    special = {*tokenizer.get_added_tokens_decoder()}
    encoded = tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
    used = Counter(id_ for each in encoded for id_ in each.ids)
    # Alone, a continuation decodes with its mark, and a byte of a character as U+FFFD.
    mark = getattr(tokenizer.model, "continuing_subword_prefix", None) or ""
    ids = sorted({*tokenizer.get_vocab().values()} - special)
    decoded = tokenizer.decode_batch([[id_] for id_ in ids])
    spellings = {
        id_: text.strip().removeprefix(mark) for id_, text in zip(ids, decoded, strict=True)
    }
    scripts = {_script_of(each) for each in {*"".join(texts), "a"}} | {None}
    # BERT's vocabulary is padded with `[unused0]` and the like, which no text is cut into.
    own = {
        id_: text
        for id_, text in spellings.items()
        if scripts.issuperset(map(_script_of, text)) and not text.startswith("[unused")
    }
    characters = [id_ for id_, text in own.items() if len(text) <= 1]
    first = [id_ for id_ in characters if own[id_].isascii() or id_ in used]
    letters = [id_ for id_ in characters if own[id_].isalpha()]  # Chinese has thousands.
    commonest = [id_ for id_, _ in used.most_common()]
    in_order = chain(
        sorted(special), first, commonest[: size // 3], letters, commonest, _by_language(own, texts)
    )
    kept: dict[int, None] = {}
    for id_ in _after_their_parts(in_order, tokenizer):
        if len(kept) == size:
            break
        kept[id_] = None
    return sorted(kept)


def cut_tokenizer(tokenizer: Tokenizer, kept: Sequence[int]) -> HuggingFaceTokenizer:
    """A tokenizer of the `kept` ids alone, which are numbered anew in that order."""
    settings = json.loads(tokenizer.to_str())
    numbers = {str(tokenizer.id_to_token(old)): new for new, old in enumerate(kept)}
    model = settings["model"]
    if model["type"] == "Unigram":
        scores = dict(model["vocab"])
        model["unk_id"] = kept.index(model["unk_id"])
        model["vocab"] = [[piece, scores.get(piece, 0.0)] for piece in numbers]
    else:
        model["vocab"] = numbers
    if model["type"] == "BPE":
        model["merges"] = [pair for pair in model["merges"] if _can_merge(pair, numbers)]
    for each in settings["added_tokens"]:
        each["id"] = numbers[each["content"]]
    _renumber(settings["post_processor"], numbers)
    return HuggingFaceTokenizer(Tokenizer.from_str(json.dumps(settings)).to_str().encode())


def _after_their_parts(ids: Iterable[int], tokenizer: Tokenizer) -> Iterator[int]:
    """The ids, each after those that BPE merges on its way to it. Other models have no such way."""
    merges = json.loads(tokenizer.to_str())["model"].get("merges", ())
    ranks = {tuple(pair): rank for rank, pair in enumerate(merges)}
    numbers = tokenizer.get_vocab()
    for id_ in ids:
        parts = list(tokenizer.id_to_token(id_) or "")
        while steps := [(ranks[e], n) for n, e in enumerate(pairwise(parts)) if e in ranks]:
            _, place = min(steps)
            yield from (numbers[each] for each in parts[place : place + 2])
            parts[place : place + 2] = [parts[place] + parts[place + 1]]
        yield id_


def _by_language(spellings: dict[int, str], texts: Sequence[str]) -> list[int]:
    """The pieces by their probability in the language of `texts`, the likeliest first.

    A vocabulary is in order of frequency, so Zipf's law gives a piece's prior. Naive Bayes on
    character n-grams says how likely it is to be of this language.
    """
    everywhere = Counter(gram for text in spellings.values() for gram in _ngrams(text))
    words = {word for text in texts for word in text.split()}
    here = Counter(gram for word in words for gram in _ngrams(word) if gram in everywhere)
    totals = everywhere.total(), here.total() + _PRIOR_COUNT
    log_ratios = {
        gram: math.log((here[gram] * totals[0] / count + _PRIOR_COUNT) / totals[1])
        for gram, count in everywhere.items()
    }

    def log_probability(rank: int, text: str) -> float:
        log_odds = sum(map(log_ratios.__getitem__, _ngrams(text)))
        is_capital = text != text.lower() and not has_capitals
        return -math.inf if is_capital else -math.log(rank) - math.log1p(math.exp(-log_odds))

    has_capitals = any(word != word.lower() for word in words)
    scores = {id_: log_probability(n, text) for n, (id_, text) in enumerate(spellings.items(), 1)}
    return sorted(scores, key=lambda id_: -scores[id_])


def _ngrams(text: str) -> Iterator[str]:
    return (text[start : start + _ORDER] for start in range(len(text) - _ORDER + 1))


@cache
def _script_of(character: str) -> str | None:
    """The first word of a letter's Unicode name, such as LATIN or CJK. Other marks have none."""
    return unicodedata.name(character, "?").split()[0] if character.isalpha() else None


def _can_merge(pair: Iterable[str], pieces: Collection[str]) -> bool:
    first, second = pair
    return first in pieces and second in pieces and first + second in pieces


def _renumber(processor: Any, numbers: dict[str, int]) -> None:
    """Set the ids of the symbols that a post-processor puts around a text."""
    if processor is None:
        return
    for each in processor.get("processors", ()):
        _renumber(each, numbers)
    for each in processor.get("special_tokens", {}).values():
        each["ids"] = [numbers[piece] for piece in each["tokens"]]
    for piece_and_id in filter(None, map(processor.get, ("cls", "sep"))):
        piece_and_id[1] = numbers[piece_and_id[0]]
