"""Stream the articles of a MediaWiki XML dump."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.parsers import expat

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.corpus.document import Document
from fairseq_wlm.formats.corpus.wikitext import HIDDEN_NAMESPACES, strip_wikitext
from fairseq_wlm.formats.json_lines import DEEPEST_NESTING, TOO_DEEP
from fairseq_wlm.formats.lines import NumberedLines

_ARTICLE_NAMESPACE = "0"
_FILE_AND_CATEGORY_NAMESPACES = ("6", "14")


def read_dump(path: Path, lines: NumberedLines, left_out: Counter[str]) -> Iterator[Document]:
    """Yield the last revision of each article."""
    pages = _PageParser(path, left_out)
    for pages.line, text in lines:
        yield from pages.feed(text + "\n")
    yield from pages.feed("", is_last=True)


class _PageParser:
    def __init__(self, path: Path, left_out: Counter[str]) -> None:
        self.line = 0
        self._path = path
        self._left_out = left_out
        self._hidden_namespaces = HIDDEN_NAMESPACES
        self._depth = 0
        self._page: dict[str, str] = {}
        self._attributes: dict[str, str] = {}
        self._text: list[str] = []
        self._finished: list[Document] = []
        self._xml = expat.ParserCreate()
        self._xml.buffer_text = True
        self._xml.StartElementHandler = self._start
        self._xml.EndElementHandler = self._end
        self._xml.CharacterDataHandler = self._text.append
        self._xml.EntityDeclHandler = self._refuse_entity

    def feed(self, text: str, is_last: bool = False) -> list[Document]:
        """Parse `text`, and return the articles that it completes."""
        try:
            self._xml.Parse(text, is_last)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise self._error(
                f"the XML is damaged or cut short ({cause}). Get it again."
            ) from error
        finished, self._finished = self._finished, []
        return finished

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._depth and name != "mediawiki":
            raise self._error(
                f"this XML is <{name}>, not a MediaWiki dump. Extract its text first."
            )
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise self._error(TOO_DEEP)
        if name == "page":
            self._page = {}
        self._attributes = attributes
        self._text.clear()

    def _end(self, name: str) -> None:
        self._depth -= 1
        if name == "page":
            self._finish_page()
        elif name in ("ns", "redirect", "text"):
            self._page[name] = "".join(self._text)
        elif name == "namespace" and self._attributes.get("key") in _FILE_AND_CATEGORY_NAMESPACES:
            self._hidden_namespaces |= {"".join(self._text).lower()}

    def _finish_page(self) -> None:
        text = self._page.get("text", "")
        if self._page.get("ns", _ARTICLE_NAMESPACE).strip() != _ARTICLE_NAMESPACE:
            self._left_out["pages that are not articles"] += 1
        elif "redirect" in self._page or text[:9].upper() == "#REDIRECT":
            self._left_out["redirects"] += 1
        else:
            strip = partial(strip_wikitext, hidden_namespaces=self._hidden_namespaces)
            self._finished.append(Document(text, strip))

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(f"the XML declares an entity, {name!r}, as no dump does. Remove its DTD.")

    def _error(self, problem: str) -> LineError:
        return LineError(self._path, self.line, problem)
