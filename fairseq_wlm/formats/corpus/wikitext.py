"""Convert MediaWiki markup to plain text.

Tables, references, formulas, pictures and most templates are removed. Templates that render as
words are kept, since a gap such as "it is  long" would look to a model like a dropped word.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mwparserfromhell import nodes
from mwparserfromhell.parser import CTokenizer, builder, tokenizer, tokens  # type: ignore[attr-defined]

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
_SHOWN = {"formatnum", *_FIXED, *_MEASUREMENTS, *_FIRST_ARGUMENT}

_INTERLANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")
_TABLE_REMNANT = re.compile(r"^[ \t]*(\{\||[|!]).*$", re.MULTILINE)
_EMPTIED_BRACKETS = re.compile(r" ?\([ ,;]*\)")

MOST_OPEN = 200
_OPENING_OR_CLOSING = re.compile(r"<\w[^<>]*/>|<(/?)([^\s<>/!]\w*)|(<!--|-->|[\[\]{}])")
_CLOSES = {"]": "[", "}": "{", "-->": "<!--"}
_NEVER_CLOSED = frozenset({"br", "dd", "dt", "hr", "img", "li", "td", "th", "tr", "wbr"})

_OPENING_TOKENS = (
    tokens.ArgumentOpen,
    tokens.CommentStart,
    tokens.ExternalLinkOpen,
    tokens.HeadingStart,
    tokens.HTMLEntityStart,
    tokens.TagOpenOpen,
    tokens.TemplateOpen,
    tokens.WikilinkOpen,
)
_CLOSING_TOKENS = (
    tokens.ArgumentClose,
    tokens.CommentEnd,
    tokens.ExternalLinkClose,
    tokens.HeadingEnd,
    tokens.HTMLEntityEnd,
    tokens.TagCloseClose,
    tokens.TagCloseSelfclose,
    tokens.TemplateClose,
    tokens.WikilinkClose,
)
_DEPTH_CHANGES = dict.fromkeys(_OPENING_TOKENS, 1) | dict.fromkeys(_CLOSING_TOKENS, -1)
_TEMPLATE_NAME_ENDS = (tokens.TemplateParamSeparator, tokens.TemplateClose)
_TAG_NAME_ENDS = (tokens.TagAttrStart, tokens.TagCloseOpen, tokens.TagCloseSelfclose)


class TangledMarkupError(WlmError):
    """Markup that would take the parser too long."""


def strip_wikitext(source: str, hidden_namespaces: frozenset[str] = HIDDEN_NAMESPACES) -> str:
    _require_untangled(source)
    text = "".join(_render_element(each, hidden_namespaces) for each in _elements(source))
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


def _elements(source: str) -> Iterator[list[Any]]:
    """Yield the parser's tokens for each outermost element: a text, link, template or the like."""
    # Emphasis is often unbalanced, which derails the parser, so it is removed afterwards.
    context, skip_style_tags = 0, True
    stream = (CTokenizer or tokenizer.Tokenizer)().tokenize(source, context, skip_style_tags)
    start = depth = 0
    for end, kind in enumerate(map(type, stream), 1):
        depth += _DEPTH_CHANGES.get(kind, 0)
        if not depth:
            yield stream[start:end]
            start = end


def _render_element(element: list[Any], hidden: frozenset[str]) -> str:
    """An element's text. Building its tree is most of the cost, so the commonest kinds skip it."""
    first = type(element[0])
    if first is tokens.Text:
        return element[0]["text"]
    if type(element[1]) is tokens.Text:
        name, after_name = element[1]["text"], type(element[2])
        is_plain_link = first is tokens.WikilinkOpen and ":" not in name
        if is_plain_link and after_name is tokens.WikilinkClose:
            return name
        if is_plain_link and after_name is tokens.WikilinkSeparator and len(element) == 5:
            return element[3]["text"].lstrip(":")
        is_template = first is tokens.TemplateOpen and after_name in _TEMPLATE_NAME_ENDS
        if is_template and not _is_shown(name.strip().partition(":")[0].lower()):
            return ""
        is_tag = first is tokens.TagOpenOpen and after_name in _TAG_NAME_ENDS
        if is_tag and name.strip().lower() in _HIDDEN_TAGS:
            return ""
    return _render(builder.Builder().build(element), hidden)


def _is_shown(template: str) -> bool:
    return template in _SHOWN or bool(_WRAPPERS.fullmatch(template))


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
    if not _is_shown(name):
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
