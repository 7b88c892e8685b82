"""SRT and WebVTT subtitles, and the timed lines that Whisper prints."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.signatures import CUE_TIMES, PRINTED_CUE
from fairseq_wlm.formats.transcripts.file import Segment

# Known tags only, as `<unk>` is a word. Ruby text is a gloss on the words before it.
_MARKUP = re.compile(
    r"<rt>[^<]*</rt>|</?(?:[biucv]|font|lang|ruby)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_NO_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")


def read_cues(path: Path, lines: Sequence[str]) -> list[Segment]:
    printed = [(number, PRINTED_CUE.fullmatch(line)) for number, line in enumerate(lines, 1)]
    if any(match for _, match in printed):
        cues = [_cue(m[3].removeprefix(" "), m, number) for number, m in printed if m]
    else:
        cues = list(_blocks(path, lines))
    # Only whisper.cpp writes most cues with a leading space.
    is_spaced = 2 * sum(cue.text.startswith(" ") for cue in cues) >= max(len(cues), 2)
    cues = with_whole_words(cues) if is_spaced else cues
    return [cue._replace(text=" ".join(cue.text.split())) for cue in cues]


def with_whole_words(segments: Sequence[Segment]) -> list[Segment]:
    """Join whisper.cpp's segments, where one with no leading space continues the last word."""
    joined: list[Segment] = []
    for each in segments:
        if joined and each.text[:1].strip():
            joined[-1] = joined[-1]._replace(text=joined[-1].text + each.text, end=each.end)
        else:
            joined.append(each)
    return joined


def _blocks(path: Path, lines: Sequence[str]) -> Iterator[Segment]:
    is_vtt = next(filter(str.strip, lines), "").lstrip().startswith("WEBVTT")
    for is_filled, group in groupby(enumerate(lines, 1), lambda line: bool(line[1].strip())):
        block = list(group)
        timed = [(n, m) for n, (_, line) in enumerate(block) if (m := CUE_TIMES.fullmatch(line))]
        if not is_filled or (is_vtt and not timed and _NO_CUE.match(block[0][1])):
            continue
        if not timed or (timed[0][0] > 1 and not _NO_CUE.match(block[0][1])):
            problem = "text outside a cue. Put a line of times above it, as in 00:01.0 --> 00:02.5."
            raise LineError(path, block[0][0], problem)
        ends = [place - block[place - 1][1].strip().isdecimal() for place, _ in timed[1:]]
        for (place, times), end in zip(timed, [*ends, len(block)], strict=True):
            text = _MARKUP.sub("", " ".join(line for _, line in block[place + 1 : end]))
            yield _cue(html.unescape(text) if is_vtt else text, times, block[place][0])


def _cue(text: str, times: re.Match[str], line: int) -> Segment:
    return Segment(text, _seconds(times[1]), _seconds(times[2]), line=line)


def _seconds(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**place for place, part in enumerate(parts)), 3)
