"""A slot's catalogue: all that is known of its values, from the user and from training."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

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

    @property
    def is_declared(self) -> bool:
        """Whether the user has said anything of the slot, beyond labelling examples."""
        return bool(self.listed or self.patterns or self.closed or self.type or self.heard)

    def __or__(self, later: "Catalogue") -> "Catalogue":
        return Catalogue(
            listed={**self.listed, **later.listed},
            seen={**self.seen, **later.seen},
            patterns=list(dict.fromkeys((*self.patterns, *later.patterns))),
            closed=self.closed if later.closed is None else later.closed,
            type=later.type or self.type,
            heard={**self.heard, **later.heard},
            prefer=later.prefer or self.prefer,
            minimum=self.minimum if later.minimum is None else later.minimum,
            maximum=self.maximum if later.maximum is None else later.maximum,
        )


def slots_named(name: str, slots: Collection[str]) -> list[str]:
    """The slots that a name stands for: `city` names `city.to` and `city.from` too."""
    return [slot for slot in slots if name in (slot, slot.partition(".")[0])]
