"""A cache for the values that come with calls, such as a caller's contacts."""

import json
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Indexed = TypeVar("_Indexed")

# The size is that of the JSON. An index takes some 50 times as much memory.
MOST_LISTS, MOST_BYTES = 256, 2_000_000


class RecentValues(Generic[_Indexed]):
    """What was made of the latest values.

    The key is their whole content, so only a caller who sends the same list gets its index.
    """

    def __init__(self) -> None:
        self._kept: OrderedDict[str, _Indexed] = OrderedDict()

    def get(self, values: Any, make: Callable[[], _Indexed]) -> _Indexed:
        if (key := _content_of(values)) is None or len(key) > MOST_BYTES:
            return make()
        indexed = self._kept.pop(key, None) or make()
        self._kept[key] = indexed
        while len(self._kept) > MOST_LISTS or sum(map(len, self._kept)) > MOST_BYTES:
            self._kept.popitem(last=False)
        return indexed


def _content_of(values: Any) -> str | None:
    """None for a file, which may change, and for anything else that is not plain data."""
    try:
        return json.dumps(values) if isinstance(values, dict) else None
    except (RecursionError, TypeError, ValueError):
        return None
