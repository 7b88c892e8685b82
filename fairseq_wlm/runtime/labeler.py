"""From what a recogniser heard to one request: its intent, and its slots with their values."""

import copy
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple, overload

from typing_extensions import Self

from ..errors import WlmError
from ..text.normalization import Normalization
from ..text.stances import Stance
from ..text.transcript import Transcript
from ..text.utterance import LabelSet, SentenceExample, Utterance
from ..text.words import scored_words
from .arguments import (
    RecogniserOutput,
    is_one_utterance,
    require_iterable,
    require_probability,
    require_slots,
    require_transcript,
)
from .backend import Backend
from .cores import forked_map
from .corrector import Corrector
from .decoding.candidates import SpanFinder
from .decoding.clauses import Clause, ClauseFinder
from .decoding.deciding import Judge
from .decoding.explaining import explain as explanation_of
from .decoding.hypotheses import (
    Hypothesis,
    corrected_words,
    distinct_hypotheses,
    with_split_compounds,
)
from .decoding.lattice import Lattice
from .decoding.meant import about_other_clauses, verdict_on
from .decoding.recognition import about_recognition
from .decoding.small_talk import is_courtesy
from .decoding.tag_scores import TagStates
from .heads import Heads
from .limits import LIMITS
from .listening.audio import AudioFile, read_audio
from .listening.listener import Listener
from .predictions import describe, describe_requests, first_request
from .schema.answer import Answer
from .stored.state import TaskState
from .tagger import Tagger
from .template_answers import in_template_terms
from .values.catalogue import Catalogue
from .values.compounds import CompoundSplitter
from .values.meaning import Phrase
from .values.recent import RecentValues
from .values.resolver import Resolver, resolvers_for
from .values.sounds import key_of
from .values.types import quantities

logger = logging.getLogger(__name__)

CHUNK_SIZE = 2048
WORKER_CHUNK_SIZE = 256  # Less, so that no worker is left with much to do at the end.
_LONGEST_UNSPACED_WORD = 5  # In characters. A longer run is likely to be several words.

Values = Mapping[str, Any] | os.PathLike[str]  # By slot, as in a values file; or the file.


class _CallValues(NamedTuple):
    """The values that came with a call, and every slot's resolver for that call."""

    catalogues: dict[str, Catalogue]
    resolvers: dict[str, Resolver]


