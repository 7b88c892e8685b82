"""Learn from what a recogniser heard of the labelled examples. Each stays in its own split."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Indel

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.transcripts import announced, read_transcripts
from fairseq_wlm.formats.transcripts.file import Use
from fairseq_wlm.recogniser.noise_profile import NoiseProfile
from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import Words

from .align import align_pairs

logger = logging.getLogger(__name__)

# Of their letters. Under it, the recogniser has looped or invented, and no label can be carried.
LEAST_SIMILARITY = 0.5


@dataclass
class Heard:
    train: list[Utterance] = field(default_factory=list)  # With their references' labels.
    held_out: list[dict[str, Any]] = field(default_factory=list)  # Of the validation split.
    profile: NoiseProfile | None = None


def read_heard(path: Path) -> Sequence[Transcript]:
    found = announced(read_transcripts(path, use=Use.BOTH_SIDES)).transcripts
    if not found:
        raise WlmError(f"{path} has no transcripts. Check that it is the right file.")
    if lacking := [
        each for each in found if not ((each.reference or "").strip() and each.hypotheses)
    ]:
        problem = 'one side is missing. Give each a "reference", and its "hypotheses".'
        raise LineError(path, lacking[0].line, problem)
    return found


def learn_from_heard(
    path: Path,
    splits: Mapping[str, Sequence[Utterance]],
    written: Sequence[Utterance],
    normalization: Normalization,
    language: str,
) -> Heard:
    """`splits` are normalized, and `written` has their sentences as the user wrote them."""
    spelling = Normalization.of_values(language)

    def key(each: Utterance) -> Words:
        return spelling.for_scoring(Utterance(each.words)).words

    examples = {key(each): (split, each) for split in splits for each in splits[split]}
    as_written = {key(each): each for each in written}
    heard, counts, known = Heard(), Counter[str](), {*examples}
    alignments: list[Alignment[str]] = []
    for each in read_heard(path):
        split, example = examples.get(key(each.said), (None, None))
        counts[split or "unlabelled"] += 1
        if example and split == "valid":
            heard.held_out.append(_record(each, as_written.get(key(example), example)))
        if split in ("valid", "test"):
            continue
        (pair,) = align_pairs([replace(each, labels=example)], normalization, language)
        sides = map("".join, (pair.alignment.original, pair.alignment.tokens))
        if Indel.normalized_similarity(*sides) < LEAST_SIMILARITY:
            counts["garbled"] += 1
            continue
        alignments.append(pair.alignment)
        if example and pair.heard.words and key(pair.heard) not in known:
            known.add(key(pair.heard))
            heard.train.append(pair.heard)
    if any(each.original for each in alignments):
        heard.profile = NoiseProfile.learn(alignments)
    _report(path, heard, counts)
    return heard


def _record(transcript: Transcript, example: Utterance) -> dict[str, Any]:
    slots: dict[str, list[str]] = {}
    for name, value, _ in Request.of_utterance(example).slots or ():
        slots.setdefault(name, []).append(value)
    return {
        "reference": transcript.reference,
        "hypotheses": transcript.hypotheses,
        **({} if transcript.scores is None else {"scores": transcript.scores}),
        **({} if example.intent is None else {"intent": example.intent}),
        "slots": slots,
    }


def _report(path: Path, heard: Heard, counts: Counter[str]) -> None:
    logger.log(
        logging.INFO if heard.train else logging.WARNING,
        "%s gives %d more training utterances, and %d to validate on.",
        *(path, len(heard.train), len(heard.held_out)),
    )
    for kind, message in {
        "unlabelled": "%d are of no labelled example, and count only towards the noise profile.",
        "garbled": "%d are too unlike their references, and are not learned from.",
        "test": "%d are of the test split, and are not used.",
    }.items():
        if counts[kind]:
            logger.info(message, counts[kind])
