"""The lattice of a hypothesis: the spans that may be slots, scored by their tags and values."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ...text.iob import OUTSIDE, Span
from ..deadline import check_time
from ..values import types
from ..values.catalogue import PATTERN
from ..values.resolver import UNMATCHED, Meaning, Resolver
from .hypotheses import Hypothesis


class TagPenalties:
    """Limits on how far a slot's values may overrule the tagger, in nats.

    They were chosen on development data.
    """

    word = 6.0  # The most that one word's tag can count against a path.
    span = 6.0  # The most that all its tags can count against a declared value, spelled in full.
    beam = 7.0  # A span is tried if its tags are no worse than this.
    open_beam = 4.0  # The same, for a slot of which the user has declared nothing.
    rejection = 5.0  # For leaving out a span that cannot be its slot.
    # A bonus for each code symbol of an out-of-vocabulary word that a closed slot covers. It is
    # under `MatchWeights.differing`, so that a value gains nothing by taking in a word beside it.
    oov_bonus = 0.15
    unlikely = 0.01  # A span is tried if a word of it has its tag with this probability.
    joining = 0.1  # The share of a B- tag's probability that counts as I-, and the reverse.


class SlotCandidate(NamedTuple):
    """An arc of the lattice: a span of words, as one value of one slot."""

    span: Span
    meaning: Meaning | None  # None where the words cannot be that slot, and are left out.
    score: float  # A log-probability, up to a constant.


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
        self._declared = [(name, each) for name, each in resolvers.items() if each.is_declared]

    def find(
        self, hypotheses: Sequence[Hypothesis], now: datetime
    ) -> list[tuple[list[float], list[SlotCandidate]]]:
        """Each hypothesis's lattice: every word's score as outside any slot, and the candidates."""
        tagged = [self._tag_scores(each, now) for each in hypotheses]
        # Grouped by slot and then by words, so that each distinct phrase is resolved once.
        by_slot = defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
        for place, (_, scores) in enumerate(tagged):
            for span, score in scores.items():
                words = hypotheses[place].texts[span.start : span.end]
                by_slot[span.name][words].append((place, span, score))
        found: list[list[SlotCandidate]] = [[] for _ in hypotheses]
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
                    oov_length = sum(hypotheses[place].oov_code_lengths[span.start : span.end])
                    gain = (
                        TagPenalties.oov_bonus * oov_length
                        if resolver and resolver.is_closed
                        else 0
                    )
                    found[place] += [
                        SlotCandidate(span, m, score + gain + m.evidence) for m in options
                    ]
                    if may_reject and not (options and options[0].match != "sound"):
                        found[place].append(
                            SlotCandidate(span, None, score - TagPenalties.rejection)
                        )
        return [(outside, each) for (outside, _), each in zip(tagged, found, strict=True)]

    def _tag_scores(self, each: Hypothesis, now: datetime) -> tuple[list[float], dict[Span, float]]:
        """The tagger's log scores for each word as outside any slot, and for each likely span.

        They are relative to each word's best tag.
        """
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
        outside = columns[-1].tolist()
        for span in self._declared_spans(each, now):
            if span.name in self._places:
                first = 2 * self._places[span.name]
                own = logs[span.start, first] + logs[span.start + 1 : span.end, first + 1].sum()
                scores[span] = max(
                    float(own), sum(outside[span.start : span.end]) - TagPenalties.span
                )
            else:  # The tagger has no tag for this slot, so only other slots' tags count.
                scores[span] = max(sum(outside[span.start : span.end]), -TagPenalties.rejection / 2)
        return outside, scores

    def _declared_spans(self, each: Hypothesis, now: datetime) -> Iterator[Span]:
        """The spans that spell a listed value or fit a type or pattern, whatever their tags."""
        if not self._declared:
            return
        letters, count = [key.letters for key in each.keys], len(each.words)
        all_spans = [
            (start, end, "".join(letters[start:end]))
            for start in range(count)
            for end in range(start + 1, min(start + each.longest_span, count) + 1)
            if letters[start] and letters[end - 1]
        ]
        spellings = {spelled for _, _, spelled in all_spans}
        for name, resolver in self._declared:
            check_time()
            kind = resolver.settings.type
            listed = resolver.indexes if resolver.has_list or resolver.is_closed else ()
            for index in (*listed, *resolver.misheard_indexes):
                if known := index.by_letters.keys() & spellings:
                    yield from (Span(name, a, b) for a, b, spelled in all_spans if spelled in known)
            if kind in types.TYPES:
                found = types.find(kind, each.texts, now, each.spelling.language or "en")
                yield from (Span(name, *span) for span in found)
            elif kind == PATTERN:
                phrases = ((a, b, each.phrase(a, b)) for a, b, _ in all_spans)
                yield from (
                    Span(name, a, b) for a, b, p in phrases if resolver.exact_meaning(p, now)
                )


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
    pairs = (each.texts[edge - 1 : edge + 1] for edge in (start, end) if 0 < edge < len(each.words))
    return not any(  # twenty | five
        all(
            types.parse("number", text, now, language) is not None
            for text in (*pair, " ".join(pair))
        )
        and pair[0][-1].isalpha()
        and pair[0].lower() != "a"
        for pair in pairs
    )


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