class Labeler:
    """A model of intents and slots, with all that turns its scores into a request."""

    def __init__(self, backend: Backend, heads: Heads, state: TaskState) -> None:
        self.tagger = Tagger(backend, heads, state.vocabulary)
        self.vocabulary = state.vocabulary
        self.normalization = state.normalization
        self.splitter = state.splitter
        self.domain = state.domain
        self.origin = state.origin
        self.corrector: Corrector | None = None
        self.listener: Listener | None = None
        self._has_warned = False
        self._spelling = Normalization.of_values(self.domain.language)
        self.resolvers = {
            name: Resolver(each, self._spelling, listed_keys=state.listed_keys.get(name))
            for name, each in self.domain.catalogues.items()
        }
        self._recent: RecentValues[_CallValues] = RecentValues()

    @property
    def labels(self) -> LabelSet:
        return self.tagger.labels

    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        text: str | Transcript | Mapping[str, Any] | AudioFile,
        reject_below: float | None = None,
        values: Values | None = None,
        now: datetime | None = None,
        expect: str | Sequence[str] = (),
        explain: bool = False,
    ) -> Answer: ...
    @overload
    def predict(
        self,
        text: Iterable[RecogniserOutput | AudioFile],
        reject_below: float | None = None,
        values: Values | None = None,
        now: datetime | None = None,
        expect: str | Sequence[str] = (),
        explain: bool = False,
    ) -> list[Answer]: ...
    def predict(
        self,
        text: Any,
        reject_below: float | None = None,
        values: Values | None = None,
        now: datetime | None = None,
        expect: str | Sequence[str] = (),
        explain: bool = False,
    ) -> Answer | list[Answer]:
        """What `wlm predict` prints, for one utterance or for each of several.

        An utterance is a text, or `{"hypotheses": [...], "scores": [...]}`; among several, it may
        be just a list of hypotheses. A pair is its two sentences with a tab between.
        A model with a recogniser also takes an audio file, as a `Path` or as its bytes.
        `values` are added for this call alone, and dates and times count from `now`.
        `expect` names the slots that were just asked for, unless an utterance names its own.
        `reject_below` is the least `request_confidence` to act on, and the intent is None where its
        own confidence is under that. With `explain`, an answer says why its reading won.
        """
        if is_one_utterance(text) or self._is_audio(text):
            return self.predict([text], reject_below, values, now, expect, explain)[0]
        if reject_below is not None:
            require_probability("reject_below", reject_below)
        if reject_below and self.labels.is_sentence_task and not self.labels.intents:
            raise WlmError("this model has no intents to reject. Leave out --reject-below.")
        if not isinstance(now, datetime | None):
            raise WlmError(f"now is {now!r:.60}. Give a datetime.")
        heard = [
            self.hear(each, values) if self._is_audio(each) else require_transcript(each, number)
            for number, each in enumerate(require_iterable(text), 1)
        ]
        resolvers = self.resolvers if values is None else self._for_call(values).resolvers
        if expect or any(each.expect for each in heard):
            heard = [replace(e, expect=require_slots(e.expect or expect, resolvers)) for e in heard]
        if self.labels.is_sentence_task:
            if explain:
                raise WlmError("this model classifies sentences. Leave out --explain.")
            predictions = self._classify([each.best_hypothesis for each in heard])
        else:
            self._warn_of_uncut_text(heard)
            found = self.clauses(heard, resolvers, now or datetime.now())
            predictions = [
                self.describe(each, clauses, resolvers, reject_below, explain)
                for each, clauses in zip(heard, found, strict=True)
            ]
        for prediction in predictions:
            if self.domain.grammar:
                in_template_terms(prediction, self.domain.grammar)
            requests: list[Any] = [prediction, *prediction.get("requests", ())]
            for each in requests if self.labels.intents and reject_below else ():
                each["intent"] = None if each["confidence"] < reject_below else each["intent"]
            if self.labels.is_sentence_task and self.labels.intents:
                prediction["label"] = prediction["intent"]
        return predictions

    def hear(self, audio: AudioFile, values: Values | None = None) -> Transcript:
        """The n-best list for an audio file, which `predict` takes. `values` are favoured too."""
        if self.listener is None:
            raise WlmError(
                "this model has no recogniser. Export it with --recogniser, or give text."
            )
        catalogues = {} if values is None else self._for_call(values).catalogues
        return self.listener.hear(read_audio(audio), self.domain, catalogues)

    def stream(
        self,
        texts: Iterable[RecogniserOutput],
        chunk_size: int = CHUNK_SIZE,
        reject_below: float | None = None,
        workers: int = 1,
    ) -> Iterator[Answer]:
        """Predict in order, holding `chunk_size` utterances at a time.

        An export can share them among forked `workers`, where 0 is one for each core.
        """
        if workers != 1 and not self.can_fork:
            raise WlmError("workers need an export on one thread, and fork. Leave them out.")
        remaining = iter(require_iterable(texts))
        size = chunk_size if workers == 1 else min(chunk_size, WORKER_CHUNK_SIZE)
        chunks = iter(lambda: list(islice(remaining, size)), [])
        for answers in forked_map(lambda chunk: self.predict(chunk, reject_below), chunks, workers):
            yield from answers

    @property
    def can_fork(self) -> bool:
        """Whether a forked process can use it. One that has a pool of threads would hang."""
        parts: Any = self.tagger, self.corrector and self.corrector.propose
        backends = (each.backend for each in parts if hasattr(each, "backend"))
        return hasattr(os, "fork") and all(getattr(each, "threads", 0) == 1 for each in backends)

    def add_values(self, values: Values) -> None:
        """Add values for every later call, as in `{"amount": {"type": "money"}}`."""
        catalogues = self.parse_values(values)
        self.domain = self.domain.with_values(catalogues)
        known = self.resolvers
        self.resolvers = known | {
            name: known[name].grown(each) if name in known else Resolver(each, self._spelling)
            for name, each in catalogues.items()
        }
        self._recent = RecentValues()
        vars(self).pop("_finder", None)

    def with_values(self, values: Values) -> Self:
        """A copy that has these values too."""
        other = copy.copy(self)
        other.add_values(values)
        return other

    def use_corrector(self, corrector: Corrector | None) -> None:
        """Also decode each hypothesis as `corrector` mends it. Offsets stay the original's."""
        if self.labels.is_sentence_task or not isinstance(corrector, Corrector | None):
            raise WlmError("a corrector goes before a model of intents and slots. Check both.")
        self.corrector = copy.copy(corrector)
        if self.corrector:
            self.corrector.language = self.domain.language

    def parse_values(self, values: Values) -> dict[str, Catalogue]:
        from .schema.values import parse_values  # Slow to import.

        if self.labels.is_sentence_task:
            raise WlmError("this model classifies sentences, and has no slots. Give no values.")
        return parse_values(values, {*self.labels.slots, *self.resolvers}, self.labels.intents)

    def clauses(
        self, heard: Sequence[Transcript], resolvers: Mapping[str, Resolver], now: datetime
    ) -> Iterator[list[Clause]]:
        """Decode each n-best list: tag its hypotheses, propose spans, and choose its requests."""

        def read(expected: Sequence[str], hypotheses: Sequence[Hypothesis]) -> list[Lattice]:
            self._tag([hypotheses], resolvers)
            return self._finder_for(resolvers).find(hypotheses, expected, now)

        for each, lattices in zip(heard, self.lattices(heard, resolvers, now), strict=True):
            finder = ClauseFinder(
                read=partial(read, each.expect),
                intents=self.labels.intents,
                domain=self.domain,
                expected=each.expect,
            )
            yield finder.clauses(lattices)

    def lattices(
        self, heard: Sequence[Transcript], resolvers: Mapping[str, Resolver], now: datetime
    ) -> Iterator[list[Lattice]]:
        """For each n-best list, the lattice of each hypothesis. They depend on no weight."""
        lists = [distinct_hypotheses(each, self.splitter, self._spelling) for each in heard]
        if self.corrector:
            self._add_corrected(lists, self.corrector)
        compounds = CompoundSplitter(resolvers, self.domain.words, self.domain.language)
        lists = [with_split_compounds(listed, compounds) for listed in lists]
        self._tag(lists, resolvers)
        finder = self._finder_for(resolvers)
        for each, listed in zip(heard, lists, strict=True):
            yield finder.find(listed, each.expect, now)

    def describe(
        self,
        heard: Transcript,
        clauses: Sequence[Clause],
        resolvers: Mapping[str, Resolver] | None = None,
        act_from: float | None = None,
        explain: bool = False,
    ) -> Answer:
        """The answer for the clauses of an n-best list, with the decision on them."""
        judge = Judge(
            intents=self.labels.intents,
            domain=self.domain,
            resolvers=resolvers or self.resolvers,
            act_from=LIMITS.act_from if act_from is None else act_from,
        )
        verdicts = [verdict_on(each, judge, heard.expect) for each in clauses]
        questions = about_other_clauses(verdicts, clauses, judge)
        if any(each.decision != "reject" for each in verdicts):
            questions += about_recognition(heard, clauses, self.domain)
        answer = describe_requests(
            clauses, verdicts, questions, self.labels, self.domain, self.splitter
        )
        choice = clauses[first_request(verdicts)].choice
        if heard.search:
            answer["transcript"] = answer["text"]
        elif len(heard.hypotheses) > 1:
            answer["hypothesis"] = choice.hypothesis.rank
        if explain:
            answer["explanation"] = explanation_of(choice, self.domain)
        return answer

    def resolve(self, slot: str, text: str, now: datetime | None = None) -> Any:
        """The value that `text` stands for in that slot, by its list or by its type; or None."""
        resolver = self.resolvers.get(slot)
        if resolver is None or not resolver.is_declared:
            return None
        phrase = Phrase(tuple(text.split()), key_of(text, self._spelling))
        meaning = resolver.exact_meaning(phrase, now or datetime.now())
        return meaning and meaning.value

    def _for_call(self, values: Values) -> _CallValues:
        def indexed() -> _CallValues:
            catalogues = self.parse_values(values)
            resolvers = resolvers_for(catalogues, self._spelling, self.resolvers)
            return _CallValues(catalogues, resolvers)

        catalogues, kept = self._recent.get(values, indexed)
        # What each caller said would take far more memory than their lists do.
        return _CallValues(catalogues, kept | {name: kept[name].afresh() for name in catalogues})

    def _is_audio(self, given: object) -> bool:
        """To a model with no recogniser, bytes are more likely to be text that was not decoded."""
        return isinstance(given, os.PathLike) or (isinstance(given, bytes) and bool(self.listener))

    @cached_property
    def _states(self) -> TagStates:
        return TagStates(self.labels.tags)

    @cached_property
    def _finder(self) -> SpanFinder:
        return SpanFinder(self._states, self.resolvers, self.domain)

    def _finder_for(self, resolvers: Mapping[str, Resolver]) -> SpanFinder:
        is_own = resolvers is self.resolvers
        return self._finder if is_own else SpanFinder(self._states, resolvers, self.domain)

    def _tag(
        self, lists: Sequence[Sequence[Hypothesis]], resolvers: Mapping[str, Resolver]
    ) -> None:
        """Tag the hypotheses of each list.

        A model that was trained with no normalization reads a lone text as written, as any program
        that runs its graph does. Where hypotheses or values are weighed, it reads them with the
        case, punctuation and numbers that training had.
        """
        domain, language = self.domain, self.domain.language
        has_values = any(each.is_declared for each in resolvers.values())
        styled = self.normalization if domain.style is Normalization.NONE else domain.style
        by_style: dict[Normalization, list[Hypothesis]] = defaultdict(list)
        for listed in lists:
            by_style[styled if has_values or listed[1:] else self.normalization] += listed
        for style, hypotheses in by_style.items():
            results = self.tagger.tag([Utterance(each.texts) for each in hypotheses], style)
            for each, result in zip(hypotheses, results, strict=True):
                each.tagged, each.tagged_under = result, style
                each.surprise = domain.predictability
                # No set of examples has every number, or every way of asking politely.
                each.is_oov = [
                    domain.lacks(tokens)
                    and stance is not Stance.ASIDE
                    and not (is_courtesy(word, language) or quantities(word, language))
                    for word, tokens, stance in zip(
                        each.texts, result.tokens, each.stances, strict=True
                    )
                ]

    def _warn_of_uncut_text(self, heard: Sequence[Transcript]) -> None:
        """Warn once if the model splits only at spaces, and some text is written without them."""
        if self.splitter.by_character or not self.labels.tags or self._has_warned:
            return
        words = (
            word for each in heard for word in each.best_hypothesis.split() if not word.isascii()
        )
        if any(len(scored_words(word)) > _LONGEST_UNSPACED_WORD for word in words):
            self._has_warned = True
            logger.warning(
                "this model finds slots only between spaces, and some text has none. To label such "
                "text, prepare its data again and train a new model."
            )

    def _add_corrected(self, lists: Sequence[list[Hypothesis]], corrector: Corrector) -> None:
        corrections = iter(corrector.correct([each.text for listed in lists for each in listed]))
        for listed in lists:
            for each, correction in zip([*listed], corrections, strict=False):
                if correction["edits"]:
                    words = corrected_words(each.text, correction["edits"], self.splitter)
                    listed.append(
                        Hypothesis(each.rank, each.text, words, each.prior, self._spelling)
                    )
                    each.prior = {**each.prior, "uncorrected": 1}

    def _classify(self, texts: Sequence[str]) -> list[Answer]:
        results = self.tagger.tag(list(map(self._split, texts)), self.normalization)
        return [
            describe(text, labelled, float(intents.max()) if len(intents) else None)
            for text, (labelled, intents, *_) in zip(texts, results, strict=True)
        ]

    def _split(self, text: str) -> Utterance:
        if not self.labels.reads_pairs:
            return Utterance(self.splitter(text))
        first, *rest = text.split("\t")
        if len(rest) != 1 and text.strip():
            raise WlmError(f"{text[:80]!r} is not a pair. Put one tab between its two sentences.")
        return SentenceExample(self.splitter(first), second=self.splitter("".join(rest)))
