"""Cut two transcripts of one long recording into the same stretches of speech."""

import logging
from collections.abc import Sequence

from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.transcripts.file import TranscriptFile
from fairseq_wlm.formats.transcripts.timed import words_by_segment
from fairseq_wlm.text.transcript import Transcript

logger = logging.getLogger(__name__)

Sides = tuple[TranscriptFile, TranscriptFile]


def cut_alike(said: TranscriptFile, heard: TranscriptFile) -> Sides | None:
    """The two sides, cut to be paired in order; or None, if they hold separate utterances."""
    if (said.form, heard.form) == (Format.STM, Format.CTM):
        return said, heard._replace(transcripts=words_by_segment(said, heard))
    sides = said, heard
    recordings = [side for side in sides if _is_one_recording(side)]
    are_keyed = all(len(side.transcripts) > 1 and side.transcripts[0].id for side in sides)
    if not recordings or are_keyed or len(said.transcripts) == len(heard.transcripts) == 1:
        return None

    one, other = map(_parts, sides)
    if len(one) != len(other):  # A recogniser may end with a segment of silence.
        one, other = (
            [each for each in parts if each.reference_text.strip()] for parts in (one, other)
        )
    times = {tuple((each.start, each.end) for each in side.segments) for side in recordings}
    if len(one) == len(other) and len(times) == 1:
        logger.info("Taking each segment as an utterance.")
    elif all(map(_may_be_joined, sides)):
        logger.info("The two sides are cut differently, so each is aligned as one text.")
        one = _joined(said.transcripts, [each.reference_text for each in said.transcripts])
        other = _joined(heard.transcripts, [each.best_hypothesis for each in heard.transcripts])
    else:
        return None
    return said._replace(transcripts=one), heard._replace(transcripts=other)


def _is_one_recording(side: TranscriptFile) -> bool:
    return len(side.segments) > 1 and len({each.recording for each in side.segments}) == 1


def _parts(side: TranscriptFile) -> Sequence[Transcript]:
    if len(side.transcripts) == 1 and side.segments and side.form is Format.JSON:
        return [Transcript((each.text,)) for each in side.segments]
    return side.transcripts


def _may_be_joined(side: TranscriptFile) -> bool:
    return _is_one_recording(side) or side.form is Format.PLAIN or len(side.transcripts) == 1


def _joined(transcripts: Sequence[Transcript], texts: Sequence[str]) -> Sequence[Transcript]:
    return transcripts if len(transcripts) == 1 else [Transcript((" ".join(texts),), line=1)]
