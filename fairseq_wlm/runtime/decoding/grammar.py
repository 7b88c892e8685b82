"""What a model keeps of the templates that its examples were drawn from.

Examples show only what is usual. Templates show all that is possible: which slots go together,
and with what kind of device. They also give values that no word of the sentence has.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from ...text.cue_words import cue_words
from .readings import Reading


@dataclass(frozen=True)
class Frame:
    """A set of slots that some templates fill together."""

    slots: Sequence[str]  # In order of their names.
    domains: Sequence[str] = ()  # Those of the device that they name, if it matters.
    words: Sequence[str] = ()  # Their words outside slots, if the domain matters.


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
        bare = reading.lattice.hypothesis.bare
        in_slots = {place for each in reading.candidates for place in range(*each.span[1:])}
        said = {word for place, word in enumerate(bare) if place not in in_slots}
        said -= cue_words(language).articles
        shared = [len(said.intersection(each.words)) for each in frames]
        best = [each for each, count in zip(frames, shared, strict=True) if count == max(shared)]
        if not max(shared):  # The words say nothing, so only the commonest use is safe.
            best = [max(frames, key=lambda each: len(each.domains))]
        if not all(each.domains for each in best):
            return []
        return sorted({domain for each in best for domain in each.domains})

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
        )

    def _slots_of(self, reading: Reading) -> tuple[str, ...]:
        """Its slots, but for any typed one that the user added to the templates' own."""
        names = (each.span.name for each in reading.candidates)
        return tuple(sorted(name for name in names if name in self.fillings))

    @cached_property
    def _frames(self) -> dict[tuple[str, ...], dict[str, list[Frame]]]:
        """By their slots, and then by their label."""
        frames: dict[tuple[str, ...], dict[str, list[Frame]]] = {}
        for label, form in self.forms.items():
            for each in form.frames:
                frames.setdefault(tuple(each.slots), {}).setdefault(label, []).append(each)
        return frames
