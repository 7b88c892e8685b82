"""A transcript as a JSON record, which every command that takes recogniser output reads."""

from typing import Any

from fairseq_wlm.text.request import Request
from fairseq_wlm.text.transcript import Transcript


def as_record(transcript: Transcript) -> dict[str, Any]:
    """A transcript as JSON, with `slots` for scoring, and `words` and `tags` for labels."""
    record = {
        "id": transcript.id,
        "reference": transcript.reference,
        "hypotheses": transcript.hypotheses,
        "scores": transcript.scores,
        "expect": transcript.expect or None,
        "synthetic": transcript.is_synthetic or None,
    }
    if said := transcript.labels:
        slots: dict[str, list[str]] = {}
        for name, value, _ in Request.of_utterance(said).slots or ():
            slots.setdefault(name, []).append(value)
        record["intent"] = said.intent
        record |= {"slots": slots, "words": said.words, "tags": said.tags} if said.tags else {}
    return {key: value for key, value in record.items() if value is not None}
