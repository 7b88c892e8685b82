"""The JSON files of an export, whether that is one file, a folder or a zip archive."""

import re
import zipfile
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.json_lines import parse_json
from fairseq_wlm.formats.labelled.rasa.project import walk
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.workbook import LARGEST_WORKBOOK


class Files:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._is_archive = source.path.suffix.lower() == ".zip" and zipfile.is_zipfile(source.path)
        self.last_read = source.path  # The file to name in a message.

    def matching(self, pattern: str) -> list[str]:
        """The names that end with a regular expression, from the start of one of their parts."""
        return [name for name in self._names if re.search(f"(^|/){pattern}$", name)]

    def has_keys(self, *keys: str) -> bool:
        """Whether it is one JSON file that has all these keys, at any depth."""
        return all(re.search(rf'"{key}"\s*:', self._only_text) for key in keys)

    def read(self, name: str | None = None) -> Any:
        """The content of one of the files, or of the only one."""
        name, path = name or self._names[0], self._source.path
        self.last_read = path / name if self._is_archive or path.is_dir() else path
        return parse_json(self.last_read, self._text(name))

    @cached_property
    def _names(self) -> list[str]:
        path = self._source.path
        if self._is_archive:
            with zipfile.ZipFile(path) as archive:
                if sum(each.file_size for each in archive.infolist()) > LARGEST_WORKBOOK:
                    limit = f"{LARGEST_WORKBOOK:,} bytes"
                    raise WlmError(f"{path} unzips to over the limit of {limit}. Unzip it.")
                names = [each for each in archive.namelist() if not each.startswith("__MACOSX")]
        elif path.is_dir():
            names = [each.relative_to(path).as_posix() for each in walk(path)]
        else:
            names = [path.name]
        return sorted(each for each in names if Path(each).suffix.lower() == ".json")

    @cached_property
    def _only_text(self) -> str:
        is_one = len(self._names) == 1 and not self._source.path.is_dir()
        return self._text(self._names[0]) if is_one else ""

    def _text(self, name: str) -> str:
        path = self._source.path
        if not self._is_archive:
            return "\n".join(self._source.related(path / name if path.is_dir() else path).lines)
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.read(name).decode("utf-8-sig")
        except (RuntimeError, UnicodeDecodeError, zipfile.BadZipFile, zlib.error) as error:
            raise WlmError(f"cannot read {name} in {path} ({error}). Export it again.") from error
