"""What a prepared folder keeps of a recogniser's output for its examples."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from fairseq_wlm.formats.stored.noise_profile import write_profile
from fairseq_wlm.formats.transcript_record import as_record
from fairseq_wlm.recogniser.noise_profile import NoiseProfile
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance

HEARD_SPLIT = "heard"
VALID, PAIRS, VALUES, PROFILE = (
    "heard.jsonl",
    "heard-pairs.jsonl",
    "heard-values.json",
    "noise.json",
)
FILES = VALID, PAIRS, VALUES, PROFILE


@dataclass
class Heard:
    train: list[Utterance] = field(default_factory=list)  # They join the training split.
    valid: list[Transcript] = field(default_factory=list)
    pairs: list[Transcript] = field(default_factory=list)  # For a corrector to learn from.
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # By slot: heard, then said.
    profile: NoiseProfile | None = None

    def write(self, folder: Path) -> None:
        """Write a file for each part that is not empty."""
        texts = {
            name: "".join(json.dumps(as_record(e), ensure_ascii=False) + "\n" for e in transcripts)
            for name, transcripts in ((VALID, self.valid), (PAIRS, self.pairs))
        }
        if self.values:
            as_values_file = {slot: {"heard": forms} for slot, forms in self.values.items()}
            texts[VALUES] = json.dumps(as_values_file, ensure_ascii=False, indent=1) + "\n"
        for name in filter(texts.get, texts):
            (folder / name).write_text(texts[name], encoding="utf-8")
        if self.profile:
            write_profile(folder / PROFILE, self.profile)
