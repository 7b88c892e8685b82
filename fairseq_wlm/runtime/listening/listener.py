"""A recogniser for one domain, which also says how far it had to stretch what it heard."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from ...text.cue_words import cue_words
from ...text.transcript import SearchRecord, Transcript
from ..decoding.domain import Domain
from ..values.catalogue import Catalogue
from .audio import Audio
from .language_model import DomainModel, Ngrams
from .lexicon import NUMBER, WordClass, class_of, number_class
from .search import Beam, Fusion, Search, run
from .voice_activity import SpeechDetector
from .whisper import Decoding, Whisper

logger = logging.getLogger(__name__)

BEAM = 5
_LEAST_KEPT = 0.6  # Of the letters that the unguided search heard.
_LEAST_LIKENESS = 45  # To those, in percent.
_CHAIN = re.compile(r"[^\W\d]+(?:-\w+){2,}")


class Guidance(NamedTuple):
    """How far the language model may guide the search. `benchmarks.listening` chose these."""

    weight: float = 0.8
    word_bonus: float = 1.5
    most_strain: float = 20  # Nats. What Whisper finds this much less likely is invented.


def transcribe(whisper: Whisper, audio: Audio) -> Transcript:
    """Whisper's own n-best list. A score is the mean log-probability of a hypothesis's tokens."""
    search = Search(whisper, BEAM)
    run(whisper, Decoding(whisper, whisper.encode(audio)), [search])
    beams = sorted(search.results, key=_mean_score, reverse=True)
    beams = [each for each in beams if each.is_finished] or beams
    if not beams[0].is_finished:
        logger.warning("Whisper repeated itself on a recording, and its text is cut off there.")
    return Transcript(
        hypotheses=tuple(_text(each, whisper) for each in beams),
        scores=[round(_mean_score(each), 4) for each in beams],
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
        return self._transcript(guided.results, witness, domain.language)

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
        if not (more.is_finished and _has_lost_cue(more, plain, language)):
            return plain
        return plain._replace(tokens=plain.tokens + more.tokens, words=plain.words + more.words)

    def _transcript(self, guided: Sequence[Beam], plain: Beam, language: str) -> Transcript:
        likeliest = max(each.acoustic for each in (*guided, plain))
        beams = [e for e in guided if likeliest - e.acoustic <= self.guidance.most_strain]
        if beams[:1] != guided[:1] or _is_replaced(plain, guided[0], language):
            beams = [plain]
        elif guided[0].spoken == plain.spoken:  # The others could only talk the decoder out of it.
            beams = beams[:1]
        return Transcript(
            hypotheses=tuple(_unchained(_text(each, self.whisper)) for each in beams),
            scores=[each.score for each in beams],
            search=SearchRecord(
                unguided=_text(plain, self.whisper),
                strains=[likeliest - each.acoustic for each in beams],
                is_cut_off=not beams[0].is_finished,
            ),
        )


def _is_replaced(plain: Beam, guided: Beam, language: str) -> bool:
    """Words that the examples lack are costly, so a `never mind` may be lost, or all of them."""
    if not plain.is_finished:
        return False
    if _has_lost_cue(plain, guided, language):
        return True
    heard, kept = "".join(plain.spoken), "".join(guided.spoken)
    return len(kept) < _LEAST_KEPT * len(heard) or fuzz.ratio(heard, kept) < _LEAST_LIKENESS


def _has_lost_cue(heard: Beam, kept: Beam, language: str) -> bool:
    return bool(cue_words(language).reversing.intersection(heard.spoken).difference(kept.spoken))


def _unchained(text: str) -> str:
    """A hyphen costs the language model no more than a space, so values may be strung together."""
    return _CHAIN.sub(lambda found: found[0].replace("-", " "), text)


def _mean_score(beam: Beam) -> float:
    return beam.acoustic / (len(beam.tokens) + 1)  # The end is a token too.


def _text(beam: Beam, whisper: Whisper) -> str:
    return b"".join(whisper.pieces[each] for each in beam.tokens).decode(errors="replace").strip()
