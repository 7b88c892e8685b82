"""Match each reference with its hypotheses, when they are in two files."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats import ids as id_rules
from fairseq_wlm.formats.columns import AS_DETECTED, MissingColumnError, ReadAs
from fairseq_wlm.formats.detection import Format, detect
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts import (
    OF_SCLITE,
    TranscriptFormat,
    parse_transcripts,
    read_transcripts,
)
from fairseq_wlm.formats.transcripts.alternations import Key, best_path, first_path
from fairseq_wlm.formats.transcripts.file import TranscriptFile, Use
from fairseq_wlm.formats.transcripts.folders import IDS, bare_id
from fairseq_wlm.formats.transcripts.recordings import cut_alike
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import split_words

logger = logging.getLogger(__name__)

_MOST_NAMED = 10
_MOST_FOLDERS = 10  # That may be needed to tell apart audio files with one name.


def read_pairs(
    reference: Path | Source,
    hypotheses: Path | Source,
    reference_format: TranscriptFormat | None = None,
    hypotheses_format: TranscriptFormat | None = None,
    by_order: bool = False,
    in_heard_order: bool = False,
    read_as: ReadAs = AS_DETECTED,
    key: Key = str,
) -> list[Transcript]:
    """A transcript for each reference, with its hypotheses, matched by id, time or position.

    They come in the references' order, unless `in_heard_order`. A reference's alternations are
    resolved against its hypothesis, with words compared by their `key`, in any case.
    """
    reference = Source.of(reference)
    hypotheses = reference.related(hypotheses)
    of_heard, of_said = (ReadAs(read_as.plain, read_as.columns[n : n + 1]) for n in (0, 1))
    try:
        heard = read_transcripts(hypotheses, hypotheses_format, of_heard, Use.ONE_SIDE)
    except MissingColumnError:
        if of_said.columns:
            raise
        of_heard, of_said = of_said, of_heard  # The one name given may be the reference's.
        heard = read_transcripts(hypotheses, hypotheses_format, of_heard, Use.ONE_SIDE)
    said = read_transcripts(reference, reference_format, of_said, Use.ONE_SIDE)
    if not read_as.plain and (known := _known_ids(said, heard)):
        said = said if reference_format else _with_ids(said, known)
        heard = heard if hypotheses_format else _with_ids(heard, known)
    for side in (said, heard):
        if side is said or (side.path, side.description) != (said.path, said.description):
            side.announce()
        if not side.transcripts:
            raise WlmError(f"{side.path} has no utterances. Check that it is the right file.")
    if not heard.transcripts[0].hypotheses:
        raise WlmError(f"{hypotheses} has references only. Name its hypotheses with --columns.")
    if not any(
        each.reference_utterance.words or split_words(each.best_hypothesis)
        for each in (*said.transcripts, *heard.transcripts)
    ):
        raise WlmError(f"{reference} and {hypotheses} hold no words. Check the paths.")

    if cut := cut_alike(said, heard):
        (said, heard), by_order = cut, True
    said, heard = _without_surplus_blanks(said, heard), _without_surplus_blanks(heard, said)
    matched = _in_order(said, heard) if by_order else _by_id(said, heard, in_heard_order)
    pairs = []
    for name, one, other in matched:
        if heard.form in OF_SCLITE and ("{" in other.best_hypothesis or said.form not in OF_SCLITE):
            other = first_path(heard.path, other)
        pair = replace(
            other, reference=one.reference_text, labels=one.labels, id=name, line=one.line
        )
        pairs.append(best_path(said.path, pair, key) if said.form in OF_SCLITE else pair)
    return pairs


_Matched = list[tuple[str, Transcript, Transcript]]  # The pair's name, and its two sides.


def _in_order(said: TranscriptFile, heard: TranscriptFile) -> _Matched:
    if len(said.transcripts) != len(heard.transcripts):
        raise WlmError(
            f"{said.path} has {len(said.transcripts)} utterances and {heard.path} has "
            f"{len(heard.transcripts)}. Give one line for each, blank where nothing was heard."
        )
    sides = enumerate(zip(said.transcripts, heard.transcripts, strict=True), 1)
    return [(bare_id(one.id or other.id or number), one, other) for number, (one, other) in sides]


def _by_id(said: TranscriptFile, heard: TranscriptFile, in_heard_order: bool) -> _Matched:
    keyed = [
        side for side in (said, heard) if any(each.id is not None for each in side.transcripts)
    ]
    is_nbest = any(len(each.hypotheses) > 1 for each in heard.transcripts)
    if not keyed or (len(keyed) == 1 and (is_nbest or len(said.transcripts) == 1)):
        return _in_order(said, heard)
    said_ids, heard_ids = _distinct_ids(said, heard)
    heard_ids = heard_ids or _line_numbers(said, said_ids, heard)
    said_ids = said_ids or _line_numbers(heard, heard_ids, said)
    absent = {heard.path: {*said_ids} - {*heard_ids}, said.path: {*heard_ids} - {*said_ids}}
    if heard.form is Format.CTM:  # It has no line for an utterance in which nothing was heard.
        del absent[heard.path]
    if problems := [f"{path} lacks {_some(sorted(ids))}" for path, ids in absent.items() if ids]:
        remedy = "Give both the same ids, with no words where none were heard."
        raise WlmError(f"{'; '.join(problems)}. {remedy} If those are words, add --plain.")
    one = dict(zip(said_ids, said.transcripts, strict=True))
    other = dict(zip(heard_ids, heard.transcripts, strict=True))
    order = heard_ids if in_heard_order else said_ids
    return [(id_, one[id_], other.get(id_, Transcript(("",)))) for id_ in order]


def _distinct_ids(*sides: TranscriptFile) -> list[list[str]]:
    """Each side's ids, with as many folders, and then starting times, as tell them apart."""
    keyed = [s.transcripts if any(e.id is not None for e in s.transcripts) else () for s in sides]
    for side, transcripts in zip(sides, keyed, strict=True):
        if unnamed := [each.line for each in transcripts if each.id in (None, "")]:
            raise LineError(side.path, unnamed[0], "an utterance has no id. Give each one.")
    for is_timed, folders in product((False, True), range(_MOST_FOLDERS)):
        found = [
            [bare_id(e.id, folders) + f"@{e.start or 0:.2f}" * is_timed for e in transcripts]
            for transcripts in keyed
        ]
        if all(len({*ids}) == len(ids) for ids in found):
            return found
    side, ids = next(
        each for each in zip(sides, found, strict=True) if len({*each[1]}) < len(each[1])
    )
    repeated, _ = Counter(ids).most_common(1)[0]
    first, again, *_ = (e for id_, e in zip(ids, side.transcripts, strict=True) if id_ == repeated)
    raise LineError(
        side.path,
        again.line,
        f"the id {again.id!r} is also on line {first.line}. Give each utterance its own, or add "
        "--by-order. If that is a word, add --plain.",
    )


