"""Warps that leave a request's meaning alone: hesitations, repetitions and courtesies.

They matter as much as the others. Without them, a model takes any strange word for a cue.
"""

import random

from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.warping.speaker.phrasing import Phrasing
from fairseq_wlm.warping.speaker.tokens import Tokens, slots_in, with_stance

_LONGEST_REPEAT = 3


def hesitated(said: Tokens, phrasing: Phrasing, rng: random.Random) -> Tokens:
    """With a filler, or several: `a large um latte`."""
    for _ in range(rng.choice((1, 1, 2))):
        place = rng.randrange(len(said))
        is_within_value = said[place].tag.startswith("I-")
        filler = phrasing.say("sounds" if is_within_value else "fillers", Stance.FILLER, rng)
        if is_within_value:
            filler = [each._replace(tag=said[place].tag) for each in filler]
        said = said[:place] + filler + said[place:]
    return said


def repeated(said: Tokens, phrasing: Phrasing, rng: random.Random) -> Tokens:
    """With a few words that come twice: `turn on the the lamp`."""
    start = rng.choice([0, rng.randrange(len(said))])
    end = start + rng.randint(1, _LONGEST_REPEAT)
    for slot in slots_in(said):  # A value is repeated whole.
        if slot.start < end and start < slot.end:
            start, end = min(start, slot.start), max(end, slot.end)
    if any(each.stance is not Stance.MEANT for each in said[start:end]):
        return said
    pause = phrasing.say("fillers", Stance.FILLER, rng) if rng.random() < 1 / 3 else []
    return said[:start] + with_stance(said[start:end], Stance.FILLER) + pause + said[start:]


def courteous(said: Tokens, phrasing: Phrasing, rng: random.Random) -> Tokens:
    """With a remark before the request, after it, or both: `if you don't mind`."""
    before, after = rng.choice([(True, False), (False, True)] * 2 + [(True, True)])
    if before:
        said = phrasing.say("openings", Stance.ASIDE, rng) + said
    # After a withdrawal, a remark would read as what is said in the request's place.
    if after and (said[-1].stance is not Stance.CORRECTION or said[-1].tag != OUTSIDE):
        said = said + phrasing.say("closings", Stance.ASIDE, rng)
    return said
