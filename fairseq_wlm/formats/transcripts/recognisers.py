"""The JSON that recognisers write: Whisper's, Vosk's, Amazon's, Google's, Azure's and Deepgram's.

Each is a recording in consecutive portions, and each portion has its alternatives, best first.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fairseq_wlm.formats.columns import Column
from fairseq_wlm.formats.records import Record
from fairseq_wlm.formats.transcripts.file import Segment
from fairseq_wlm.formats.transcripts.subtitles import with_whole_words

Portions = list[list[Any]]


class Recording(NamedTuple):
    record: Record  # With "hypotheses" or "text", as any other record has.
    segments: Sequence[Segment] = ()


def is_interim(record: Record) -> bool:
    """Whether it is a streaming recogniser's message that a final result will replace."""
    fields = record.fields
    is_notice = fields.get("type") in ("Metadata", "SpeechStarted", "UtteranceEnd")
    is_partial = isinstance(fields.get("partial"), str) and "text" not in fields
    return is_partial or is_notice or (fields.get("is_final") is False and "channel" in fields)


def recording_of(record: Record) -> Recording:
    for read in _SERVICES:
        if (portions := read(record.fields)) is not None:
            return _joined(record, portions)
    for name in ("segments", "transcription", "chunks"):
        parts = record.fields.get(name)
        if isinstance(parts, list) and all(isinstance(part, dict) for part in parts):
            segments = [Segment(str(part.get("text", ""))) for part in parts]
            if name == "transcription" and any(each.text.startswith(" ") for each in segments):
                segments = with_whole_words(segments)
            if not isinstance(record.get(Column.TEXT), str):
                record.fields["text"] = " ".join(each.text.strip() for each in segments)
            return Recording(record, segments)
    return Recording(record)


def _amazon(fields: Any) -> Portions | None:
    if not (transcripts := _at(fields, "results", "transcripts")):
        return None
    segments = _listed(_at(fields, "results", "segments"))  # Only if alternatives were asked for.
    plain = [[each] for each in _listed(_at(fields, "results", "audio_segments") or transcripts)]
    return _alternatives(segments) or plain


def _deepgram(fields: Any) -> Portions | None:
    if isinstance(_at(fields, "channel", "alternatives"), list):
        return _alternatives([fields["channel"]])
    if (channels := _at(fields, "results", "channels")) is None:
        return None
    utterances = _listed(_at(fields, "results", "utterances"))
    lists = _alternatives(_listed(channels))
    return [[each] for each in utterances] if utterances and len(lists[0]) == 1 else lists


def _google(fields: Any) -> Portions | None:
    """The portions of Google's or Watson's results, which an operation or a batch may wrap."""
    fields = _at(fields, "response") or fields
    results = _at(fields, "results")
    if isinstance(results, dict) and len(results) == 1:
        (file,) = results.values()
        results = _at(_at(file, "inlineresult") or file, "transcript", "results")
    if results is None:  # Silence.
        return [] if _at(fields, "totalbilledtime") is not None else None
    if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
        return None
    if results and not any(_alternatives(results)):
        return None
    return _alternatives([each for each in results if _at(each, "isfinal") is not False])


def _azure(fields: Any) -> Portions | None:
    if (status := _at(fields, "recognitionstatus")) is not None:
        if status in ("Success", 0):
            return [_listed(_at(fields, "nbest")) or [fields]]
        return [] if status in ("NoMatch", "InitialSilenceTimeout", "BabbleTimeout") else None
    if phrases := _listed(_at(fields, "recognizedphrases")):
        return [_listed(_at(each, "nbest")) for each in phrases]
    combined = _at(fields, "combinedrecognizedphrases"), _at(fields, "combinedphrases")
    if combined == (None, None):
        return None
    return [[each] for each in _listed(_at(fields, "phrases") or combined[0] or combined[1])]


_SERVICES: Sequence[Callable[[Any], Portions | None]] = (_amazon, _deepgram, _azure, _google)


def _joined(record: Record, portions: Portions) -> Recording:
    """A recording of portions. Its n-th hypothesis joins their n-th alternatives, or their last."""
    texts = [list(map(_text, each)) for each in portions if any(map(_text, each))]
    ranks = range(max(map(len, texts), default=1))
    hypotheses = [" ".join(each[min(rank, len(each) - 1)] for each in texts) for rank in ranks]
    scores = [_at(each, "confidence") for each in portions[0]] if len(portions) == 1 else [None]
    # A service's own id names the request, and so matches no reference.
    kept = {"reference", "intent", "slots", "expect"} | (
        {"id"} if "recognitionstatus" not in record.fields else set()
    )
    fields = {name: value for name, value in record.fields.items() if name in kept}
    fields |= {"hypotheses": hypotheses, "scores": None if None in scores else scores or None}
    return Recording(record._replace(fields=fields), [Segment(each[0]) for each in texts])


def _text(alternative: Any) -> str:
    names = ("transcript", "display", "displaytext", "text", "lexical")
    return next((str(text).strip() for name in names if (text := _at(alternative, name))), "")


def _alternatives(results: Sequence[Any]) -> Portions:
    return [_listed(_at(each, "alternatives")) for each in results]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _at(value: Any, *names: str) -> Any:
    """A nested field, in camel case or snake case, as the services' clients write either."""
    for name in names:
        fields = value.items() if isinstance(value, dict) else ()
        wanted = name.replace("_", "")
        value = next((each for key, each in fields if key.lower().replace("_", "") == wanted), None)
    return value
