"""Values that the speaker rules out: `without milk`, `not the red one`, `all but the nursery`."""

from collections.abc import Sequence

from ...text.stances import Stance
from .deciding import Question
from .lattice import SlotCandidate, overlaps
from .repairs import is_omission
from .speech import Mood, Part, Remarks, Speech, places_of, slots_of


def without_exclusions(speech: Speech) -> list[Part]:
    """The words without what is ruled out, with a question wherever that is not enough."""
    omissions = [each for each in speech.runs(Stance.CORRECTION) if is_omission(speech, each)]
    runs = [_with_values(speech, each) for each in (*speech.runs(Stance.RULED_OUT), *omissions)]
    everything = range(len(speech.words))
    if not runs:
        return [Part(everything)]
    excluded = [each for each in speech.values if any(each.span.start in run for run in runs)]
    unwanted = {each.identity(speech.hypothesis) for each in excluded if not each.meaning.doubt}
    # A value may be said and then ruled out: `a latte no not a latte a mocha`.
    wanted = [
        each
        for each in speech.values
        if each not in excluded and each.identity(speech.hypothesis) not in unwanted
    ]
    gone = {place for run in runs for place in run}
    gone.update(place for each in speech.values if each not in wanted for place in places_of(each))
    kept = [place for place in everything if place not in gone]
    ruled_out = [(speech.hypothesis, each) for each in excluded]
    if not speech.content(kept):
        cues = [n for n in everything if all(n not in places_of(each) for each in speech.values)]
        return [Part(cues or everything, Remarks(ruled_out, mood=Mood(negated=1)))]
    questions = [each for run in runs for each in _questions(speech, run, wanted)]
    return [Part(kept, Remarks(ruled_out, questions))]


def _with_values(speech: Speech, run: range) -> range:
    """The run with the whole of each value that it touches, or else with the value after it."""
    touched = [each for each in speech.values if overlaps(each.span, run.start, run.stop)]
    if not touched:
        touched = speech.values_within(run.stop, len(speech.words))[:1]
        if not (touched and speech.only_leads_in(range(run.stop, touched[0].span.start))):
            return run
    return range(min(run.start, touched[0].span.start), max(run.stop, touched[-1].span.end))


def _questions(speech: Speech, run: range, wanted: Sequence[SlotCandidate]) -> list[Question]:
    """What to ask, unless the request is what the speaker wants once these words are left out."""
    values = speech.values_within(run.start, run.stop)
    is_firm = speech.is_firm(run, Stance.RULED_OUT)
    if not (values and is_firm) or any(each.meaning.doubt for each in values):
        return [speech.question("unread", run)]
    table, cue = speech.table, speech.words[run.start : run.stop]
    in_values = {place for each in speech.values for place in places_of(each)}
    carrier = [n for n in speech.content(range(len(speech.words))) if n not in in_values]
    is_universal = any(speech.words[place] in table.universal for place in carrier)
    is_omitted = table.excepting.isdisjoint(cue)
    questions = []
    for name in (each.span.name for each in values):
        is_extra = is_omitted and name in speech.habits.extras
        if is_universal or not (is_extra or name in slots_of(wanted)):
            questions.append(speech.question("exception", run, name))
    # In `without milk and sugar`, the sugar may be wanted or not.
    following = speech.values_within(run.stop, len(speech.words))[:1]
    for each in (each for each in following if each in wanted):
        between = {speech.words[n] for n in speech.content(range(run.stop, each.span.start))}
        if between and between <= table.conjunctions:
            questions.append(speech.question("unsure", places_of(each), each.span.name))
    return questions
