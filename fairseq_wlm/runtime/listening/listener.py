"""A recogniser for one domain, which also says how far it had to stretch what it heard."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from ...text.transcript import SearchRecord, Transcript
from ..decoding.domain import Domain
from ..values.catalogue import Catalogue
from .audio import Audio
from .language_model import DomainModel, Ngrams
from .lexicon import NUMBER, WordClass, class_of, number_class
from .search import Beam, Fusion, Search, run
from .voice_activity import MARGIN, SpeechDetector, with_silence
from .whisper import Decoding, Whisper
from .witness import credible, has_lost_cue, spaced

logger = logging.getLogger(__name__)

BEAM = 5


class Guidance(NamedTuple):
    """How far the language model may guide the search. `benchmarks.listening` chose these."""

    weight: float = 0.8
    word_bonus: float = 1.5
    most_strain: float = 20  # Nats. What Whisper finds this much less likely is invented.


def transcribe(whisper: Whisper, audio: Audio) -> Transcript:
    """Whisper's own n-best list. A score is a hypothesis's log-probability.

    By the mean for a token, a sentence that is said twice would often come first.
    """
    search, padded = Search(whisper, BEAM), with_silence(audio, before=MARGIN, after=MARGIN)
    run(whisper, Decoding(whisper, whisper.encode(padded)), [search])
    beams = [each for each in search.results if each.is_finished] or search.results
    beams = [beams[0], *(e for e in beams[1:] if not any(_repeats(e, other) for other in beams))]
    if not beams[0].is_finished:
        logger.warning("Whisper repeated itself on a recording, and its text is cut off there.")
    return Transcript(
        hypotheses=tuple(_text(each, whisper) for each in beams),
        scores=[round(each.acoustic, 4) for each in beams],
    )


class Listener:
    def __init__(self, detector: SpeechDetector, whisper: Whisper, ngrams: Ngrams) -> None:
        self.detector, self.whisper, self.ngrams = detector, whisper, ngrams
        self.guidance = Guidance()
        self._classes: dict[str, tuple[Catalogue, WordClass]] = {}

    def hear(self, audio: Audio, domain: Domain, values: Mapping[str, Catalogue]) -> Transcript:
        """The n-best list of a recording. `values` are favoured too, in this call alone."""
        if (speech := self.detector.speech_in(audio)) is None:
            return Transcript(("",), search=SearchRecord("", strains=[0], is_cut_off=False))
        whisper, guidance = self.whisper, self.guidance
        model = DomainModel(self.ngrams, self.classes(domain, values))
        plain = Search(whisper, width=1)
        guided = Search(whisper, BEAM, Fusion(model, guidance.weight, guidance.word_bonus, plain))
        run(whisper, Decoding(whisper, whisper.encode(speech.whole)), [guided, plain])
        witness = plain.results[0]
        if speech.afterthought is not None:
            witness = self._with_afterthought(witness, speech.afterthought, domain.language)
        beams = credible(guided.results, witness, guidance.most_strain, domain.language)
        likeliest = max(each.acoustic for each in (*guided.results, witness))
        unguided = _text(witness, whisper)
        catalogues = [*domain.catalogues.values(), *values.values()]
        is_known = partial(self._is_known, catalogues=catalogues)
        return Transcript(
            hypotheses=tuple(spaced(_text(each, whisper), unguided, is_known) for each in beams),
            scores=[each.score for each in beams],
            search=SearchRecord(
                unguided=unguided,
                strains=[likeliest - each.acoustic for each in beams],
                is_cut_off=not beams[0].is_finished,
            ),
        )

    def classes(self, domain: Domain, values: Mapping[str, Catalogue]) -> dict[str, WordClass]:
        language, classes = domain.language, {NUMBER: number_class(domain.language)}
        for name, catalogue in domain.catalogues.items():
            if name not in self._classes or self._classes[name][0] is not catalogue:
                own = WordClass(lists=(), is_open=True).with_catalogue(catalogue, language)
                self._classes[name] = catalogue, own
            own = self._classes[name][1]
            classes[class_of(name)] = (
                own.with_catalogue(values[name], language) if name in values else own
            )
        return classes

    def _with_afterthought(self, plain: Beam, audio: Audio, language: str) -> Beam:
        """Whisper often ends with a whole sentence, though `cancel that` comes after a pause."""
        search = Search(self.whisper, width=1)
        run(self.whisper, Decoding(self.whisper, self.whisper.encode(audio)), [search])
        more = search.results[0]
        if not (more.is_finished and has_lost_cue(more, plain, language)):
            return plain
        return plain._replace(tokens=plain.tokens + more.tokens, words=plain.words + more.words)

    def _is_known(self, word: str, catalogues: Iterable[Catalogue]) -> bool:
        wordings = (wording for each in catalogues for wording in (*each.listed, *each.seen))
        return word in self.ngrams.ids or any(word in each.casefold() for each in wordings)


def _repeats(beam: Beam, other: Beam) -> bool:
    """Whether it is another hypothesis, which then starts again."""
    again = (*other.spoken, *other.spoken[:1])
    return bool(again) and beam.spoken[: len(again)] == again


def _text(beam: Beam, whisper: Whisper) -> str:
    return b"".join(whisper.pieces[each] for each in beam.tokens).decode(errors="replace").strip()
