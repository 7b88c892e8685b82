"""NIST's STM and CTM: timed segments of what was said, and timed words that were heard."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.signatures import CTM, STM
from fairseq_wlm.formats.transcripts.file import Segment, TranscriptFile
from fairseq_wlm.text.transcript import Transcript

_IGNORED = "ignore_time_segment_in_scoring"
_FIELDS = {
    Format.STM: "file, channel, speaker, start, end and words",
    Format.CTM: "file, channel, start, duration and one word",
}


def read_timed(
    path: Path, lines: Sequence[str], form: Format
) -> tuple[list[Transcript], list[Segment]]:
    """Read STM or CTM. An utterance is an STM segment, or all a CTM's words for one channel."""
    segments = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith(";;"):
            if not (match := (STM if form is Format.STM else CTM).fullmatch(line)):
                raise LineError(path, number, f"not {form.value}. Give {_FIELDS[form]}.")
            file, channel, first, second, text = match.groups("")
            start, end = float(first), float(second) + float(first) * (form is Format.CTM)
            segments.append(Segment(text, start, end, f"{file} {channel}", number))
    recordings = _by_recording(segments)
    files = [recording.split()[0] for recording in recordings]
    names = files if len({*files}) == len(files) else [r.replace(" ", "-") for r in recordings]
    ids = dict(zip(recordings, names, strict=True))
    if form is Format.STM:
        found = [
            Transcript((s.text,), id=ids[s.recording], line=s.line, start=s.start)
            for s in segments
            if _is_scored(s)
        ]
    else:
        found = [
            Transcript((" ".join(word.text for word in words),), id=ids[name], line=words[0].line)
            for name, words in recordings.items()
        ]
    return found, segments


def words_by_segment(stm: TranscriptFile, ctm: TranscriptFile) -> list[Transcript]:
    """The words of each segment. As in sclite, each is in the first to end after its midpoint."""
    said = _by_recording(stm.segments, fold_case=True)
    heard = defaultdict(list)
    for name, words in _by_recording(ctm.segments, fold_case=True).items():
        if name not in said:
            problem = (
                f"{stm.path} has no file and channel {words[0].recording!r}. Add its segments."
            )
            raise LineError(ctm.path, words[0].line, problem)
        ends = list(accumulate((segment.end or 0 for segment in said[name]), max))
        for word in words:
            place = bisect_right(ends, ((word.start or 0) + (word.end or 0)) / 2)
            heard[said[name][min(place, len(ends) - 1)].line].append(word.text)
    return [Transcript((" ".join(heard[each.line]),)) for each in stm.segments if _is_scored(each)]


def _is_scored(segment: Segment) -> bool:
    return segment.text.lower() != _IGNORED


def _by_recording(segments: Iterable[Segment], fold_case: bool = False) -> dict[str, list[Segment]]:
    grouped = defaultdict(list)
    for each in segments:
        grouped[each.recording.lower() if fold_case else each.recording].append(each)
    return {name: sorted(each, key=lambda s: s.start or 0) for name, each in grouped.items()}
