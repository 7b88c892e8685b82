"""The check on the model: a word such as `not`, which nothing explains, is a doubt."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ...text.cue_words import cue_words
from ...text.stances import Stance
from ..limits import LIMITS
from .choosing import Choice
from .deciding import Question
from .domain import Domain
from .habits import Habits
from .hypotheses import Hypothesis
from .lattice import SlotCandidate
from .speech import places_of

_QUESTION_MARK = "?"


def stray_cues(
    choice: Choice, votes: Mapping[Hypothesis, float], habits: Habits | None, domain: Domain
) -> Iterator[Question]:
    """A question for each cue that nothing explains, in the chosen hypothesis or in most."""
    chosen, shares = choice.hypothesis, Counter[str]()
    values = choice.best.candidates
    in_values = {n for each in values for n in places_of(each) if _holds(each, chosen, n)}
    explained = {chosen.bare[place] for place in in_values}
    for each, share in votes.items():
        places = [n for n in _cue_places(each, domain) if not _is_usual(each, n, habits, domain)]
        if each is chosen:
            places += _unknown_limits(choice, domain)
            shares.update({each.bare[place]: 1 for place in places if place not in in_values})
        else:
            shares.update({each.bare[n]: share for n in places if each.bare[n] not in explained})
        if habits and not (habits.has_questions or habits.is_report) and _only_asks(each, domain):
            shares.update({_QUESTION_MARK: share})
    if choice.best.is_reply:  # A reply may well rise at its end.
        del shares[_QUESTION_MARK]
    yield from (Question("unread", slot=None, words=w) for w, own in shares.items() if own >= 1 / 2)


def _cue_places(each: Hypothesis, domain: Domain) -> list[int]:
    """The places of the reversing and question words that the model is not sure are idle."""
    table = cue_words(domain.language)
    asking = table.question_word(each.bare, domain.language)
    places = [n for n, word in enumerate(each.bare) if word in table.reversing or n == asking]
    places = [n for n in places if n > each.opening or each.bare[n] not in table.looking_back]
    stances, idle = each.tagged.stances, [Stance.ASIDE, Stance.FILLER]
    return [n for n in places if stances is None or stances[n, idle].sum() < LIMITS.sure_stance]


def _is_usual(each: Hypothesis, place: int, habits: Habits | None, domain: Domain) -> bool:
    """Whether the examples use a cue word so: as in `stop my card`, but not `stop freezing it`."""
    word = each.bare[place]
    # A model from before habits were stored knows only the words of all its examples.
    if habits is None:
        return word in domain.words
    if habits.is_report:
        return word in domain.words or word not in cue_words(domain.language).negating
    is_question_word = word not in cue_words(domain.language).reversing
    return word in habits.cues and (is_question_word or not any(each.is_oov[place + 1 : place + 2]))


def _unknown_limits(choice: Choice, domain: Domain) -> list[int]:
    """The unknown words between `all` and a value. Any may be a cue: `all lights bar the hall`."""
    each, universal = choice.hypothesis, cue_words(domain.language).universal
    start = next((n for n, word in enumerate(each.bare) if word in universal), len(each.bare))
    end = max((value.span.start for value in choice.best.candidates), default=0)
    return [place for place in range(start + 1, end) if each.is_oov[place]]


def _only_asks(each: Hypothesis, domain: Domain) -> bool:
    """Whether it ends in a question mark, with no word that would make it a polite request."""
    requesting = cue_words(domain.language).requesting
    is_marked = bool(each.texts) and each.texts[-1].endswith(_QUESTION_MARK)
    return is_marked and bool(requesting) and requesting.isdisjoint(each.bare)


def _holds(value: SlotCandidate, each: Hypothesis, place: int) -> bool:
    """Whether a word belongs to a value. A tagger may take any word into a slot with no list."""
    if value.meaning.match != "none" or value.meaning.doubt or each.tagged.stances is None:
        return True
    return each.tagged.stances[place, Stance.MEANT] >= LIMITS.sure_stance
