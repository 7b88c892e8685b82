"""From what a recogniser heard to one request: its intent, and its slots with their values."""

import copy
import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any, overload

import numpy as np

from ..errors import WlmError
from ..text.iob import spans
from ..text.normalization import Normalization
from ..text.transcript import Transcript
from ..text.utterance import LabelSet, SentenceExample, Utterance
from ..text.words import scored_words
from .arguments import (
    RecogniserOutput,
    is_one_utterance,
    require_iterable,
    require_probability,
    require_transcript,
)
from .backend import Backend
from .corrector import Corrector
from .decoding import calibration
from .decoding.candidates import SpanFinder
from .decoding.choosing import Choice, choose
from .decoding.hypotheses import (
    Hypothesis,
    Priors,
    corrected_words,
    prior_weights,
    with_split_compounds,
)
from .decoding.lattice import SlotCandidate
from .decoding.rejection import is_out_of_scope
from .heads import Heads
from .predictions import describe, describe_request
from .schema.answer import Answer
from .stored.state import TaskState
from .tagger import Tagger
from .values.catalogue import Catalogue
from .values.compounds import CompoundSplitter
from .values.resolver import UNMATCHED, Phrase, Resolver, resolvers_for
from .values.sounds import key_of
from .values.types import quantities

logger = logging.getLogger(__name__)

CHUNK_SIZE = 2048
_LONGEST_UNSPACED_WORD = 5  # In characters. A longer run is likely to be several words.