def _known_ids(*sides: TranscriptFile) -> set[str]:
    """The ids of either side. Files that are to be paired need less evidence than one alone."""
    given = [each.id for side in sides for each in side.transcripts if each.id is not None]
    if given:
        return {*map(str, given), *map(bare_id, given)}
    for find in (id_rules.last_ids, id_rules.first_words):
        one, other = (find(_plain_lines(side)) for side in sides)
        if sorted(one) == sorted(other) and len({*one}) == len(one):
            are_numbers = all(map(str.isdecimal, one)) and len(one) < id_rules.MANY_LINES
            if id_rules.share_a_stem(one) and (not are_numbers or id_rules.count_up(one)):
                return {*one}
        for words in (one, other):
            # Not UA12 against UA13, where a recogniser misheard the number.
            is_alone = not any(map(id_rules.is_like_id, other if words is one else one))
            if is_alone and id_rules.share_a_stem(words) and not words[0].isdecimal():
                return {*words}
    return set()


def _plain_lines(side: TranscriptFile) -> list[str]:
    return [each.best_hypothesis for each in side.transcripts] if side.form is Format.PLAIN else []


def _with_ids(side: TranscriptFile, known: Collection[str]) -> TranscriptFile:
    if not (lines := _plain_lines(side)):
        return side
    form = detect(side.path, lines, known)
    return parse_transcripts(Source(side.path, lines), form, use=Use.ONE_SIDE, is_guess=False)


def _without_surplus_blanks(side: TranscriptFile, other: TranscriptFile) -> TranscriptFile:
    """One side, without the blank lines that it has beyond the end of the other."""
    count = len(other.transcripts)
    if any(
        each.id is not None or each.reference_utterance != Utterance(())
        for each in side.transcripts[count:]
    ):
        return side
    return side._replace(transcripts=side.transcripts[:count])


def _line_numbers(keyed: TranscriptFile, ids: Sequence[str], other: TranscriptFile) -> list[str]:
    """Ids for the side that has none, if the other's are one name and a count: utt1, utt2, ..."""
    parts = [re.fullmatch(r"(.*?)(\d{1,18})", id_) for id_ in ids]
    by_number = {int(part[2]): part[0] for part in parts if part}
    first = min(by_number, default=2)
    count = len(other.transcripts)
    is_count = len(by_number) == len(parts) and len({part and part[1] for part in parts}) == 1
    if not (is_count and first <= 1 and max(by_number) < first + count):
        raise WlmError(
            f"{keyed.path} has ids, such as {ids[0]!r}, and {other.path} has none. Give it "
            f"ids too (in a split, as a file named {IDS}), or add --by-order. If that is a word, "
            "add --plain."
        )
    logger.info("Pairing %s with the first line of %s, and so on.", by_number[first], other.path)
    return [by_number.get(first + line, f"number {first + line}") for line in range(count)]


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return ", ".join(ids[:_MOST_NAMED]) + more
