"""The hook by which a plugin adds an operation to the paper's five.

    @register_operation("swap")
    class Swap(Rewrite):
        width = 2

        def apply(self, tokens, draws, ordinary_ids):
            return tokens[:, ::-1]

`task.extra_shares=swap:0.1` then gives it a share, and training logs `swap_ppl` and
`swap_accuracy`. The warper counts and places it, so that it overlaps no other operation.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeVar

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import (
    FIRST_INSERTION_CODE,
    OPERATION_CODES,
    OPERATIONS,
    Ints,
    Operation,
)


class ExtraOperation(ABC):
    """The base of `Rewrite` and `Insertion`. Like an `Operation`, it has a name and a value."""

    codes: ClassVar[range]

    def __init__(self, name: str, value: int) -> None:
        self.name = name  # In capitals.
        self.value = value  # Its code in `Warp.operations`.

    @abstractmethod
    def apply(self, tokens: Ints, draws: Ints, ordinary_ids: Ints) -> Ints:
        """The new tokens for all the places in a batch at once, in the shape of `tokens`.

        `draws` has a random integer for each place. Use no other randomness, so that a warp still
        follows from the seed. `ordinary_ids` are the ids that are no special symbol.
        """


class Rewrite(ExtraOperation):
    """An operation that changes `width` adjacent tokens. Each one's target is what stood there.

    `apply` gets the tokens as [places, width].
    """

    codes = range(len(Operation), FIRST_INSERTION_CODE)
    width: ClassVar[int] = 1


class Insertion(ExtraOperation):
    """An operation that adds a token after an untouched one. Its target is `<insert>`.

    `apply` gets those untouched tokens as [places].
    """

    codes = range(FIRST_INSERTION_CODE, OPERATION_CODES)


AnyOperation = Operation | ExtraOperation
_Class = TypeVar("_Class", bound=type[ExtraOperation])

_registered: dict[str, ExtraOperation] = {}


def register_operation(name: str) -> Callable[[_Class], _Class]:
    """Register a subclass of `Rewrite` or `Insertion` under a name in lower case."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"{name!r} is no name for an operation: use a-z, 0-9 and _")
    if name in _registered or name.upper() in Operation.__members__:
        raise ValueError(f"the operation {name!r} exists already")

    def register(operation_class: _Class) -> _Class:
        if not issubclass(operation_class, Rewrite | Insertion):
            raise TypeError(f"{operation_class.__name__} is neither a Rewrite nor an Insertion")
        taken = {each.value for each in _registered.values()}
        free = [code for code in operation_class.codes if code not in taken]
        if not free:
            raise ValueError(f"there is room for only {len(operation_class.codes)} of its kind")
        _registered[name] = operation_class(name=name.upper(), value=free[0])
        return operation_class

    return register


def registered_operation(name: str) -> ExtraOperation:
    if name not in _registered:
        known = f" It has {', '.join(_registered)}." if _registered else ""
        raise WlmError(
            f"this program has no operation {name!r}.{known} Name the plugin that registers it, "
            "with --user-dir or common.user_dir."
        )
    return _registered[name]


def all_operations() -> list[AnyOperation]:
    """The paper's five, then those that plugins have registered."""
    return [*OPERATIONS, *_registered.values()]
