"""Hold out a validation split from the training data."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from fairseq_wlm.errors import WlmError

Item = TypeVar("Item")

VALID_SHARE = 0.1


def hold_out(
    items: Sequence[Item],
    seed: int,
    text_of: Callable[[Item], str],
    labels_of: Callable[[Item], Iterable[Hashable]] = lambda item: (),
    stratum_of: Callable[[Item], Hashable] = lambda item: None,
) -> tuple[list[Item], list[Item]]:
    """Split into train and valid, with a tenth of each stratum in valid.

    Copies of a text stay together, and each label stays in train if it can.
    """
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(text_of(item), []).append(item)
    if len(groups) < 2:
        raise WlmError("one text is too few to hold out a validation split. Give more, or --valid.")
    order = sorted(groups, key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest())
    left = Counter(label for item in items for label in labels_of(item))
    held: set[str] = set()
    sizes, totals = Counter[Hashable](), Counter(map(stratum_of, items))
    for text in order:
        stratum = stratum_of(groups[text][0])
        if sizes[stratum] >= VALID_SHARE * totals[stratum]:
            continue
        taken = Counter(label for item in groups[text] for label in labels_of(item))
        is_last = len(held) == len(groups) - 1
        if not is_last and all(left[label] > count for label, count in taken.items()):
            left.subtract(taken)
            held.add(text)
            sizes[stratum] += len(groups[text])
    held = held or {order[0]}
    return (
        [item for item in items if text_of(item) not in held],
        [item for item in items if text_of(item) in held],
    )
