"""An encoder of a corpus's lines, which tokenizes each distinct word once where that is exact."""

import itertools
from collections.abc import Sequence

import numpy as np

from fairseq_wlm.text.vocabulary import Vocabulary

from .binarize import id_type

MOST_CACHED_WORDS = 400_000  # About 60 MB.
_LONGEST_CACHED_WORD = 40  # In a script without spaces, a "word" is a sentence, and never recurs.


class LineEncoder:
    """Single-spaced lines to their ids, packed as in a `.bin` file."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.dtype = id_type(vocabulary)
        self._vocabulary = vocabulary
        self._cache: dict[str, bytes] = {}

    def __call__(self, lines: Sequence[str]) -> list[bytes]:
        tokenizer = self._vocabulary.tokenizer
        if tokenizer is None or not tokenizer.encodes_words_independently:
            return self._encode(lines)
        cache = self._cache
        if len(cache) > MOST_CACHED_WORDS:
            cache.clear()
        split_lines = [line.split(" ") for line in lines]
        words = itertools.chain.from_iterable(split_lines)
        new_words = list(set(itertools.filterfalse(cache.__contains__, words)))
        cache.update(zip(new_words, self._encode(new_words), strict=True))
        packed = [b"".join(map(cache.__getitem__, line)) for line in split_lines]
        for word in new_words:
            if len(word) > _LONGEST_CACHED_WORD:
                del cache[word]
        return packed

    def _encode(self, texts: Sequence[str]) -> list[bytes]:
        encoded = self._vocabulary.encode_lines(texts)
        packed = np.fromiter(itertools.chain.from_iterable(encoded), self.dtype).tobytes()
        width = self.dtype.itemsize
        bounds = itertools.accumulate((width * len(ids) for ids in encoded), initial=0)
        return [packed[start:end] for start, end in itertools.pairwise(bounds)]
