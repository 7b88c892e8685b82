"""A recogniser's JSON: Whisper's, and that of whisper.cpp and WhisperX."""

from typing import Any

TEXT_KEYS = (
    *("hypothesis", "hyp", "pred_text", "prediction", "text", "transcript", "transcription"),
    *("sentence", "utterance", "reference", "ref"),
)


def segments_of(result: Any) -> list[str]:
    for key in ("segments", "transcription", "chunks"):
        parts = result.get(key) if isinstance(result, dict) else None
        if isinstance(parts, list) and all(isinstance(part, dict) for part in parts):
            return [str(part.get("text", "")) for part in parts]
    return []


def text_of(result: Any) -> str | None:
    """None if `result` is not the transcript of one recording."""
    if not isinstance(result, dict):
        return result if isinstance(result, str) else None
    for key in TEXT_KEYS:
        if isinstance(result.get(key), str):
            return result[key]
    is_silence = [] in (result.get("segments"), result.get("transcription"))
    return " ".join(segments_of(result)) if segments_of(result) or is_silence else None
