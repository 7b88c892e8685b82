"""A recogniser's JSON: Whisper's, that of whisper.cpp and WhisperX, and manifests like NeMo's."""

from collections.abc import Sequence
from typing import Any


def segments_of(result: Any) -> list[str]:
    for key in ("segments", "transcription", "chunks"):
        parts = result.get(key) if isinstance(result, dict) else None
        if isinstance(parts, list) and all(isinstance(part, dict) for part in parts):
            return [str(part.get("text", "")) for part in parts]
    return []


def text_of(result: Any, keys: Sequence[str]) -> str | None:
    """Under the first of `keys` that it has. None if it is not the transcript of one recording."""
    if not isinstance(result, dict):
        return result if isinstance(result, str) else None
    for key in keys:
        if isinstance(result.get(key, 0), str | None):
            return result[key] or ""
    is_silence = [] in (result.get("segments"), result.get("transcription"))
    return " ".join(segments_of(result)) if segments_of(result) or is_silence else None
