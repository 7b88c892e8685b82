"""The features that a candidate gets from the words and the other candidates around it."""

from collections.abc import Collection, Sequence

from ...text.iob import OUTSIDE, Span
from ..values.likeness import is_name
from ..values.meaning import Meaning
from .hypotheses import Hypothesis
from .lattice import SlotCandidate, overlaps
from .replies import Reply
from .tag_scores import TagScores

_AS_WRITTEN = ("exact", "synonym", "pattern")
_MOST_COMPARED = 5


def of_span(
    each: Hypothesis, span: Span, meaning: Meaning, phrases: Sequence[tuple[int, int]]
) -> dict[str, float]:
    """`phrases` are those that are plainly of some slot's type."""
    features = of_unknown_words(each, span, meaning)
    if meaning.match == "sound" or meaning.doubt:
        features["cuts_phrase"] = any(overlaps(span, *phrase) for phrase in phrases)
    if meaning.match != "pattern" and (meaning.value is None or is_name(str(meaning.value))):
        features["cuts_name"] = whole_name(each, span) != span
    return features


def of_unknown_words(each: Hypothesis, span: Span, meaning: Meaning) -> dict[str, float]:
    """A slot explains the words in it that training never had."""
    count = sum(each.is_oov[span.start : span.end])
    if not count:
        return {}
    features = {"unknown_words": -count * each.surprise}
    if meaning.value is None:
        features["unknown_in_doubt" if meaning.doubt else "unknown_in_slot"] = count
    return features


def with_agreement(
    found: Sequence[SlotCandidate], each: Hypothesis, hypotheses: Sequence[Hypothesis]
) -> list[SlotCandidate]:
    """The candidates, with a feature for unlisted words that other hypotheses do not have.

    A recogniser that heard `cocoa` well has it in each. One that misheard `mocha` tries others.
    """
    others = [other.vocabulary for other in hypotheses[:_MOST_COMPARED] if other is not each]
    if not others:
        return list(found)

    def varying(span: Span) -> float:
        words = {token for own in each.tagged.tokens[span.start : span.end] for token in own}
        return sum(not words <= other for other in others) / len(others)

    return [
        c.with_context(unlisted_varies=varying(c.span)) if c.meaning.doubt == "unlisted" else c
        for c in found
    ]


def with_longer_values_first(found: Sequence[SlotCandidate]) -> list[SlotCandidate]:
    """The candidates, with a feature for those within a longer value that was said as written.

    Those within a value that was given after training are dropped. The tagger never learned it,
    so its tags say nothing against it: `Bedroom Lamp` is not the area `bedroom`.
    """
    said = [
        each
        for each in found
        if each.meaning.value is not None
        and each.meaning.match in _AS_WRITTEN
        and each.span.end - each.span.start > 1
    ]
    if not said:
        return list(found)
    kept = []
    for each in found:
        longer = [other for other in said if holds(other.span, each.span)]
        if any(other.meaning.is_given for other in longer):
            continue
        if each.meaning.is_given and each in said:
            within = (other for other in found if holds(each.span, other.span))
            each = each.with_context(tags=max(c.context["tags"] for c in (each, *within)))
        kept.append(each.with_context(within_longer=1) if longer else each)
    return kept


def in_reply(
    found: Sequence[SlotCandidate], tags: TagScores, reply: Reply | None, expected: Collection[str]
) -> list[SlotCandidate]:
    """The candidates, with the features of those whose slot was asked for."""
    if not expected:
        return list(found)
    sure = [each.span for each in found if _is_sure(each)]
    kept = []
    for each in found:
        if each.span.name not in expected:
            kept.append(each)
            continue
        if each.meaning.doubt == "unlisted":
            each = each.with_context(unlisted_reply=1)
        if reply and _is_whole_reply(each, reply, sure):
            # No tag counts against it, since no example need have been so bare.
            odds = tags.as_likeliest(0, len(tags.outside))
            kept.append(each.with_context(tags=odds, expected=1, reply=1))
        elif each.meaning.value is not None:
            kept.append(each.with_context(expected=1))
        elif each.context["tags"] > 0:  # Only the tagger can vouch for other words.
            kept.append(each)
    return kept


def _is_whole_reply(each: SlotCandidate, reply: Reply, sure: Sequence[Span]) -> bool:
    """Whether a candidate is all that was said. `sure` spans are values as they stand."""
    name, start, end = each.span
    if start > reply.start or end < reply.end:
        return False
    if _is_sure(each) or (each.mention and each.meaning.value is not None):
        return True
    within = {other.name for other in sure if start <= other.start and other.end <= end}
    if reply.is_request or within - {name} or (within and each.meaning.value is None):
        return False
    is_as_heard = each.meaning.value is None and not each.meaning.doubt
    return not is_as_heard or (reply.may_be_name and (start, end) == (reply.start, reply.end))


def holds(outer: Span, inner: Span) -> bool:
    """Whether one span has all the words of another, and more."""
    is_within = outer.start <= inner.start and inner.end <= outer.end
    return is_within and outer.end - outer.start > inner.end - inner.start


def _is_sure(each: SlotCandidate) -> bool:
    """Whether the words are its value as they stand, whatever the tags say."""
    is_listed = each.meaning.match in _AS_WRITTEN or each.meaning.features.get("spelled_exactly")
    return each.meaning.value is not None and bool(is_listed or each.is_plain)


def whole_name(each: Hypothesis, span: Span) -> Span:
    """The span, with any new words that capitals join to it: `[Mario] Teller`."""
    name, start, end = span
    tags = each.tagged.labelled.tags or ()

    def joins(word: int, beside: int) -> bool:
        left = each.texts[min(word, beside)]
        has_capitals = each.texts[word].istitle() and each.texts[beside].istitle()
        is_free = tags[word] in (OUTSIDE, f"I-{name}")
        return has_capitals and left.isalpha() and each.is_oov[word] and is_free

    while start > 1 and tags and joins(start - 1, start):  # The first word has one in any case.
        start -= 1
    while end < len(tags) and joins(end, end - 1):
        end += 1
    return Span(name, start, end)
