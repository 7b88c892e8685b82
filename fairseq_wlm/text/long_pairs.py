"""A pair of sentences cannot be read in windows, so one that is too long is cut, as BERT's are."""

import logging

logger = logging.getLogger(__name__)


def fitting_lengths(first: int, second: int, max_positions: int) -> tuple[int, int]:
    """The longer loses its end first. Three positions go to `<s>` and the two `</s>`."""
    room = max(max_positions - 3, 0)
    first = min(first, max(room - second, (room + 1) // 2))
    return first, min(second, room - first)


def warn_of_long_pairs(count: int, max_positions: int) -> None:
    if count:
        message = "pairs that are longer than the model's %d positions lose their ends (%d)."
        logger.warning(message, max_positions, count)
