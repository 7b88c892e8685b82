"""A slot's catalogue: all that is known of its values, from the user and from training."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from ...text.words import comparable

PATTERN: Final = "pattern"
LONGEST_VALUE = 200  # Characters.


@dataclass(frozen=True)
class Catalogue:
    listed: Mapping[str, str] = field(default_factory=dict)  # From each wording to its value.
    seen: Mapping[str, int] = field(default_factory=dict)  # How often training had each wording.
    patterns: Sequence[str] = ()
    closed: bool | None = None  # Whether there are no other values. None leaves it as it was.
    type: str | None = None
    heard: Mapping[str, str] = field(default_factory=dict)  # From a misheard form to a wording.
    prefer: str | None = None  # `past` or `future`, for an incomplete date. None follows the tense.
    minimum: float | None = None
    maximum: float | None = None
    # Whether `listed` was given as a closed list. No value from training or an earlier list counts.
    is_whole: bool = False
    # The intents that need the slot. True stands for each intent whose examples have it.
    required: Sequence[str] | bool | None = None
    step: float | None = None  # Amounts lie so far apart, from the minimum.
    # Of each device, by its value. Templates may be for some domains only.
    domains: Mapping[str, Sequence[str]] = field(default_factory=dict)
    entity: str | None = None  # Rasa's name for it, if that is not the part before any dot.

    @property
    def is_declared(self) -> bool:
        """Whether the user has said anything of the slot's values, beyond labelling examples."""
        return bool(self.listed or self.patterns or self.closed or self.type or self.heard)

    def __or__(self, later: "Catalogue") -> "Catalogue":
        listed, heard = self.listed, self.heard
        if later.is_whole:  # Only the other wordings of its own values are kept.
            own = {comparable(wording): value for wording, value in later.listed.items()}
            listed = {k: own[comparable(v)] for k, v in listed.items() if comparable(v) in own}
            wordings = {*own, *map(comparable, listed)}
            heard = {form: said for form, said in heard.items() if comparable(said) in wordings}
        return Catalogue(
            listed={**listed, **later.listed},
            seen={**self.seen, **later.seen},
            patterns=list(dict.fromkeys((*self.patterns, *later.patterns))),
            closed=self.closed if later.closed is None else later.closed,
            type=later.type or self.type,
            heard={**heard, **later.heard},
            prefer=later.prefer or self.prefer,
            minimum=self.minimum if later.minimum is None else later.minimum,
            maximum=self.maximum if later.maximum is None else later.maximum,
            is_whole=later.is_whole or self.is_whole,
            required=self.required if later.required is None else later.required,
            step=later.step or self.step,
            domains={**self.domains, **later.domains},
            entity=later.entity or self.entity,
        )


def slots_named(name: str, slots: Collection[str]) -> list[str]:
    """The slots that a name stands for: `city` names `city.to` and `city.from` too."""
    return [slot for slot in slots if name in (slot, slot.partition(".")[0])]