Values = Mapping[str, Any] | os.PathLike[str]  # By slot, as in a values file; or the file.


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
        self._has_warned = False
        self._spelling = Normalization.of_values(self.domain.language)
        self.resolvers = resolvers_for(self.domain.catalogues, self._spelling)

    @property
    def labels(self) -> LabelSet:
        return self.tagger.labels

    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        text: str | Transcript | Mapping[str, Any],
        reject_below: float = 0,
        values: Values | None = None,
        now: datetime | None = None,
    ) -> Answer: ...
    @overload
    def predict(
        self,
        text: Iterable[RecogniserOutput],
        reject_below: float = 0,
        values: Values | None = None,
        now: datetime | None = None,
    ) -> list[Answer]: ...
    def predict(
        self,
        text: Any,
        reject_below: float = 0,
        values: Values | None = None,
        now: datetime | None = None,
    ) -> Answer | list[Answer]:
        """What `wlm predict` prints, for one utterance or for each of several.

        An utterance is a text, or `{"hypotheses": [...], "scores": [...]}`; among several, it may
        be just a list of hypotheses. A pair is its two sentences with a tab between.
        `values` are added for this call alone, and dates and times count from `now`.
        The intent is None where its confidence is under `reject_below`.
        """
        if is_one_utterance(text):
            return self.predict([text], reject_below, values, now)[0]
        require_probability("reject_below", reject_below)
        if reject_below and not self.labels.intents:
            raise WlmError("this model has no intents to reject. Leave out --reject-below.")
        if not isinstance(now, datetime | None):
            raise WlmError(f"now is {now!r:.60}. Give a datetime.")
        heard = [require_transcript(each, n) for n, each in enumerate(require_iterable(text), 1)]
        resolvers = self.resolvers
        if values is not None:
            resolvers = resolvers_for(self.parse_values(values), self._spelling, resolvers)
        if self.labels.is_sentence_task:
            predictions = self._classify([each.best_hypothesis for each in heard])
        else:
            self._warn_of_uncut_text(heard)
            predictions = self.describe(heard, self.choose(heard, resolvers, now), resolvers)
        for prediction in predictions:
            if (prediction["confidence"] or 0) < reject_below:
                prediction["intent"] = None
            if self.labels.is_sentence_task and self.labels.intents:
                prediction["label"] = prediction["intent"]
        return predictions

    def stream(
        self,
        texts: Iterable[RecogniserOutput],
        chunk_size: int = CHUNK_SIZE,
        reject_below: float = 0,
    ) -> Iterator[Answer]:
        """Predict in order, holding `chunk_size` utterances at a time."""
        remaining = iter(require_iterable(texts))
        while chunk := list(islice(remaining, chunk_size)):
            yield from self.predict(chunk, reject_below)

    def add_values(self, values: Values) -> None:
        """Add values for every later call, as in `{"amount": {"type": "money"}}`."""
        catalogues = self.parse_values(values)
        self.domain = self.domain.with_values(catalogues)
        joined = {name: self.domain.catalogues[name] for name in catalogues}
        self.resolvers = self.resolvers | resolvers_for(joined, self._spelling)
        vars(self).pop("_finder", None)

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
        return parse_values(values, {*self.labels.slots, *self.resolvers})

    def choose(
        self,
        heard: Sequence[Transcript],
        resolvers: Mapping[str, Resolver] | None = None,
        now: datetime | None = None,
    ) -> list[Choice]:
        """Decode each n-best list: tag its hypotheses, propose spans, and choose a request."""
        resolvers, now = resolvers or self.resolvers, now or datetime.now()
        finder = (
            self._finder if resolvers is self.resolvers else SpanFinder(self.labels.tags, resolvers)
        )
        lists = self._hypotheses(heard)
        are_plain = self._are_plain(heard, resolvers)
        if not all(are_plain):
            compounds = CompoundSplitter(resolvers, self.domain.words, self.domain.language)
            lists = [with_split_compounds(listed, compounds) for listed in lists]
        style = self.normalization if self.domain.style is Normalization.NONE else self.domain.style
        # Where a slot has a type, a number does not count as out of vocabulary.
        has_types = not all(are_plain) and any(r.settings.type for r in resolvers.values())
        language = self.domain.language
        for is_plain, normalization in ((True, self.normalization), (False, style)):
            pairs = zip(lists, are_plain, strict=True)
            group = [each for listed, kind in pairs if kind == is_plain for each in listed]
            if not group:
                continue
            results = self.tagger.tag([Utterance(each.texts) for each in group], normalization)
            for each, result in zip(group, results, strict=True):
                each.tagged, each.tagged_under = result, normalization
                each.is_oov = [
                    self.domain.lacks(tokens) and not (has_types and quantities(word, language))
                    for word, tokens in zip(each.texts, result.tokens, strict=True)
                ]
        return [
            self._as_tagged(listed[0], resolvers, now)
            if is_plain
            else self._search(listed, finder, now)
            for listed, is_plain in zip(lists, are_plain, strict=True)
        ]

    def describe(
        self,
        heard: Sequence[Transcript],
        choices: Sequence[Choice],
        resolvers: Mapping[str, Resolver] | None = None,
    ) -> list[Answer]:
        """The answer for each of `choices`, with its confidence and whether it is in scope."""
        predictions = []
        are_plain = self._are_plain(heard, resolvers or self.resolvers)
        for each, choice, is_plain in zip(heard, choices, are_plain, strict=True):
            own = self.normalization if is_plain else None
            confidence = calibration.confidence(choice, self.domain)
            answer = describe_request(choice, confidence, self.labels, own, self.splitter)
            is_out = is_out_of_scope(choice, answer["intent"], self.domain)
            answer["out_of_scope"] = is_out
            if is_out or choice.doubts:
                answer["request_confidence"] = 0.0
            if len(each.hypotheses) > 1:
                answer["hypothesis"] = choice.hypothesis.rank
            predictions.append(answer)
        return predictions

    def resolve(self, slot: str, text: str, now: datetime | None = None) -> Any:
        """The value that `text` stands for in that slot, as a synonym or by type; or None."""
        phrase = Phrase(text.split(), key_of(text, self._spelling))
        resolver = self.resolvers.get(slot)
        meaning = resolver and resolver.exact_meaning(phrase, now or datetime.now())
        return meaning.value if meaning and meaning.match != "exact" else None

    @cached_property
    def _finder(self) -> SpanFinder:
        return SpanFinder(self.labels.tags, self.resolvers)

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

    def _are_plain(
        self, heard: Sequence[Transcript], resolvers: Mapping[str, Resolver]
    ) -> list[bool]:
        """Whether the tags alone decide each list: it has one text, and no slot is declared."""
        is_declared = any(map(attrgetter("is_declared"), resolvers.values()))
        return [len(each.hypotheses) == 1 and not (is_declared or self.corrector) for each in heard]

    def _hypotheses(self, heard: Sequence[Transcript]) -> list[list[Hypothesis]]:
        """The distinct hypotheses of each list, with the weights of any copies added up."""
        lists = []
        for each in heard:
            by_text: dict[str, Hypothesis] = {}
            weights = prior_weights(len(each.hypotheses), each.scores)
            for rank, (text, weight) in enumerate(zip(each.hypotheses, weights, strict=True)):
                if earlier := by_text.get(text):
                    earlier.weight = float(np.logaddexp(earlier.weight, weight))
                else:
                    words = self.splitter.with_offsets(text)
                    by_text[text] = Hypothesis(rank, text, words, weight, self._spelling)
            lists.append(list(by_text.values()))
        if self.corrector:
            self._add_corrected(lists, self.corrector)
        return lists

    def _add_corrected(self, lists: Sequence[list[Hypothesis]], corrector: Corrector) -> None:
        corrections = iter(corrector.correct([each.text for listed in lists for each in listed]))
        for listed in lists:
            for each, correction in zip([*listed], corrections, strict=False):
                if correction["edits"]:
                    words = corrected_words(each.text, correction["edits"], self.splitter)
                    listed.append(
                        Hypothesis(each.rank, each.text, words, each.weight, self._spelling)
                    )
                    each.weight -= Priors.uncorrected

    def _search(self, listed: Sequence[Hypothesis], finder: SpanFinder, now: datetime) -> Choice:
        """The likeliest request in the lattices of an n-best list."""
        choice = choose(listed, finder.find(listed, now), self.labels.intents, self.domain)
        chosen = [candidate for candidate, _ in choice.slots]
        return choice.with_slots(finder.typed.sharing_words(choice.hypothesis, chosen, now))

    def _as_tagged(
        self, each: Hypothesis, resolvers: Mapping[str, Resolver], now: datetime
    ) -> Choice:
        """The request whose slots are just the spans of the likeliest tags."""
        labelled, intents, tags, *_ = each.tagged
        best_tags = tags.max(axis=1).tolist() if self.labels.tags else []
        slots = []
        for span in spans(labelled.tags or ()):
            resolver, phrase = resolvers.get(span.name), each.phrase(span.start, span.end)
            meaning = resolver.meanings([phrase], now)[0][0] if resolver else UNMATCHED
            slots.append(
                (SlotCandidate(span, meaning, 0), min(best_tags[span.start : span.end + 1]))
            )
        return Choice(each, intents, slots, math.prod(best_tags))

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
