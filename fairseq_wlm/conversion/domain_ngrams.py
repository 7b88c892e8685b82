"""The n-gram model that guides a recogniser: of the examples, as a speaker may say them."""

import random
from collections.abc import Iterator, Sequence

from fairseq_wlm.runtime.listening.lexicon import NUMBER, as_spoken, class_of, number_words
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.kneser_ney import estimate
from fairseq_wlm.text.ngram import NgramModel
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.warping.speaker.phrasing import has_speaker
from fairseq_wlm.warping.speaker.speaker import SimulatedSpeaker
from fairseq_wlm.warping.variations import shortened

ORDER = 4
_LEAST_SENTENCES = 12_000  # Enough for the speaker to say most of its phrases.
_SPOKEN_SHARE, _SHORT_SHARE = 0.3, 0.1


def domain_ngrams(examples: Sequence[Utterance], state: TaskState) -> NgramModel:
    sentences = (_with_classes(each, state) for each in _sentences(examples, state))
    return estimate(sentences, ORDER, is_repetitive=True)


def _sentences(examples: Sequence[Utterance], state: TaskState) -> Iterator[Utterance]:
    """Each example, and then variants, so that a `no` or a bare reply is still heard."""
    language, rng = state.domain.language, random.Random(0)
    speaker = SimulatedSpeaker(examples, language, state.as_read) if has_speaker(language) else None
    yield from examples
    for each in rng.choices(examples, k=max(_LEAST_SENTENCES - len(examples), len(examples) // 2)):
        draw = rng.random()
        if speaker and draw < _SPOKEN_SHARE and each.words and not means_out_of_scope(each.intent):
            yield speaker.say(each, rng)
        else:
            yield shortened(each, rng) if draw > 1 - _SHORT_SHARE else each


def _with_classes(sentence: Utterance, state: TaskState) -> list[str]:
    """Its words as spoken, with a class for each number, and for each value that has no type."""
    words, done, catalogues = [], 0, state.domain.catalogues
    for name, start, end in spans(sentence.tags or ()):
        if not catalogues[name].type:
            words += [*as_spoken(" ".join(sentence.words[done:start])).split(), class_of(name)]
            done = end
    words += as_spoken(" ".join(sentence.words[done:])).split()
    numbers = number_words(state.domain.language)
    return [NUMBER if each in numbers or each.isdecimal() else each for each in words]
