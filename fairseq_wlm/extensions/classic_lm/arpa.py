"""N-gram models as ARPA files, which KenLM and SRILM also read and write."""

import logging
import math
import re
from array import array
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.lines import NumberedLines, read_lines
from fairseq_wlm.text.ngram import (
    END,
    NOWHERE,
    SYMBOLS,
    UNKNOWN,
    UPPER_UNKNOWN,
    Floats,
    NgramModel,
    Order,
)
from fairseq_wlm.text.warp import Ints

logger = logging.getLogger(__name__)

_MISSING = -100.0  # As KenLM scores an unknown word, in a model without `<unk>`.
_BLOCK = 1 << 16


def is_arpa(path: Path) -> bool:
    with suppress(WlmError):
        return any(line.strip() == "\\data\\" for _, line in islice(read_lines(path), 50))
    return False


def write_arpa(path: Path, model: NgramModel) -> None:
    words = np.array(model.words, object)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        sizes = (f"ngram {n}={len(order.keys)}\n" for n, order in enumerate(model.orders, 1))
        file.write(f"\\data\\\n{''.join(sizes)}")
        for n, order in enumerate(model.orders, 1):
            file.write(f"\n\\{n}-grams:\n")
            line = "{:.7g}\t{}\t{:.7g}\n" if n < len(model.orders) else "{:.7g}\t{}\n"
            for start in range(0, len(order.keys), _BLOCK):
                block = slice(start, start + _BLOCK)
                places, columns = np.arange(start, min(start + _BLOCK, len(order.keys))), []
                for each in model.orders[n - 1 :: -1]:
                    places, last = np.divmod(each.keys[places], len(words))
                    columns.append(words[last])
                texts = map(" ".join, zip(*reversed(columns), strict=True))
                scores, backoffs = order.log_probabilities[block], order.backoffs[block]
                file.writelines(map(line.format, scores.tolist(), texts, backoffs.tolist()))
        file.write("\n\\end\\\n")


def read_arpa(path: Path) -> NgramModel:
    lines = ((number, line.strip(" \t")) for number, line in read_lines(path) if line.strip())
    sizes = []
    for _, line in lines:
        if line == "\\1-grams:":
            break
        if size := re.fullmatch(r"ngram\s+\d+\s*=\s*(\d{1,12})", line):
            sizes.append(int(size[1]))
    if not sizes:
        raise WlmError(f"{path} lists no n-grams. Name an ARPA file.")
    ids = {symbol: id_ for id_, symbol in enumerate(SYMBOLS)}
    orders: list[Order] = []
    for n, count in enumerate(sizes, 1):
        orders.append(_read_order(path, islice(lines, count), ids, orders))
        expected = f"\\{n + 1}-grams:" if n < len(sizes) else "\\end\\"
        if next(lines, (0, ""))[1] != expected:
            raise WlmError(
                f"{path} is cut short, or has other than {count:,} {n}-grams. Make it again."
            )
    return NgramModel(list(ids)[: len(orders[0].keys)], orders)


def _read_order(path: Path, lines: NumberedLines, ids: dict[str, int], lower: list[Order]) -> Order:
    n = len(lower) + 1
    numbers, flat, values = array("q"), array("q"), array("d")
    for number, line in lines:
        # Not at other kinds of space, which KenLM leaves within words.
        score, *rest = filter(None, line.replace("\t", " ").split(" "))
        try:
            pair = float(score), float(rest.pop()) if len(rest) > n else 0.0
            if len(rest) != n or math.isnan(sum(pair)):
                raise ValueError
            flat.extend(
                map(ids.__getitem__, rest) if lower else [ids.setdefault(rest[0], len(ids))]
            )
        except (KeyError, ValueError):
            problem = f"not a {n}-gram of known words, with its scores. Make the file again."
            raise LineError(path, number, problem) from None
        numbers.append(number)
        values.extend(pair)
    words, scores = np.array(flat, np.int64).reshape(-1, n), np.array(values).reshape(-1, 2)
    if not lower:
        return _unigrams(path, words[:, 0], scores, ids)
    prefixes, size = words[:, 0], len(lower[0].keys)
    for order, last in zip(lower[1:], words.T[1:], strict=False):
        prefixes = order.find(prefixes, last, size)
    if (prefixes == NOWHERE).any():
        problem = "the file lacks this n-gram's context. Prune it so that contexts stay."
        raise LineError(path, numbers[np.argmin(prefixes)], problem)
    keys = prefixes * size + words[:, -1]
    by_key = np.argsort(keys)
    return Order(keys[by_key], scores[by_key, 0], scores[by_key, 1])


def _unigrams(path: Path, words: Ints, scores: Floats, ids: dict[str, int]) -> Order:
    """If `<UNK>` is the unknown word, it moves to the end of `ids`, as an alias of `<unk>`."""
    size = len(ids)
    if UPPER_UNKNOWN in ids and UNKNOWN in words:
        logger.warning("%s has both <unk> and <UNK>. Unknown words are scored as <unk>.", path)
    elif UPPER_UNKNOWN in ids:
        freed, size = ids.pop(UPPER_UNKNOWN), size - 1
        ids.update({word: id_ for id_, word in enumerate(ids)} | {UPPER_UNKNOWN: UNKNOWN})
        words = np.where(words == freed, UNKNOWN, words - (words > freed))
    elif UNKNOWN not in words:
        logger.warning("%s has no <unk>, so an unknown word has a probability of 1e-100.", path)
    if END not in words:
        raise WlmError(f"{path} has no 1-gram </s>. Make it again, with sentence boundaries.")
    table = np.tile([_MISSING, 0], (size, 1))
    table[words] = scores
    return Order(np.arange(size), table[:, 0], table[:, 1])
