"""Convert MediaWiki markup to plain text.

Tables, references, formulas, pictures and most templates are removed. Templates that render as
words are kept, since a gap such as "it is  long" would look to a model like a dropped word.
"""

import re
from collections import Counter
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from fairseq_wlm.errors import WlmError

HIDDEN_NAMESPACES = frozenset({"file", "image", "media", "category"})

_HIDDEN_TAGS = frozenset(
    "categorytree ce chem gallery graph hiero imagemap includeonly inputbox mapframe math pre ref "  # noqa: SIM905
    "references score source syntaxhighlight table templatedata timeline".split()
)
# Templates that show their last unnamed argument.
_WRAPPERS = re.compile(
    r"lang(-.+)?|transl(it(eration)?)?|nowrap|nobr|small(er|caps)?|big|sic|em|strong|mvar|sub|sup"
)
_FIRST_ARGUMENT = {"abbr", "as of", "flag", "ill", "nihongo", "quote", "blockquote", "val"}
_MEASUREMENTS = {"convert", "cvt"}
_RANGE_WORDS = {"-", "\N{EN DASH}", "and", "by", "or", "to", "x"}
_FIXED = {"'": "'", "'s": "'s", "nbsp": " ", "ndash": "-", "mdash": " - ", "snd": " - "}

_INTERLANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")
_TABLE_REMNANT = re.compile(r"^[ \t]*(\{\||[|!]).*$", re.MULTILINE)
_EMPTIED_BRACKETS = re.compile(r" ?\([ ,;]*\)")

MOST_OPEN = 200
_OPENING_OR_CLOSING = re.compile(r"<\w[^<>]*/>|<(/?)([^\s<>/!]\w*)|(<!--|-->|[\[\]{}])")
_CLOSES = {"]": "[", "}": "{", "-->": "<!--"}
_NEVER_CLOSED = frozenset({"br", "dd", "dt", "hr", "img", "li", "td", "th", "tr", "wbr"})


class TangledMarkupError(WlmError):
    pass


def strip_wikitext(source: str, hidden_namespaces: frozenset[str] = HIDDEN_NAMESPACES) -> str:
    _require_untangled(source)
    # Emphasis is often unbalanced, which derails the parser, so it is removed afterwards.
    text = _render(mwparserfromhell.parse(source, skip_style_tags=True), hidden_namespaces)
    for remnant in (_EMPHASIS_OR_SWITCH, _TABLE_REMNANT, _EMPTIED_BRACKETS):
        text = remnant.sub("", text)
    return text


def _require_untangled(source: str) -> None:
    """Refuse many unclosed brackets or tags: the parser rescans the text for each of them."""
    still_open: Counter[str] = Counter()
    total = 0
    for closing, name, bracket in _OPENING_OR_CLOSING.findall(source):
        kind = name.lower() or _CLOSES.get(bracket, bracket)
        if kind and kind not in _NEVER_CLOSED:
            change = -min(still_open[kind], 1) if closing or bracket in _CLOSES else 1
            still_open[kind] += change
            if (total := total + change) > MOST_OPEN:
                raise TangledMarkupError(
                    f"an article has over {MOST_OPEN} brackets or tags open at once. Remove it."
                )


def _render(code: Any, hidden: frozenset[str]) -> str:
    return "".join(_render_node(node, hidden) for node in code.nodes) if code is not None else ""


def _render_node(node: Any, hidden: frozenset[str]) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            character = node.normalize()
            return "" if "\ud800" <= character <= "\udfff" else character
        case nodes.Heading():
            return _render(node.title, hidden)
        case nodes.Wikilink():
            return _render_link(node, hidden)
        case nodes.ExternalLink():
            return _render(node.title, hidden)
        case nodes.Template():
            return _render_template(node, hidden)
        case nodes.Tag():
            name = str(node.tag).strip().lower()
            if name in _HIDDEN_TAGS:
                return ""
            return " " if node.self_closing else _render(node.contents, hidden)
    return ""


def _render_link(link: Any, hidden: frozenset[str]) -> str:
    prefix, colon, _ = str(link.title).strip().partition(":")
    to_other_language = link.text is None and _INTERLANGUAGE_PREFIX.fullmatch(prefix)
    if colon and (prefix.strip().lower() in hidden or to_other_language):
        return ""
    return _render(link.text or link.title, hidden).lstrip(":")


def _render_template(template: Any, hidden: frozenset[str]) -> str:
    name, _, operand = _render(template.name, hidden).strip().partition(":")
    name = name.lower()
    if name == "formatnum":
        return operand.strip()
    if name in _FIXED:
        return _FIXED[name]
    if not (name in _MEASUREMENTS or name in _FIRST_ARGUMENT or _WRAPPERS.fullmatch(name)):
        return ""
    arguments = [
        _render(argument.value, hidden).strip()
        for argument in template.params
        if str(argument.name).strip().isdigit()
    ]
    if name in _MEASUREMENTS:
        # 1300|mi|km is "1300 mi", and 2|to|3|m|ft is "2 to 3 m".
        is_range = len(arguments) > 1 and arguments[1] in _RANGE_WORDS
        return " ".join(arguments[: 4 if is_range else 2])
    shown = "".join(arguments[:1] if name in _FIRST_ARGUMENT else arguments[-1:])
    return f"As of {shown}" if name == "as of" else shown
