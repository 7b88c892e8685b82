"""Disfluencies and self-corrections. Each function gives the words that the speaker stands by.

The model finds the cue, such as `no wait`. The values on either side show what it takes back.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ...text.hesitations import is_hesitation
from ...text.stances import Stance
from ..values.types import quantities
from .lattice import SlotCandidate
from .speech import Mood, Part, Remarks, Speech, places_of, slots_of


def without_fillers(speech: Speech) -> list[Part]:
    """The words without hesitations, and without the first of any that are said twice."""
    in_values = {place for each in speech.values for place in places_of(each)}
    gone = {
        place
        for place, word in enumerate(speech.words)
        if speech.hypothesis.stances[place] is Stance.FILLER and word not in speech.table.reversing
        # Within a value, a word may well come twice: `twenty twenty`.
        if place not in in_values or is_hesitation(word, speech.domain.language)
    }
    for first, second in pairwise(speech.values):
        between = range(first.span.end, second.span.start)
        is_same = first.identity(speech.hypothesis) == second.identity(speech.hypothesis)
        is_plain = {speech.stances[n] for n in between} <= {Stance.MEANT, Stance.FILLER}
        is_next = {speech.words[n] for n in speech.content(between)} <= speech.table.articles
        if is_same and is_plain and is_next and not first.meaning.doubt:
            gone.update(range(first.span.start, second.span.start))
    questions = [
        speech.question("unread", places_of(each), each.span.name)
        for each in speech.values
        if each.mention
        and any(_parts_numbers(speech, n) for n in places_of(each)[1:-1] if n in gone)
    ]
    kept = [place for place in range(len(speech.words)) if place not in gone]
    return [Part(kept, Remarks(questions=tuple(questions)))]


def _parts_numbers(speech: Speech, place: int) -> bool:
    """Whether a filler lies between two numbers: in `fifty uh fifteen`, not `fifty uh five`."""
    before, after = (
        quantities(speech.words[n], speech.domain.language) for n in (place - 1, place + 1)
    )
    if not (before and after):
        return False
    is_scale = after[0].startswith("100")
    return not (is_scale or before[-1].endswith("0" * len(after[0])))


def without_refusal(speech: Speech) -> list[Part]:
    """A reply without a first `no`, which turns down what was offered: `no, the bedroom`."""
    everything = range(len(speech.words))
    value = _value_after_no(speech, everything[:1]) if speech.expected and everything else None
    if value is None or value.span.name not in speech.expected:
        return [Part(everything)]
    is_extra = any(value.span.name in each.extras for each in speech.domain.habits.values())
    return [Part(everything) if is_extra else Part(everything[1:], keeps_mood=False)]


def corrected(speech: Speech) -> list[Part]:
    """The words after the first correction has been made."""
    cues = correction_cues(speech)
    everything = range(len(speech.words))
    if not cues:
        return [Part(everything)]
    cue, end = cues[0], cues[1].start if cues[1:] else len(everything)
    before, after = everything[: cue.start], everything[cue.stop :]
    if not speech.content(before):
        return [Part([*before, *after] or everything)]
    unread = Part(
        [*before, *after], Remarks(questions=[speech.question("unread", range(cue.start, end))])
    )
    if _may_say_more(speech, cue):
        return [unread]
    if not speech.content(after) and speech.is_firm(cue, Stance.CORRECTION):
        return [Part(before, Remarks(mood=Mood(cancelled=1)))]
    earlier, later = speech.values_within(0, cue.start), speech.values_within(cue.stop, end)
    lead = range(cue.stop, later[0].span.start if later else end)
    if cues[1:] and not speech.content(lead) and not later:  # The next cue goes on from this one.
        return [Part([*before, *after])]
    starts_again = speech.is_firm(cue, Stance.CORRECTION) and _starts_again(speech, lead)
    if starts_again and _leaves_nothing_over(speech, earlier, later):
        return [Part([place for place in after if not _is_afterthought(speech, place)])]
    if speech.only_leads_in(lead):
        if pairs := _replacements(speech, earlier, later):
            edited = _with_replacements(speech, pairs, gone=range(cue.start, lead.stop))
            return [unread if _may_rule_out(speech, cue, pairs) else edited]
        if later and (not earlier or earlier[-1].span.end < speech.content(before)[-1] + 1):
            is_cut_off = speech.words[speech.content(before)[-1]] in speech.table.articles
            if is_cut_off:  # As in `turn on the no wait the fan`.
                return [Part([*before, *everything[lead.stop :]])]
    return [unread]


def correction_cues(speech: Speech) -> list[range]:
    """The cues that correct. Whether a bare `no` does so is for the values around it to show."""
    cues = [each for each in speech.runs(Stance.CORRECTION) if not is_omission(speech, each)]
    for run in speech.runs(Stance.RULED_OUT):
        cue = range(run.start, run.start + 1)
        value = _value_after_no(speech, cue)
        if value and (name := value.span.name) not in speech.habits.extras:
            cues += [cue] if name in slots_of(speech.values_within(0, cue.start)) else []
    return sorted(cues, key=lambda each: each.start)


def is_omission(speech: Speech, cue: range) -> bool:
    """Whether a cue is a bare `no` before an extra that corrects nothing: `a latte no sugar`."""
    value = _value_after_no(speech, cue)
    if value is None or value.span.start != cue.stop:
        return False
    name = value.span.name
    return name in speech.habits.extras and name not in slots_of(speech.values_within(0, cue.start))


def _value_after_no(speech: Speech, cue: range) -> SlotCandidate | None:
    if len(cue) > 1 or speech.words[cue.start] not in speech.table.bare_no:
        return None
    values = speech.values_within(cue.stop, len(speech.words))
    is_next = values and speech.only_leads_in(range(cue.stop, values[0].span.start))
    return values[0] if is_next else None


def _may_say_more(speech: Speech, cue: range) -> bool:
    """Whether a cue is a bare `or`, or has taken in a word that tells intents apart."""
    words, table = {*speech.words[cue.start : cue.stop]}, speech.table
    keywords = {word for each in speech.domain.habits.values() for word in each.keywords}
    new = words - table.reversing - table.articles - table.pronouns - {*speech.words[: cue.start]}
    return words <= table.alternatives or not keywords.isdisjoint(new)


def _may_rule_out(
    speech: Speech, cue: range, pairs: Sequence[tuple[SlotCandidate, SlotCandidate]]
) -> bool:
    """Whether the new values may take something away, and replace nothing.

    They do in `the lamp and the fan no just the lamp`, and in `with olives sorry no bacon`.
    """
    each, (_, first) = speech.hypothesis, pairs[0]
    said = {value.identity(each) for value in speech.values_within(0, cue.start)}
    changed = {new.identity(each) for old, new in pairs if new.identity(each) != old.identity(each)}
    follows_no = first.span.start == cue.stop and speech.words[cue[-1]] in speech.table.bare_no
    is_one_of_many = first.span.name in speech.habits.extras and not speech.comes_once(
        first.span.name
    )
    return not changed or not changed.isdisjoint(said) or (follows_no and is_one_of_many)


def _starts_again(speech: Speech, lead: range) -> bool:
    """Whether the words after a cue begin a request: with a new word, or with the same verb.

    In `lights off in the kitchen sorry in the hall` they only go back a little.
    """
    own, table = speech.content(lead), speech.table
    verb, *others = (speech.words[each] for each in speech.content(range(lead.start)))
    if not own or (first := speech.words[own[0]]) in table.articles | table.conjunctions:
        return False
    return first == verb or first not in others


def _leaves_nothing_over(
    speech: Speech, earlier: Sequence[SlotCandidate], later: Sequence[SlotCandidate]
) -> bool:
    """Whether no earlier value may still hold, as the sum does in `send $5 no send it to Rosa`."""
    both = slots_of(earlier) | slots_of(later)
    return both == slots_of(later) or not speech.domain.go_together(both)


def _replacements(
    speech: Speech, earlier: Sequence[SlotCandidate], later: Sequence[SlotCandidate]
) -> list[tuple[SlotCandidate, SlotCandidate]]:
    """Each value that is taken back, with the one that is said in its place."""
    last = {each.span.name: each for each in earlier}
    counts = (Counter(each.span.name for each in values) for values in (earlier, later))
    if later and all(each[later[0].span.name] > 1 for each in counts):
        return []  # In `ham and onions no ham and peppers`, one list takes another's place.
    pairs = []
    for previous, each in zip([None, *later], later, strict=False):
        between = speech.words[previous.span.end : each.span.start] if previous else ()
        if not speech.table.conjunctions.isdisjoint(between):
            break
        if old := last.pop(each.span.name, None):
            pairs.append((old, each))
    return pairs


def _with_replacements(
    speech: Speech, pairs: Sequence[tuple[SlotCandidate, SlotCandidate]], gone: range
) -> Part:
    """The words with each new value where the old one was, as a fluent speaker would have it."""
    moved = {place for pair in pairs for each in pair for place in places_of(each)}
    new_at = {old.span.start: places_of(new) for old, new in pairs}
    places: list[int] = []
    for place in range(len(speech.words)):
        places += new_at.get(place, () if place in moved or place in gone else [place])
    places = [each for each in places if each < gone.start or not _is_afterthought(speech, each)]
    # `seven pm no eight` may well mean the evening, and a lone `eight` would not say so.
    questions = [
        speech.question("unsure", places_of(new), new.span.name)
        for old, new in pairs
        if new.mention and _is_bare_number(speech, new) and not _is_bare_number(speech, old)
    ]
    return Part(places, Remarks(questions=questions))


def _is_afterthought(speech: Speech, place: int) -> bool:
    """Whether a word only confirms the correction before it, as `instead` does."""
    return speech.stances[place] is Stance.ASIDE and speech.words[place] in speech.table.revising


def _is_bare_number(speech: Speech, value: SlotCandidate) -> bool:
    language = speech.domain.language
    return all(quantities(speech.words[place], language) for place in places_of(value))
