"""The sentences to speak: the examples, and one more for each listed value that they lack."""

import logging
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import WHOLE, Part
from fairseq_wlm.preprocess.catalogues import ValuesFile, with_declared
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.text.iob import Span, spans
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import comparable

logger = logging.getLogger(__name__)

Item = TypeVar("Item")

LONGEST_SENTENCE = 300  # Characters: about the 30 seconds that Whisper hears, when said slowly.


def write_script(
    parts: Sequence[Part], values: Path | None, language: str, limit: int, seed: int
) -> list[Utterance]:
    """The sentences to speak: at most `limit` examples, and as many more for listed values.

    None is from the test split.
    """
    if parts[0].is_sentence_task:
        raise WlmError(
            f"{parts[0].path} is a sentence task. Give utterances with intents or slots."
        )
    rng = random.Random(seed)
    training = [part for part in parts if part.split in ("train", WHOLE)]
    given = {e.folded: e for part in parts if part.split != "test" for e in part.utterances}
    worded = [each for each in given.values() if each.words]
    if len(worded) < len(given):
        logger.warning("examples with no words are not spoken.")
    examples = [each for each in worded if len(each.text) <= LONGEST_SENTENCE]
    if long := len(worded) - len(examples):
        logger.warning("%d sentences of over %d characters are not spoken.", long, LONGEST_SENTENCE)
    if not examples:
        raise WlmError(f"{parts[0].path} has nothing to speak. Give training examples.")
    examples = _sample(examples, limit, "sentences", rng)

    own = [each for part in training for each in part.utterances]
    domain = with_declared(
        Domain.learn(own, language=language), training, ValuesFile.read(values, own), ()
    )
    unsaid = _sample(list(_unsaid(domain, examples)), limit, "listed values", rng)
    carriers = defaultdict(list)
    for each in own:
        for span in spans(each.tags or ()) if len(each.text) <= LONGEST_SENTENCE // 2 else ():
            carriers[span.name].append((each, span))
    if lacking := sorted({slot for slot, _ in unsaid} - carriers.keys()):
        logger.warning("no short example has %s, so its values are not spoken.", ", ".join(lacking))
    more = [_with_value(*rng.choice(carriers[s]), text) for s, text in unsaid if s not in lacking]
    logger.info("Speaking %d sentences, and %d more for listed values.", len(examples), len(more))
    return examples + more


def _sample(items: list[Item], limit: int, name: str, rng: random.Random) -> list[Item]:
    if len(items) <= limit:
        return items
    logger.warning(
        "only %d of the %d %s are spoken. Raise --limit for more.", limit, len(items), name
    )
    return [items[place] for place in sorted(rng.sample(range(len(items)), limit))]


def _unsaid(domain: Domain, examples: Sequence[Utterance]) -> Iterator[tuple[str, str]]:
    """The (slot, wording) of each listed value that no example has, once for all its slots."""
    said = {
        comparable(" ".join(each.words[start:end]))
        for each in examples
        for _, start, end in spans(each.tags or ())
    }
    for slot, catalogue in domain.catalogues.items():
        for wording in catalogue.listed:
            if comparable(wording) not in said:
                said.add(comparable(wording))
                yield slot, wording


def _with_value(example: Utterance, span: Span, wording: str) -> Utterance:
    """A carrier sentence: `example` with `wording` in place of the words of `span`."""
    words, (_, start, end) = wording.split(), span
    origins = [*range(start), *[start] * len(words), *range(end, len(example.words))]
    changed = example.reworded([*example.words[:start], *words, *example.words[end:]], origins)
    before, value = (
        r"\s*".join(map(re.escape, each))
        for each in (example.words[:start], example.words[start:end])
    )
    if not (place := re.match(rf"\s*{before}\s*({value})", example.text)):
        return changed
    text = example.text[: place.start(1)] + wording + example.text[place.end(1) :]
    return replace(changed, written=text)  # Or `Zed's` would be spoken as two words.
