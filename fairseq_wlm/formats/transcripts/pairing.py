"""Match each reference with its hypothesis."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.transcripts import (
    HEARD,
    IDS,
    SAID,
    TranscriptFormat,
    Transcripts,
    read_transcripts,
)
from fairseq_wlm.text.utterance import Utterance

logger = logging.getLogger(__name__)

_MOST_NAMED = 10


class Pair(NamedTuple):
    name: str  # The id, or the line's number.
    said: Utterance
    heard: tuple[str, ...]


def read_pairs(
    reference: Path,
    hypotheses: Path,
    reference_format: TranscriptFormat | None = None,
    hypotheses_format: TranscriptFormat | None = None,
    by_order: bool = False,
) -> list[Pair]:
    """In the reference's order."""
    said = read_transcripts(reference, SAID, reference_format)
    heard = read_transcripts(hypotheses, HEARD, hypotheses_format, set(said.ids or ()))
    ids = set(heard.ids or ()) or _shuffled_first_words(said, heard)
    if ids and not said.ids and reference.is_file():
        said = read_transcripts(reference, SAID, reference_format, ids)
    if said.ids and not heard.ids and ids and hypotheses.is_file():
        heard = read_transcripts(hypotheses, HEARD, hypotheses_format, ids)
    for side in (said, heard):
        logger.info("Reading %s as %s.", side.path, side.description)
        if not side.utterances:
            raise WlmError(f"{side.path} has no utterances. Check that it is the right file.")
    if not any(each.words for each in (*said.utterances, *heard.utterances)):
        raise WlmError(f"{reference} and {hypotheses} hold no words. Check the paths.")

    if len(heard.segments) == len(said.utterances) > 1:
        logger.info("Taking each segment of %s as an utterance.", hypotheses)
        heard, by_order = replace(heard, utterances=heard.segments, ids=None), True
    said, heard = _without_surplus_blanks(said, heard), _without_surplus_blanks(heard, said)
    if said.ids and heard.ids and not by_order:
        return _by_id(said, said.ids, heard, heard.ids)
    if by_order or not (said.ids or heard.ids) or len(said.utterances) == 1:
        return _by_order(said, heard)
    numbers = _line_numbers(*((said, heard) if said.ids else (heard, said)))
    return _by_id(said, said.ids or numbers, heard, heard.ids or numbers)


def _shuffled_first_words(*sides: Transcripts) -> set[str]:
    """Words that begin one line on each side, in another order, are ids."""
    one, other = ([each.words[0] for each in side.utterances if each.words] for side in sides)
    are_ids = one != other and sorted(one) == sorted(other) and len(set(one)) == len(one)
    return set(one) if are_ids else set()


def _without_surplus_blanks(side: Transcripts, other: Transcripts) -> Transcripts:
    """Blank lines at the end of the longer file are no utterances."""
    count = len(other.utterances)
    if side.ids or any(each != Utterance(()) for each in side.utterances[count:]):
        return side
    return replace(side, utterances=side.utterances[:count])


def _by_id(
    said: Transcripts, said_ids: Sequence[str], heard: Transcripts, heard_ids: Sequence[str]
) -> list[Pair]:
    hypotheses, wanted = dict(zip(heard_ids, heard.utterances, strict=True)), set(said_ids)
    absent = {
        heard.path: [id_ for id_ in said_ids if id_ not in hypotheses],
        said.path: [id_ for id_ in heard_ids if id_ not in wanted],
    }
    if problems := [f"{path} lacks {_some(ids)}" for path, ids in absent.items() if ids]:
        raise WlmError(
            f"{'; '.join(problems)}. Give both the same ids, with no words where none were heard."
        )
    rows = zip(said_ids, said.utterances, strict=True)
    return [Pair(id_, utterance, hypotheses[id_].words) for id_, utterance in rows]


def _by_order(said: Transcripts, heard: Transcripts) -> list[Pair]:
    count = len(said.utterances)
    if count != len(heard.utterances):
        raise WlmError(
            f"{said.path} has {len(said.utterances)} utterances and {heard.path} has "
            f"{len(heard.utterances)}. Give one line for each, blank where nothing was heard."
        )
    names = said.ids or heard.ids or [str(number + 1) for number in range(count)]
    return list(map(Pair, names, said.utterances, (each.words for each in heard.utterances)))


def _line_numbers(keyed: Transcripts, other: Transcripts) -> list[str]:
    """Ids for the side that has none, if the other's are one name and a count: utt1, utt2, ..."""
    assert keyed.ids
    parts = [re.fullmatch(r"(.*?)(\d+)", id_) for id_ in keyed.ids]
    by_number = {int(part[2]): part[0] for part in parts if part}
    first = min(by_number, default=2)
    count = len(other.utterances)
    is_count = len(by_number) == len(parts) and len({part and part[1] for part in parts}) == 1
    if not (is_count and first <= 1 and max(by_number) < first + count):
        raise WlmError(
            f"{keyed.path} has ids, such as {keyed.ids[0]!r}, and {other.path} has none. Give it "
            f"ids too (in a split, as a file named {IDS}), or add --by-order. If that is a word, "
            "name the format: plain."
        )
    logger.info("Pairing %s with the first line of %s, and so on.", by_number[first], other.path)
    return [by_number.get(first + line, f"number {first + line}") for line in range(count)]


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return ", ".join(ids[:_MOST_NAMED]) + more
