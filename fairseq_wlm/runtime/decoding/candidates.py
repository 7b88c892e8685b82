"""The building of lattices: spans from the tags, the lists, the types and the patterns."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate

from ...text.cue_words import bare_words, cue_words
from ...text.iob import Span
from ...text.words import join_words
from ..deadline import check_time
from ..values import types
from ..values.catalogue import PATTERN
from ..values.meaning import Meaning
from ..values.resolver import Resolver
from . import context
from .domain import Domain
from .hypotheses import Hypothesis
from .lattice import Lattice, SlotCandidate
from .replies import Reply
from .tag_scores import TagScores, TagStates
from .typed_slots import TypedSlots

_MOST_ADDED_WORDS = 2  # At either end of a tagged span, to find a name that the tagger cut short.

_Proposals = dict[Span, float]  # The log-odds of each span's tags.


class SpanFinder:
    """The builder of lattices. A slot of which nothing is declared has only the tagger's spans."""

    def __init__(
        self, states: TagStates, resolvers: Mapping[str, Resolver], domain: Domain
    ) -> None:
        self._states, self._resolvers, self._domain = states, resolvers, domain
        self._typed = TypedSlots(resolvers)
        self._declared = {name: each for name, each in resolvers.items() if each.is_declared}
        self._tagged = self._declared.keys() & states.slots
        # The slots whose values can be found by their spelling alone.
        self._spelled = {
            name: each
            for name, each in self._declared.items()
            if each.has_list or name not in self._typed
        }

    def find(
        self, hypotheses: Sequence[Hypothesis], expected: Collection[str], now: datetime
    ) -> list[Lattice]:
        """The lattice of each hypothesis. `expected` are the slots that were just asked for."""
        tags = [TagScores(each, self._states) for each in hypotheses]
        replies = [
            Reply.of(each, self._domain, expected) if expected else None for each in hypotheses
        ]
        proposals = [
            self._proposals(*each, expected, now)
            for each in zip(hypotheses, tags, replies, strict=True)
        ]
        meanings = self._meanings(hypotheses, proposals, now)
        lattices = []
        for each, scores, reply, proposed in zip(hypotheses, tags, replies, proposals, strict=True):
            check_time()
            found = self._typed.candidates(each, scores, proposed, now)
            found += self._untyped(each, proposed, meanings, found, now)
            found = context.with_agreement(found, each, hypotheses)
            found += self._homophones(each, scores, proposed, now)
            if self._declared or expected:
                found = context.with_longer_values_first(found)
                found = context.in_reply(found, scores, reply, expected)
            if self._domain.grammar:
                found = list(map(self._with_domains, found))
            lattices.append(self._lattice(each, scores, found))
        return lattices

    def _proposals(
        self,
        each: Hypothesis,
        tags: TagScores,
        reply: Reply | None,
        expected: Collection[str],
        now: datetime,
    ) -> _Proposals:
        """The spans of the slots that are declared or expected."""
        is_bare = reply is not None and not reply.is_request and len(tags.best_spans) <= 1
        tagged = self._tagged.intersection(expected) if is_bare else self._tagged
        spelled = dict.fromkeys(self._spelled_spans(each, now))
        # A value that is tagged just as it is written needs no unlikely rivals.
        sure = [span for span in tags.best_spans if span in spelled]
        spans = [*tags.likely_spans(tagged, sure), *spelled]
        for name in expected:
            # Bare words do not show the tagger which slot they are.
            places = [*(reply.spans if reply else ()), *(e[1:] for e in tags.best_spans)]
            spans += [Span(name, *place) for place in places]
        proposed = {span: tags.of_span(span) for span in spans}
        for span in tags.best_spans:  # A few examples do not teach where a name ends.
            if span in proposed and span.name not in self._typed:
                proposed[context.whole_name(each, span)] = proposed[span]
        return proposed

    def _spelled_spans(self, each: Hypothesis, now: datetime) -> Iterator[Span]:
        """The spans that spell a listed value or fit a pattern, whatever their tags."""
        if not self._spelled:
            return
        letters, count = [key.letters for key in each.keys], len(each.words)
        places = defaultdict(list)  # By their letters.
        for start in (place for place in range(count) if letters[place]):
            runs = accumulate(letters[start : start + each.longest_span])
            for end, spelled in enumerate(runs, start + 1):
                if letters[end - 1]:
                    places[spelled].append((start, end))
        for name, resolver in self._spelled.items():
            check_time()
            for index in (*resolver.indexes, *resolver.misheard_indexes):
                for spelled in sorted(index.spellings & places.keys()):
                    yield from (Span(name, *place) for place in places[spelled])
            if resolver.settings.type == PATTERN:
                phrases = ((a, b, each.phrase(a, b)) for own in places.values() for a, b in own)
                yield from (
                    Span(name, a, b) for a, b, p in phrases if resolver.exact_meaning(p, now)
                )

    def _meanings(
        self, hypotheses: Sequence[Hypothesis], proposals: Sequence[_Proposals], now: datetime
    ) -> dict[tuple[str, Sequence[str]], list[Meaning]]:
        """By slot and words, so that what several hypotheses share is resolved once."""
        phrases = defaultdict(dict)  # type: ignore[var-annotated]
        for each, proposed in zip(hypotheses, proposals, strict=True):
            for name, start, end in proposed:
                if name not in self._typed:
                    phrases[name].setdefault(each.texts[start:end], each.phrase(start, end))
        return {
            (name, words): meant
            for name, own in phrases.items()
            for words, meant in zip(
                own, self._resolvers[name].meanings([*own.values()], now), strict=True
            )
        }

    def _untyped(
        self,
        each: Hypothesis,
        proposed: _Proposals,
        meanings: Mapping[tuple[str, Sequence[str]], list[Meaning]],
        typed: Sequence[SlotCandidate],
        now: datetime,
    ) -> list[SlotCandidate]:
        phrases = [c.mention.core for c in typed if c.mention and c.is_plain]
        found = []
        for span, odds in proposed.items():
            if span.name in self._typed:
                continue
            meant = meanings[span.name, each.texts[span.start : span.end]]
            if not meant:  # It does not fit the slot's pattern.
                meant = [Meaning(None, "none", {"not_of_type": 1}, doubt="unread")]
            for meaning in meant:
                if _swallows_cue(each, span, meaning, self._domain.language):
                    continue
                is_free = meaning.value is None or (self._domain.grammar and odds > 0)
                if is_free or not _cuts_number(each, span, meaning, now):
                    features = context.of_span(each, span, meaning, phrases)
                    found.append(SlotCandidate(span, meaning, {"tags": odds, **features}))
        return found

    def _homophones(
        self, each: Hypothesis, tags: TagScores, proposed: _Proposals, now: datetime
    ) -> Iterator[SlotCandidate]:
        """Listed values that sound like a tagged span with words beside it: `maria tell her`."""
        for name, start, end in tags.best_spans:
            resolver = self._declared.get(name)
            if resolver is None or not resolver.has_list or resolver.settings.type:
                continue
            if resolver.is_closed and resolver.is_listed(each.phrase(start, end)):
                continue
            for first in range(max(start - _MOST_ADDED_WORDS, 0), start + 1):
                for last in range(end, min(end + _MOST_ADDED_WORDS, len(each.words)) + 1):
                    span = Span(name, first, last)
                    is_new = span != (name, start, end) and each.keys[first].letters
                    if is_new and resolver.near.homophone(phrase := each.phrase(first, last)):
                        meaning = resolver.meanings([phrase], now)[0][0]
                        if _swallows_cue(each, span, meaning, self._domain.language):
                            continue
                        # The tagger cannot know where a name ends, and the list does.
                        odds = max(tags.of_span(Span(name, start, end)), proposed.get(span, 0))
                        features = context.of_span(each, span, meaning, phrases=())
                        yield SlotCandidate(span, meaning, {"tags": odds, **features})

    def _with_domains(self, each: SlotCandidate) -> SlotCandidate:
        known = self._resolvers[each.span.name].settings.domains
        return each._replace(domains=known.get(str(each.meaning.value), ())) if known else each

    def _lattice(
        self,
        each: Hypothesis,
        tags: TagScores,
        found: list[SlotCandidate],
    ) -> Lattice:
        """The lattice of those candidates, and of the tagger's spans for every other slot."""
        disputed = {word for c in found for word in range(c.span.start, c.span.end)}
        given = [c.span for c in found if c.meaning.is_given]
        settled: set[int] = set()
        for span in tags.best_spans:
            name, start, end = span
            if name in self._declared or any(context.holds(other, span) for other in given):
                continue
            words = range(start, end)
            is_settled = disputed.isdisjoint(words)
            settled.update(words if is_settled else ())
            text = join_words(each.texts[start:end])
            resolver = self._resolvers.get(name)
            meaning = resolver.as_heard(text) if resolver else Meaning(None, "none", {})
            odds = tags.as_likeliest(start, end)
            features = {"tags": odds, **context.of_unknown_words(each, span, meaning)}
            certainty = min(tags.best[start : end + 1])
            found.append(SlotCandidate(span, meaning, features, certainty=certainty))
        features = {
            **each.prior,
            "tags": sum(tags.outside),
            "tag_doubt": sum(map(math.log, tags.best)),
            "unknown_words": sum(each.is_oov) * each.surprise,
            "words": len(each.words),
        }
        undisputed = (share for word, share in enumerate(tags.best) if word not in disputed)
        return Lattice(
            hypothesis=each,
            features=features,
            candidates=found,
            settled=frozenset(settled),
            tags_probability=math.prod(undisputed),
            sharing=self._typed.sharing_words(found),
        )


def _swallows_cue(each: Hypothesis, span: Span, meaning: Meaning, language: str) -> bool:
    """Whether a match by sound would lose a cue word: `without milk` is not `whole milk`."""
    if meaning.match != "sound" or "spelled" in meaning.features:
        return False
    words = {*each.bare[span.start : span.end]}
    cues = cue_words(language).reversing & words
    return cues == words or not cues <= {*bare_words(str(meaning.value).split())}


def _cuts_number(each: Hypothesis, span: Span, meaning: Meaning, now: datetime) -> bool:
    """Whether a value with a number in it would leave a part of the spoken number behind."""
    language = each.spelling.language or "en"
    if "spelled" in meaning.features or not types.quantities(str(meaning.value), language):
        return False
    _, start, end = span
    if meaning.match == "sound" and not types.quantities(each.phrase(start, end).text, language):
        return bool(start and types.quantities(each.texts[start - 1], language))  # 32 | ounce
    reader = types.Reader(each.texts, now, language)
    return reader.splits_number(start) or reader.splits_number(end)  # twenty | five
