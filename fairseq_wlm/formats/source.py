"""An input of a command, which is opened, decoded, recognised and parsed at most once."""

import os
import weakref
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from fairseq_wlm.formats.detection import AnyFormat, detect
from fairseq_wlm.formats.lines import is_pipe, read_all_lines

_Parsed = TypeVar("_Parsed")


class Source:
    """A file, a pipe or a folder, with all that has been read from it.

    A command makes one for each input, and gives it to every reader and every check of that
    input. So a pipe serves as well as a file, and no warning comes twice. It holds the whole
    text: input that may not fit in memory is streamed from a `TextFile` instead.
    """

    def __init__(
        self, path: Path, lines: Sequence[str] | None = None, *, keep_related: bool = True
    ) -> None:
        """Pass `lines` if they have been read already, as the start of a stream has.

        Without `keep_related`, a folder's files are not held in memory once they have been read.
        """
        self.path = path
        self._lines = lines
        self._keep_related = keep_related
        self._related: dict[Path, Source] = {}
        # The source that keeps this one. A strong reference would be a cycle, slow to be freed.
        self._keeper = weakref.ref(self)
        self._parsed: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, given: "Source | str | os.PathLike[str]") -> "Source":
        """The source that a public function reads, whether its caller gave a path or a source."""
        return given if isinstance(given, Source) else cls(Path(given))

    def related(self, given: "Source | str | os.PathLike[str]") -> "Source":
        """The source of a file within this folder, or of another input of the same command.

        Related sources share one `Source` for each path, however often it is named.
        """
        if isinstance(given, Source):
            return given
        path, keeper = Path(given), self._keeper() or self
        if path == keeper.path:
            return keeper
        if not self._keep_related:
            return Source(path, keep_related=False)
        if path not in keeper._related:
            keeper._related[path] = source = Source(path)
            source._keeper = weakref.ref(keeper)
        return keeper._related[path]

    def __str__(self) -> str:
        return str(self.path)

    @property
    def has_lines(self) -> bool:
        """Whether it is a file or a pipe, and neither a folder nor missing."""
        return self._lines is not None or self.path.is_file() or is_pipe(self.path)

    @property
    def lines(self) -> Sequence[str]:
        if self._lines is None:
            self._lines = read_all_lines(self.path)
        return self._lines

    def format(self, *, may_be_plain: bool = True) -> AnyFormat:
        """The recognised format. Input that cannot be plain text needs less evidence of one."""
        return self.parsed(_detect, may_be_plain)

    def parsed(self, parse: Callable[..., _Parsed], *arguments: Hashable) -> _Parsed:
        """The result of `parse(self, *arguments)`, which is shared and so must not be changed."""
        key = parse, arguments
        if key not in self._parsed:
            self._parsed[key] = parse(self, *arguments)
        return self._parsed[key]


def _detect(source: Source, may_be_plain: bool) -> AnyFormat:
    return detect(source.path, source.lines, may_be_plain=may_be_plain)
