"""The building of lattices: spans that may be slots, scored by their tags and values."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

import numpy as np

from ...text.iob import OUTSIDE, Span
from ..deadline import check_time
from ..values import types
from ..values.catalogue import PATTERN
from ..values.resolver import UNMATCHED, Meaning, Resolver
from .hypotheses import Hypothesis
from .lattice import SlotCandidate, TagPenalties, TagScores
from .typed_slots import TypedSlots


class SpanFinder:
    """The builder of lattices. It proposes spans from the tags, gazetteers, types and patterns."""

    def __init__(self, tags: Sequence[str], resolvers: Mapping[str, Resolver]) -> None:
        self._resolvers = resolvers
        self.slots = sorted({tag[2:] for tag in tags if tag != OUTSIDE})
        self._places = {slot: place for place, slot in enumerate(self.slots)}
        # A matrix from the tags' probabilities to those of the states. Column 2n begins slot n,
        # column 2n + 1 continues it, and the last column is outside every slot.
        self._tags_to_states = np.zeros((len(tags), 2 * len(self.slots) + 1))
        for row, tag in enumerate(tags):
            if tag == OUTSIDE:
                self._tags_to_states[row, -1] = 1
                continue
            begins = 2 * self._places[tag[2:]]
            continues = begins + 1
            is_first = tag[0] == "B"
            self._tags_to_states[row, begins] = 1 if is_first else TagPenalties.joining
            self._tags_to_states[row, continues] = TagPenalties.joining if is_first else 1
        self.typed = TypedSlots(resolvers)
        # The slots whose values can be found by their spelling alone.
        self._spelled = [
            (name, each)
            for name, each in resolvers.items()
            if each.is_declared and (each.has_list or name not in self.typed)
        ]

    def find(
        self, hypotheses: Sequence[Hypothesis], now: datetime
    ) -> list[tuple[Sequence[float], list[SlotCandidate]]]:
        """Each hypothesis's lattice: every word's score as outside any slot, and the candidates."""
        tagged = [self._tag_scores(each, now) for each in hypotheses]
        # Grouped by slot and then by words, so that each distinct phrase is resolved once.
        by_slot = defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
        for place, (_, scores) in enumerate(tagged):
            for span, score in scores.items():
                if span.name not in self.typed:
                    words = hypotheses[place].texts[span.start : span.end]
                    by_slot[span.name][words].append((place, span, score))
        found = [
            self.typed.candidates(each, *scores, now)
            for each, scores in zip(hypotheses, tagged, strict=True)
        ]
        typed_phrases = [
            [c.mention.core for c in each if c.mention and c.is_plain] for each in found
        ]
        for name, uses in by_slot.items():
            firsts = (each[0] for each in uses.values())
            phrases = [hypotheses[place].phrase(*span[1:]) for place, span, _ in firsts]
            resolver = self._resolvers.get(name)
            meanings = resolver.meanings(phrases, now) if resolver else [[UNMATCHED]] * len(phrases)
            may_reject = resolver and (resolver.is_closed or resolver.settings.type)
            for meant, each in zip(meanings, uses.values(), strict=True):
                check_time()
                for place, span, score in each:
                    options = [
                        m
                        for m in meant
                        if _suits_context(hypotheses[place], span, m, resolver, now)
                    ]
                    if any(_cuts(span, phrase) for phrase in typed_phrases[place]):
                        options = [m for m in options if m.match != "sound"]  # June | 16 for
                    oov_length = sum(hypotheses[place].oov_code_lengths[span.start : span.end])
                    gain = (
                        TagPenalties.oov_bonus * oov_length
                        if resolver and resolver.is_closed
                        else 0
                    )
                    found[place] += [
                        SlotCandidate(span, m, score + gain + m.evidence) for m in options
                    ]
                    # Words that are left out must not take a typed value with them.
                    is_free = not any(_overlaps(span, phrase) for phrase in typed_phrases[place])
                    if may_reject and is_free and not (options and options[0].match != "sound"):
                        found[place].append(
                            SlotCandidate(span, None, score - TagPenalties.rejection)
                        )
        return [(tags.outside, each) for (tags, _), each in zip(tagged, found, strict=True)]

    def _tag_scores(self, each: Hypothesis, now: datetime) -> tuple[TagScores, dict[Span, float]]:
        """The tagger's scores for each word, and those of each likely or declared span."""
        shares = (
            each.tagged.tags @ self._tags_to_states if self.slots else np.ones((len(each.words), 1))
        )
        logs = np.log(shares / shares.max(axis=1, keepdims=True) + math.exp(-TagPenalties.word))
        logs[np.logical_not(each.tagged.is_read)] = 0
        likely = np.flatnonzero(shares[:, :-1].max(axis=0, initial=0) > TagPenalties.unlikely) // 2
        columns, scores = logs.T, {}
        for place in dict.fromkeys(likely.tolist()):
            name = self.slots[place]
            begins, continues = columns[2 * place : 2 * place + 2].tolist()
            resolver = self._resolvers.get(name)
            beam = (
                TagPenalties.beam if resolver and resolver.is_declared else TagPenalties.open_beam
            )
            for start, end, score in _likely_spans(begins, continues, each, beam):
                scores[Span(name, start, end)] = score
        tags = TagScores(states=logs, places=self._places, outside=columns[-1].tolist())
        scores |= {span: tags.of_proposal(span) for span in self._declared_spans(each, now)}
        return tags, scores

    def _declared_spans(self, each: Hypothesis, now: datetime) -> Iterator[Span]:
        """The spans that spell a listed value or fit a pattern, whatever their tags."""
        if not self._spelled:
            return
        letters, count = [key.letters for key in each.keys], len(each.words)
        all_spans = [
            (start, end, "".join(letters[start:end]))
            for start in range(count)
            for end in range(start + 1, min(start + each.longest_span, count) + 1)
            if letters[start] and letters[end - 1]
        ]
        spellings = {spelled for _, _, spelled in all_spans}
        for name, resolver in self._spelled:
            check_time()
            listed = resolver.indexes if resolver.has_list or resolver.is_closed else ()
            for index in (*listed, *resolver.misheard_indexes):
                if known := index.by_letters.keys() & spellings:
                    yield from (Span(name, a, b) for a, b, spelled in all_spans if spelled in known)
            if resolver.settings.type == PATTERN:
                phrases = ((a, b, each.phrase(a, b)) for a, b, _ in all_spans)
                yield from (
                    Span(name, a, b) for a, b, p in phrases if resolver.exact_meaning(p, now)
                )


