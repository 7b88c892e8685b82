"""What a model keeps of the templates that its examples were drawn from.

Examples show only what is usual. Templates show all that is possible: which slots go together,
and with what kind of device. They also give values that no word of the sentence has.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from rapidfuzz import fuzz

from ...text.cue_words import cue_words
from ..limits import LIMITS
from ..values.sounds import Key, key_of
from .readings import Reading
from .small_talk import is_courtesy

_MOST_PARTS = 4


@dataclass(frozen=True)
class Frame:
    """A set of slots that some templates fill together."""

    slots: Sequence[str]  # In order of their names.
    domains: Sequence[str] = ()  # Those of the device that they name, if it matters.
    words: Sequence[str] = ()  # Their words outside slots, or parts of words, as in `fan[s]`.


@dataclass(frozen=True)
class Form:
    """One of the model's classes: an intent, with what its templates say besides their slots."""

    intent: str
    fixed: Mapping[str, Any]  # Slots whose values are implied, as `light` is by `lights on`.
    context: Sequence[str]  # Slots that the caller must supply, as `area` for `lights on in here`.
    frames: Sequence[Frame]


@dataclass(frozen=True)
class Filling:
    """How one of the model's slots is answered. Several lists may fill one slot of the user's."""

    name: str
    multiplier: float = 1
    outputs: Mapping[str, Any] = field(default_factory=dict)  # The values that are not text.
    has_stand_ins: bool = False  # Whether its list comes later, so that examples made values up.

    def output(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.outputs.get(value, value)
        if not isinstance(value, int | float):
            return value
        product = round(float(value * self.multiplier), 9)
        return int(product) if product.is_integer() else product


@dataclass(frozen=True)
class Grammar:
    forms: Mapping[str, Form]  # By the model's label.
    fillings: Mapping[str, Filling]  # By the model's slot.
    skip_words: Sequence[str] = ()  # Those that any sentence may have.

    def filling(self, slot: str) -> Filling:
        return self.fillings.get(slot) or Filling(slot)

    def labels_for(self, reading: Reading, language: str) -> list[str]:
        """The labels whose templates have just the reading's slots, and suit its device."""
        own = {domain for each in reading.candidates for domain in each.domains}
        return [
            label
            for label in self._frames.get(self._slots_of(reading), ())
            if not own or own & {*(self.domains_for(label, reading, language) or own)}
        ]

    def domains_for(self, label: str, reading: Reading, language: str) -> list[str]:
        """The domains of device that a reading's words are for. It is empty if any will do.

        `close` and `unlock` may both turn a device off, but `close the door` must unlock nothing.
        """
        frames = self._frames.get(self._slots_of(reading), {}).get(label, ())
        if not frames:
            return []
        said = {*_carrier_words(reading).values()} - cue_words(language).articles
        shared = [len(said.intersection(each.words)) for each in frames]
        best = [each for each, count in zip(frames, shared, strict=True) if count == max(shared)]
        if not max(shared):  # The words say nothing, so only the commonest use is safe.
            best = [max(frames, key=lambda each: len(each.domains))]
        if not all(each.domains for each in best):
            return []
        return sorted({domain for each in best for domain in each.domains})

    def stray_words(self, label: str, reading: Reading, language: str) -> Iterator[str]:
        """The words outside slots that none of the fitting templates has, even as misheard.

        Any of them may change the meaning: `by 2 degrees`, `tomorrow`, `all the other lights`.
        """
        frames = self._frames.get(self._slots_of(reading), {}).get(label, ())
        own = frozenset(word for each in frames for word in each.words)
        table, hypothesis = cue_words(language), reading.lattice.hypothesis
        idle = {*self.skip_words, *table.articles, *table.requesting}
        for place, word in _carrier_words(reading).items() if frames else ():
            may_add = place and word in table.conjunctions  # `an hour and a half`
            if not may_add and (word in idle or is_courtesy(word, language)):
                continue
            if word not in own and (may_add or not _made_of(own).fullmatch(_letters(word))):
                # A word of other templates was probably meant, unless it sounds just the same.
                keys = (key_of(each, hypothesis.spelling) for each in own)
                if not _sounds_like(hypothesis.keys[place], keys, exactly=word in self._words):
                    yield word

    def lacking(self, label: str, reading: Reading) -> Collection[str]:
        """The fewest further slots with which the reading would be one of a label's."""
        said = {*self._slots_of(reading)}
        wider = ({*each.slots} - said for each in self.forms[label].frames if said <= {*each.slots})
        return sorted(min(wider, key=len, default=()))

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Grammar":
        return cls(
            forms={
                label: Form(**{**each, "frames": [Frame(**frame) for frame in each["frames"]]})
                for label, each in state["forms"].items()
            },
            fillings={name: Filling(**each) for name, each in state["fillings"].items()},
            skip_words=state["skip_words"],
        )

    def _slots_of(self, reading: Reading) -> tuple[str, ...]:
        """Its slots, but for any typed one that the user added to the templates' own."""
        names = (each.span.name for each in reading.candidates)
        return tuple(sorted(name for name in names if name in self.fillings))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(w for form in self.forms.values() for e in form.frames for w in e.words)

    @cached_property
    def _frames(self) -> dict[tuple[str, ...], dict[str, list[Frame]]]:
        """By their slots, and then by their label."""
        frames: dict[tuple[str, ...], dict[str, list[Frame]]] = {}
        for label, form in self.forms.items():
            for each in form.frames:
                frames.setdefault(tuple(each.slots), {}).setdefault(label, []).append(each)
        return frames


def _carrier_words(reading: Reading) -> dict[int, str]:
    """The words outside slots, by their places."""
    in_slots = {place for each in reading.candidates for place in range(*each.span[1:])}
    words = enumerate(reading.lattice.hypothesis.bare)
    return {place: word for place, word in words if word and place not in in_slots}


@lru_cache(maxsize=1 << 10)
def _made_of(parts: frozenset[str]) -> re.Pattern[str]:
    """The pattern of a word that is a few of these parts."""
    return re.compile(f"(?:{'|'.join(map(_letters, sorted(parts)))}){{0,{_MOST_PARTS}}}")


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, word))


def _sounds_like(heard: Key, others: Iterable[Key], exactly: bool) -> bool:
    if exactly:
        return any(heard.sounds == each.sounds for each in others)
    alike = (each for each in others if each.sounds[:1] == heard.sounds[:1])
    return any(fuzz.ratio(heard.code, each.code) >= 100 * LIMITS.near_name for each in alike)
