"""Match each reference with its hypotheses, when they are in two files."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats import detection
from fairseq_wlm.formats.transcripts import (
    IDS,
    TranscriptFile,
    TranscriptFormat,
    bare_id,
    parse_transcripts,
    read_transcripts,
)
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance

logger = logging.getLogger(__name__)

_MOST_NAMED = 10


def read_pairs(
    reference: Path,
    hypotheses: Path,
    reference_format: TranscriptFormat | None = None,
    hypotheses_format: TranscriptFormat | None = None,
    by_order: bool = False,
    in_heard_order: bool = False,
) -> list[Transcript]:
    """In the reference's order, unless `in_heard_order`."""
    said = read_transcripts(reference, reference_format)
    heard = read_transcripts(hypotheses, hypotheses_format)
    if known := {*_ids(said), *_ids(heard)} or _shared_ids(said, heard):
        said = said if reference_format else _with_ids(said, known)
        heard = heard if hypotheses_format else _with_ids(heard, known)
    for side in (said, heard):
        logger.info("Reading %s as %s.", side.path, side.description)
        if not side.transcripts:
            raise WlmError(f"{side.path} has no utterances. Check that it is the right file.")
    if not heard.transcripts[0].hypotheses:
        raise WlmError(f"{hypotheses} has references only. Name its hypotheses' column hyp.")
    if not any(each.said.words or each.heard for each in (*said.transcripts, *heard.transcripts)):
        raise WlmError(f"{reference} and {hypotheses} hold no words. Check the paths.")

    if len(heard.segments) == len(said.transcripts) > 1:
        logger.info("Taking each segment of %s as an utterance.", hypotheses)
        heard, by_order = (
            heard._replace(transcripts=[Transcript((s,)) for s in heard.segments]),
            True,
        )
    said, heard = _without_surplus_blanks(said, heard), _without_surplus_blanks(heard, said)
    said_ids, heard_ids = _ids(said), _ids(heard)
    is_nbest = any(len(each.hypotheses) > 1 for each in heard.transcripts)
    if not (
        by_order or is_nbest or bool(said_ids) == bool(heard_ids) or len(said.transcripts) == 1
    ):
        heard_ids = heard_ids or _line_numbers(said, said_ids, heard)
        said_ids = said_ids or _line_numbers(heard, heard_ids, said)
    if said_ids and heard_ids and not by_order:
        _require_same_ids(said.path, said_ids, heard.path, heard_ids)
        order = heard_ids if in_heard_order else said_ids
        said, heard, said_ids = (
            _sorted(said, said_ids, order),
            _sorted(heard, heard_ids, order),
            order,
        )
    if len(said.transcripts) != len(heard.transcripts):
        raise WlmError(
            f"{said.path} has {len(said.transcripts)} utterances and {heard.path} has "
            f"{len(heard.transcripts)}. Give one line for each, blank where nothing was heard."
        )
    names = said_ids or heard_ids or map(str, range(1, len(said.transcripts) + 1))
    return [
        replace(other, reference=one.correct, labels=one.labels, id=name)
        for one, other, name in zip(said.transcripts, heard.transcripts, names, strict=True)
    ]


def _ids(side: TranscriptFile) -> list[str]:
    if all(each.id is None for each in side.transcripts):
        return []
    lines: dict[str, int] = {}
    for each in side.transcripts:
        if each.id in (None, ""):
            raise LineError(side.path, each.line, "an utterance has no id. Give each one.")
        if (id_ := bare_id(each.id)) in lines:
            raise LineError(
                side.path,
                each.line,
                f"the id {each.id!r} is also on line {lines[id_]}. Give each utterance its own; or "
                "if that is a word, name the format: plain.",
            )
        lines[id_] = each.line
    return list(lines)


def _plain_lines(side: TranscriptFile) -> list[str]:
    is_plain = side.description == detection.Format.PLAIN.value
    return [each.noisy for each in side.transcripts] if is_plain else []


def _shared_ids(*sides: TranscriptFile) -> set[str]:
    """Words that neither file alone shows to be ids, but that mark one line on each side."""
    for find in (detection.last_ids, detection.first_words):
        one, other = (find(_plain_lines(side)) for side in sides)
        if sorted(one) == sorted(other) and len({*one} - {""}) == len(one):
            are_few_numbers = len(one) < detection.MANY_LINES and all(map(str.isdecimal, one))
            if one != other or (all(map(detection.is_like_id, one)) and not are_few_numbers):
                return {*one}
    return set()


def _with_ids(side: TranscriptFile, known: Collection[str]) -> TranscriptFile:
    lines = _plain_lines(side)
    return (
        parse_transcripts(side.path, lines, detection.detect(side.path, lines, known))
        if lines
        else side
    )


def _without_surplus_blanks(side: TranscriptFile, other: TranscriptFile) -> TranscriptFile:
    """Blank lines at the end of the longer file are no utterances."""
    count = len(other.transcripts)
    if any(each.id is not None or each.said != Utterance(()) for each in side.transcripts[count:]):
        return side
    return side._replace(transcripts=side.transcripts[:count])


def _require_same_ids(said: Path, said_ids: list[str], heard: Path, heard_ids: list[str]) -> None:
    absent = {heard: sorted({*said_ids} - {*heard_ids}), said: sorted({*heard_ids} - {*said_ids})}
    if problems := [f"{path} lacks {_some(ids)}" for path, ids in absent.items() if ids]:
        remedy = "Give both the same ids, with no words where none were heard."
        raise WlmError(f"{'; '.join(problems)}. {remedy}")


def _sorted(side: TranscriptFile, ids: Sequence[str], order: Sequence[str]) -> TranscriptFile:
    by_id = dict(zip(ids, side.transcripts, strict=True))
    return side._replace(transcripts=[by_id[id_] for id_ in order])


def _line_numbers(keyed: TranscriptFile, ids: Sequence[str], other: TranscriptFile) -> list[str]:
    """Ids for the side that has none, if the other's are one name and a count: utt1, utt2, ..."""
    parts = [re.fullmatch(r"(.*?)(\d+)", id_) for id_ in ids]
    by_number = {int(part[2]): part[0] for part in parts if part}
    first = min(by_number, default=2)
    count = len(other.transcripts)
    is_count = len(by_number) == len(parts) and len({part and part[1] for part in parts}) == 1
    if not (is_count and first <= 1 and max(by_number) < first + count):
        raise WlmError(
            f"{keyed.path} has ids, such as {ids[0]!r}, and {other.path} has none. Give it "
            f"ids too (in a split, as a file named {IDS}), or add --by-order. If that is a word, "
            "name the format: plain."
        )
    logger.info("Pairing %s with the first line of %s, and so on.", by_number[first], other.path)
    return [by_number.get(first + line, f"number {first + line}") for line in range(count)]


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return ", ".join(ids[:_MOST_NAMED]) + more
