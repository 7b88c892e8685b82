"""Whether the words that open or close each line of a file are utterance ids."""

import re
from collections.abc import Collection, Sequence

from fairseq_wlm.formats.signatures import TRN

# From this many lines on, a signature is no accident, and a line that breaks it is an error.
MANY_LINES = 5
_LONGEST_ID = 500
# A sentence may begin with 7pm, 21st, 3.14, 10:30, $5 or 50%.
_QUANTITY = re.compile(r"\W?\d[\d.,:]*([a-z]{1,2}|%)?")


def first_words(lines: Sequence[str]) -> list[str]:
    return [line.split(maxsplit=1)[0] for line in lines if line.strip()]


def last_ids(lines: Sequence[str]) -> list[str]:
    """The id in brackets that ends each line, as in a trn file; or else an empty string."""
    matches = (TRN.fullmatch(line) for line in lines if line.strip() and line[:2] != ";;")
    return [match[2] if match else "" for match in matches]


def is_like_id(word: str) -> bool:
    if len(word) > _LONGEST_ID or not re.search(r"[\d_]", word) or word[-1] in ".,;!?":
        return False
    return word.isdecimal() or not _QUANTITY.fullmatch(word)


def are_ids(words: Sequence[str], known_ids: Collection[str] = ()) -> bool:
    """Whether `words`, one from each line, are ids. `known_ids` are those of a paired file."""
    if 2 * sum(word in known_ids for word in words) > len(words):
        return True
    if all(map(str.isdecimal, words)):
        is_padded = len({*words}) > 1 and all(re.match(r"0\d", word) for word in words)
        return is_padded or (len(words) >= MANY_LINES and count_up(words))
    ids = {word for word in words if is_like_id(word) and not word.isdecimal()}
    if len(words) < MANY_LINES:
        is_series = share_a_stem(words) and len(_stem(words[0])) > 2 and count_up(words)
        return len(ids) == len(words) and (is_series or all(map(_is_no_word, ids)))
    # Not mp3, B12 and COVID-19, which have nothing in common.
    are_alike = 2 * len({*map(_stem, ids)}) <= len(ids) or all(len(id_) > 7 for id_ in ids)
    return len(ids) >= 0.8 * len(words) and (are_alike or all("_" in id_ for id_ in ids))


def share_a_stem(words: Sequence[str]) -> bool:
    """Whether they are distinct ids that differ only in their numbers, as u1 and u3 do."""
    are_distinct = len({*words}) == len(words) > 1
    return are_distinct and all(map(is_like_id, words)) and len({*map(_stem, words)}) == 1


def count_up(ids: Sequence[str]) -> bool:
    """Whether their numbers are 0, 1, 2, ... or 1, 2, 3, ..., in any order."""
    numbers = sorted(int(re.sub(r"\D", "", id_)[-18:] or -1) for id_ in ids)
    return numbers in ([*range(len(ids))], [*range(1, len(ids) + 1)])


def _stem(id_: str) -> str:
    return re.sub(r"\d+", "0", id_)


def _is_no_word(id_: str) -> bool:
    """Whether a word is an id even on a single line, as a flight number or a date is not."""
    digits, letters = (sum(map(test, id_)) for test in (str.isdigit, str.isalpha))
    return digits > 0 and ("_" in id_ or (id_.isascii() and digits > 3 and digits + letters > 11))
