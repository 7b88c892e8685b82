"""The YAML of Rasa's second and third versions. Stories, rules and responses have no examples."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from yaml import MappingNode, ScalarNode, SequenceNode

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.markup import read_rasa_markup
from fairseq_wlm.formats.yaml_file import parse_yaml

_KINDS = ("intent", "synonym", "regex", "lookup")
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_ESCAPES = re.compile(r"(?<!\\)(?:\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5})+")


def read(lines: Sequence[str], collector: Collector) -> None:
    if all(line.isascii() for line in lines):
        lines = [_ESCAPES.sub(_unescaped, line) for line in lines]
    nlu = _fields(parse_yaml(collector.path, lines, as_nodes=True)).get("nlu")
    if nlu is None or nlu.tag == _NULL:
        return
    with collector.at(_line(nlu)):
        if not isinstance(nlu, SequenceNode):
            raise BadRecordError("no list of intents under `nlu`. Begin each with `- intent:`.")
    for item in nlu.value:
        _read_block(item, collector)


def _read_block(block: Any, collector: Collector) -> None:
    fields = _fields(block)
    kind = next((kind for kind in _KINDS if kind in fields), None)
    if kind is None or not (name := _text(fields[kind])):
        what = "blocks that name no intent, synonym, regex or lookup, left out"
        collector.at(_line(block)).repaired(what)
        return
    examples = list(_examples(fields.get("examples"), collector))
    texts, values = [text for _, text in examples], collector.values
    if not examples:
        collector.at(_line(block)).repaired(f"{kind} blocks with no examples, left out")
    elif kind == "intent":
        for number, text in examples:
            with collector.at(number):
                collector.add(*read_rasa_markup(text, collector), name)
    elif kind == "synonym":
        values.synonyms.update(dict.fromkeys(texts, name))
    else:
        (values.regexes if kind == "regex" else values.lookups).setdefault(name, []).extend(texts)


def _examples(node: Any, collector: Collector) -> Iterator[tuple[int, str]]:
    found: Iterator[tuple[int, str]] = iter(())
    if isinstance(node, ScalarNode):
        found = _dashed_lines(node, collector)
    elif node is not None:
        items = node.value if isinstance(node, SequenceNode) else [node]
        found = ((_line(item), _text(_fields(item).get("text", item))) for item in items)
    for number, text in found:
        if text:
            yield number, text
        else:
            collector.at(number).repaired("examples with no text, left out")


def _dashed_lines(node: Any, collector: Collector) -> Iterator[tuple[int, str]]:
    lines = _text(node) and node.value.splitlines()
    for number, line in enumerate(map(str.strip, lines), _line(node) + (node.style in ("|", ">"))):
        if line.startswith("-"):
            if node.style == ">" and " - " in line:
                collector.at(number).repaired("examples that `>` joins into one; `|` would not")
            yield number, line[1:].strip()
        elif line:
            collector.at(number).repaired("lines of examples that begin with no dash, left out")


def _fields(node: Any) -> dict[str, Any]:
    merged, own = {}, {}
    for key, value in node.value if isinstance(node, MappingNode) else ():
        if key.tag == _MERGE:
            for each in reversed(value.value if isinstance(value, SequenceNode) else [value]):
                merged.update(_fields(each))
        elif isinstance(key, ScalarNode):
            own[key.value] = value
    return merged | own


def _text(node: Any) -> str:
    return node.value.strip() if isinstance(node, ScalarNode) and node.tag != _NULL else ""


def _line(node: Any) -> int:
    return node.start_mark.line + 1


def _unescaped(escapes: re.Match[str]) -> str:
    """The text with its escapes read, as Rasa reads them in ASCII, unless the YAML would change."""
    halves = escapes[0].encode().decode("unicode_escape")
    try:
        text = halves.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        return escapes[0]
    return escapes[0] if re.search("[\x00-\x9f\u2028\u2029\ufeff\ufffe\uffff]", text) else text
