"""Learn from what a recogniser heard of the labelled examples. Each stays in its own split."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Indel

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.stored.heard import Heard
from fairseq_wlm.formats.transcripts import announced, read_transcripts
from fairseq_wlm.formats.transcripts.file import Use
from fairseq_wlm.recogniser.noise_profile import GENERIC, NoiseProfile
from fairseq_wlm.runtime.arguments import require_transcript
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.values.compounds import CompoundSplitter
from fairseq_wlm.runtime.values.resolver import resolvers_for
from fairseq_wlm.text.alignment import Alignment, align_words
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import WordSplitter

from .heard_examples import Examples, LabelCarrier
from .heard_values import HeardValues
from .misheard_slots import find_slots

logger = logging.getLogger(__name__)

# Of their letters. Under it, the recogniser has looped or invented, and no label can be carried.
LEAST_SIMILARITY = 0.5
_MOST_HYPOTHESES = 5  # Of each list, for what values are heard as.
_REMARKS = {
    "unlabelled": "%d are of no training example, and are not trained on.",
    "garbled": "%d are too unlike their references, and are not learned from.",
    "unsafe": "%d have lost a slot or gained words, and their best hypothesis is not trained on.",
    "frames": "%d put a value into a held-out example, and only that value is learned from.",
    "test": "%d are of the test split, and are not used.",
}


def read_heard(path: Path) -> Sequence[Transcript]:
    found = announced(read_transcripts(path, use=Use.BOTH_SIDES)).transcripts
    if not found:
        raise WlmError(f"{path} has no transcripts. Check that it is the right file.")
    if lacking := [e for e in found if not ((e.reference or "").strip() and e.hypotheses)]:
        problem = 'one side is missing. Give each a "reference", and its "hypotheses".'
        raise LineError(path, lacking[0].line, problem)
    for each in found:
        try:
            require_transcript(each)
        except WlmError as error:
            raise LineError(path, each.line, str(error)) from error
    return found


def learn_from_heard(
    path: Path,
    splits: Mapping[str, Sequence[Utterance]],
    written: Sequence[Utterance],
    normalization: Normalization,
    splitter: WordSplitter,
    domain: Domain,
) -> Heard:
    """Learn from a recogniser's output for the examples.

    `splits` are normalized, and `written` has their sentences as the user wrote them.
    """
    spelling = Normalization.of_values(domain.language)
    examples = Examples(splits, written, spelling)
    carry = LabelCarrier(splits["train"], domain)
    values = HeardValues(domain, spelling, splits["train"])
    part = CompoundSplitter(
        resolvers_for(domain.catalogues, spelling), domain.words, domain.language
    )
    heard, counts, alignments, added = Heard(), Counter[str](), [], set()

    def aligned(said: Utterance, text: str) -> Alignment[str] | None:
        words = normalization.apply([w.text for w in part(splitter.with_offsets(text))]).tokens
        alignment = align_words(said.words, words, domain.language)
        letters = map("".join, (alignment.original, alignment.tokens))
        return alignment if Indel.normalized_similarity(*letters) >= LEAST_SIMILARITY else None

    for each in read_heard(path):
        split, example = examples.find(each)
        counts[split or "unlabelled"] += 1
        if example and split == "valid":
            heard.valid.append(replace(each, labels=example, id=None))
        if split in ("valid", "test"):
            continue
        given = example or each.labels or Utterance(each.reference_utterance.words)
        said = normalization.of_utterance(given.as_read_by(splitter))
        best, *others = (aligned(said, text) for text in each.hypotheses[:_MOST_HYPOTHESES])
        if best is None:
            counts["garbled"] += 1
            continue
        found = [
            (e, find_slots(e, said.tags or (), spelling, carry.carrier_words))
            for e in filter(None, (best, *others))
        ]
        values.add(found)
        if split == "frames":  # Only its value is new: its other words are of another split.
            continue
        alignments.append(best)
        heard.pairs.append(Transcript((each.best_hypothesis,), each.reference))
        if example is None:
            continue
        carried = [carry(said, e, slots, is_best=e is best) for e, slots in found]
        counts["unsafe"] += carried[0] is None
        for labelled in filter(None, carried):
            if labelled not in examples and labelled.words not in added:
                added.add(labelled.words)
                heard.train.append(labelled)
    if any(each.original for each in alignments):
        # A few voices make fewer kinds of error than a model will meet, or should take as in scope.
        heard.profile = NoiseProfile.learn(alignments).at_least(GENERIC)
    heard.values = values.by_slot()
    _report(path, heard, counts)
    return heard


def _report(path: Path, heard: Heard, counts: Counter[str]) -> None:
    logger.log(
        logging.INFO if heard.train else logging.WARNING,
        "%s gives %d more training utterances, %d misheard values, and %d to validate on.",
        *(path, len(heard.train), sum(map(len, heard.values.values())), len(heard.valid)),
    )
    for kind, message in _REMARKS.items():
        if counts[kind]:
            logger.info(message, counts[kind])
