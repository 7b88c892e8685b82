"""Turn pydantic's errors into ours, which give a cause and a remedy."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from ...errors import WlmError

Place = tuple[str | int, ...]  # The keys and positions that lead to a part of the input.
# The tags of our unions. pydantic puts them in an error's place, though the input has no such key.
SHORT_FORM, LONG_FORM = "(short form)", "(long form)"

_Checked = TypeVar("_Checked")


class RuleError(ValueError):
    """What our validators raise. `below` leads from the part that was checked to the fault."""

    def __init__(self, problem: str, *below: str | int) -> None:
        super().__init__(problem)
        self.below = below


class Fault(NamedTuple):
    """The first thing that is wrong with an input."""

    place: Place
    kind: str  # pydantic's name for it, such as `list_type`.
    given: Any
    problem: str | None  # The message of one of our validators.
    context: Mapping[str, Any]


def checked(
    schema: TypeAdapter[_Checked], given: Any, error_for: Callable[[Fault], WlmError]
) -> _Checked:
    """`given` as the schema's type. `error_for` words the first fault."""
    try:
        return schema.validate_python(given)
    except ValidationError as error:
        found = error.errors(include_url=False)
        # A misspelled key is also a missing one, and the misspelling is the cause.
        first = next((each for each in found if each["type"] == "extra_forbidden"), found[0])
        context = first.get("ctx", {})
        ours = context.get("error")
        steps = (*first["loc"], *getattr(ours, "below", ()))
        fault = Fault(
            place=tuple(step for step in steps if step not in (SHORT_FORM, LONG_FORM, "[key]")),
            kind=first["type"],
            given=first["input"],
            problem=str(ours) if ours else None,
            context=context,
        )
        raise error_for(fault) from None
