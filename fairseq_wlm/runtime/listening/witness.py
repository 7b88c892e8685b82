"""The guided search's hypotheses, checked against that of the unguided search: the witness."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from ...text.cue_words import cue_words
from .lexicon import as_spoken
from .search import Beam

_LEAST_KEPT = 0.6  # Of the letters that the witness heard.
_LEAST_LIKENESS = 45  # To those, in percent.
_CHAIN = re.compile(r"[^\W\d]+(?:-\w+){2,}")


def credible(
    guided: Sequence[Beam], witness: Beam, most_strain: float, language: str
) -> list[Beam]:
    """The hypotheses to decode, the best first."""
    best = guided[0]
    strain = max(each.acoustic for each in (*guided, witness)) - best.acoustic
    if strain > most_strain or (witness.is_finished and _is_replaced(witness, best, language)):
        return [witness]
    if best.spoken == witness.spoken:
        return [best]
    # One that Whisper finds less likely too could only talk the decoder out of the best.
    return [each for each in guided if each.acoustic >= best.acoustic]


def has_lost_cue(heard: Beam, kept: Beam, language: str) -> bool:
    return bool(cue_words(language).reversing.intersection(heard.spoken).difference(kept.spoken))


def spaced(guided: str, unguided: str, is_known: Callable[[str], bool]) -> str:
    """The guided text, without the joins that the language model's costs lead to.

    A hyphen costs no more than a space, and one unknown word less than two: `Bistroutalia`.
    """
    words, heard = _CHAIN.sub(lambda e: e[0].replace("-", " "), guided).split(), unguided.split()
    ours, theirs = ([as_spoken(word).strip() for word in each] for each in (words, heard))
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for _, start, end, first, last in reversed(edits):
        own = as_spoken(" ".join(words[start:end])).split()
        if end - start < last - first and not all(e.isdecimal() or is_known(e) for e in own):
            words[start:end] = heard[first:last]
    return " ".join(words)


def _is_replaced(witness: Beam, guided: Beam, language: str) -> bool:
    """Words that the examples lack are costly, so a `never mind` may be lost, or all of them."""
    heard, kept = "".join(witness.spoken), "".join(guided.spoken)
    return (
        has_lost_cue(witness, guided, language)
        or len(kept) < _LEAST_KEPT * len(heard)
        or fuzz.ratio(heard, kept) < _LEAST_LIKENESS
    )
