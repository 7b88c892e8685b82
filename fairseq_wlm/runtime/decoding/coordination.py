"""Several requests in one utterance: whole ones in a row, or one verb with several objects."""

from collections.abc import Sequence
from itertools import pairwise

from ...text.stances import Stance
from .lattice import SlotCandidate
from .speech import Part, Remarks, Speech, places_of, slots_of


def by_requests(speech: Speech) -> list[Part]:
    """The words of each request that has a verb of its own."""
    count = len(speech.words)
    edges = [0]
    for run in speech.runs(Stance.NEXT):
        before, after = range(edges[-1], run.start), _after_conjunctions(speech, run.start, count)
        # What follows a correction takes the place of what came before, and is no second request.
        cues = (each for each in speech.runs(Stance.CORRECTION) if each.stop == run.start)
        is_repair = any(speech.has_cue_word(each) or after.start == run.start for each in cues)
        if speech.content(before) and speech.content(after) and not is_repair:
            edges += [] if _lacks_verb(speech, after) else [run.start]
    if len(edges) == 1:
        return [Part(range(count))]
    parts = []
    for start, end in pairwise([*edges, count]):
        own = _after_conjunctions(speech, start, end)
        remarks = Remarks(follows_conjunction=own.start > start)
        if start:  # The words that join the two belong to neither: `and while you're at it`.
            own = range(next((n for n in own if not _is_joining(speech, n)), end), end)
        parts += [Part(own, remarks)] if own else []
    return parts


def by_objects(speech: Speech) -> list[Part]:
    """The words of two requests, where `and` joins values of a slot that never comes twice.

    Both have the words that the speaker said once for both: `turn [the lamp] and [the fan] off`.
    """
    everything = range(len(speech.words))
    joint = _joint(speech)
    if joint is None:
        return [Part(everything)]
    rest = _after_conjunctions(speech, joint, len(everything))
    left, right = speech.values_within(0, joint), speech.values_within(joint, len(everything))
    if not _lacks_verb(speech, rest):
        return [Part(everything[:joint]), Part(rest)]
    head, tail = _head(speech, left, right), _tail(speech, joint, left, right)
    # `twenty dollars to Sam and Rosa` may be for each, or for both.
    if any(isinstance(each.meaning.value, dict) for each in speech.values_within(0, head.stop)):
        return [Part(everything)]
    return [Part([*everything[:joint], *tail]), Part([*head, *everything[right[0].span.start :]])]


def _joint(speech: Speech) -> int | None:
    """The place of the last conjunction before the first value that needs a request of its own.

    Its slot is filled already, or no intent has it together with the earlier ones.
    """
    in_values = {place for each in speech.values for place in places_of(each)}
    ends: dict[str, int] = {}
    for name, start, end in (each.span for each in speech.values):
        is_filled = name in ends and speech.comes_once(name) and name not in speech.habits.extras
        if is_filled or not speech.domain.go_together([*ends, name]):
            joints = [
                place
                for place in range(ends.get(name, min(ends.values())), start)
                if speech.words[place] in speech.table.conjunctions and place not in in_values
            ]
            while joints[1:] and joints[-2] == joints[-1] - 1:  # As in `and then`.
                joints.pop()
            return joints[-1] if joints else None
        ends[name] = end
    return None


def _after_conjunctions(speech: Speech, start: int, end: int) -> range:
    while start < end and speech.words[start] in speech.table.conjunctions:
        start += 1
    return range(start, end)


def _is_joining(speech: Speech, place: int) -> bool:
    word = speech.words[place]
    is_aside = speech.stances[place] is Stance.ASIDE and word not in speech.table.reversing
    return is_aside or word in speech.table.looking_back


def _lacks_verb(speech: Speech, places: range) -> bool:
    """Whether some words begin with a value, after nothing but articles and prepositions."""
    values = speech.values_within(places.start, places.stop)
    lead = range(places.start, values[0].span.start) if values else None
    if lead is None or not speech.only_leads_in(lead):
        return False
    # A preposition may be said again, but a longer run is a verb's.
    own = [n for n in speech.content(lead) if speech.words[n] not in speech.table.articles]
    return not own or (len(own) == 1 and _is_preposition(speech, own[0]))


def _is_preposition(speech: Speech, place: int) -> bool:
    """Whether a word came earlier too, and not as the verb: `to` in `pay it to Sam and to Rosa`."""
    earlier = (n for n in speech.content(range(place)) if speech.stances[n] is not Stance.NEGATED)
    verb, *others = [speech.words[each] for each in earlier] or [""]
    return speech.words[place] in others and speech.words[place] != verb


def _head(speech: Speech, left: Sequence[SlotCandidate], right: Sequence[SlotCandidate]) -> range:
    """The words before the first object, which begins with any values that describe it."""
    start = next((each for each in left if each.span.name in slots_of(right)), left[0]).span.start
    for each in reversed(left):
        start = each.span.start if each.span.end == start else start
    return range(start)


def _tail(
    speech: Speech, joint: int, left: Sequence[SlotCandidate], right: Sequence[SlotCandidate]
) -> range:
    """The words after the last object, if they are said of the first too."""
    name = left[-1].span.name
    others = slots_of(right) - {name}
    is_parallel = left[-1].span.end == joint and right[0].span.name == name
    if not is_parallel or not others.isdisjoint({*slots_of(left), *speech.habits.extras}):
        return range(0)
    last = next(each for each in reversed(right) if each.span.name == name)
    return range(last.span.end, len(speech.words))