def _cuts(span: Span, phrase: tuple[int, int]) -> bool:
    """Whether the span has some of a phrase's words, but not all."""
    start, end = phrase
    return _overlaps(span, phrase) and (start < span.start or span.end < end)


def _overlaps(span: Span, phrase: tuple[int, int]) -> bool:
    return span.start < phrase[1] and phrase[0] < span.end


def _suits_context(
    each: Hypothesis, span: Span, meaning: Meaning, resolver: Resolver | None, now: datetime
) -> bool:
    """Whether the adjacent words allow this meaning: it may not cut a name or number in two."""
    if meaning.value is None or resolver is None:
        return True
    name, start, end = span
    if not (resolver.is_closed or resolver.settings.type):  # Mary Ann Lee is not Ann Lee.
        tags = (*(each.tagged.labelled.tags or ()), OUTSIDE)
        joins = [(start, start - 1), (end, end)] if len(tags) > 1 else []
        return not any(at and tags[at] == f"I-{name}" and each.is_oov[by] for at, by in joins)
    language = each.spelling.language or "en"
    if not types.quantities(str(meaning.value), language):
        return True
    if meaning.match == "sound" and not types.quantities(each.phrase(start, end).text, language):
        return not (start and types.quantities(each.texts[start - 1], language))  # 32 | ounce
    reader = types.Reader(each.texts, now, language)
    return not (reader.splits_number(start) or reader.splits_number(end))  # twenty | five


def _likely_spans(
    begins: Sequence[float], continues: Sequence[float], each: Hypothesis, beam: float
) -> Iterator[tuple[int, int, float]]:
    """The (start, end, score) of each span of one slot that scores within `beam`.

    `begins` and `continues` are each word's log scores for the slot's B- and I- tags. At least one
    word of a span must score above `TagPenalties.unlikely`.
    """
    unlikely = math.log(TagPenalties.unlikely)
    is_read, longest = each.tagged.is_read, each.longest_span
    for start, score in enumerate(begins):
        end, best = start + 1, score
        while is_read[start] and score > -beam:
            is_last = end == len(begins) or continues[end] < -0.5
            if is_read[end - 1] and best > unlikely and (is_last or end - start <= longest):
                yield start, end, score
            if end == len(begins) or (end - start >= longest and score < -1):
                break
            score, best, end = score + continues[end], max(best, continues[end]), end + 1
