"""A spreadsheet's workbook, as the tab-separated text that its one sheet would be saved as."""

import io
import re
import zipfile
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.table import quoted

LARGEST_WORKBOOK = 250_000_000  # Bytes, once unzipped.


def workbook_as_tsv(content: bytes, name: str) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > LARGEST_WORKBOOK:
            limit = f"{LARGEST_WORKBOOK:,} bytes"
            raise WlmError(f"{name} unzips to over the limit of {limit}. Unzip it, or save as CSV.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in map(book.get_sheet_by_name, book.sheet_names) if sheet.start]
    except (CalamineError, zipfile.BadZipFile) as error:
        remedy = "Unpack it, or use gzip, bzip2 or xz."
        raise WlmError(f"{name} is a zip archive, or a damaged workbook. {remedy}") from error
    if len(sheets) > 1:
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise WlmError(f"{name} has the sheets {names}. Save the one to read as a file by itself.")
    # Empty rows are kept, so that a message's line number is the sheet's row number.
    rows = (row for sheet in sheets for row in sheet.iter_rows())
    return "".join("\t".join(map(_as_shown, row)) + "\n" for row in rows).encode()


def _as_shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A workbook stores the id 7 as 7.0.
    if isinstance(cell, str):
        return quoted(re.sub(r"[\t\r\n]", " ", cell))
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(":00")
