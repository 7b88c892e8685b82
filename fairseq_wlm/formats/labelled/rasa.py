"""Rasa's training data: the JSON of its first version, and the YAML of the later ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from yaml import MappingNode, ScalarNode, SequenceNode

from fairseq_wlm.formats.json_lines import list_items, parse_json
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import folded
from fairseq_wlm.formats.labelled.markup import read_rasa_markup
from fairseq_wlm.formats.labelled.records import add_record
from fairseq_wlm.formats.records import Record
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.text.iob import spans

_EXAMPLES = re.compile(r'"common_examples"\s*:\s*\[')


def read_json(lines: Sequence[str], collector: Collector) -> None:
    text = "\n".join(lines)
    content, examples = parse_json(collector.path, text), _EXAMPLES.search(text)
    with collector.at(1):
        if examples is None or not isinstance(content, dict):
            raise BadRecordError('no list of "common_examples". Check the format.')
        try:
            synonyms = {
                folded(synonym): folded(entry["value"])
                for entry in content.get("rasa_nlu_data", content).get("entity_synonyms") or ()
                for synonym in entry["synonyms"]
            }
        except (AttributeError, KeyError, TypeError):
            raise BadRecordError('give each of entity_synonyms "value" and "synonyms".') from None
    for number, example in list_items(text, examples.end() - 1):
        with collector.at(number):
            record = Record.of(collector.path, number, example)
            record.fields["entities"] = record.fields.get("entities") or []
            add_record(record, collector, synonyms)
    _without_unused_tags(collector)


def read_yaml(lines: Sequence[str], collector: Collector) -> None:
    """Synonyms, regular expressions and lookup tables hold no utterances."""
    nlu = _fields(parse_yaml(collector.path, lines, as_nodes=True)).get("nlu")
    with collector.at(1):
        if not isinstance(nlu, SequenceNode):
            raise BadRecordError("no list of intents under `nlu`. Check the format.")
    for item in nlu.value:
        fields = _fields(item)
        if fields.keys() & {"synonym", "regex", "lookup"}:
            continue
        with collector.at(item.start_mark.line + 1):
            intent, examples = fields.get("intent"), fields.get("examples")
            if not isinstance(intent, ScalarNode) or not intent.value or examples is None:
                raise BadRecordError("not an intent. Give it `intent` and `examples`.")
        for number, text in _examples(examples, collector):
            with collector.at(number):
                collector.add(*read_rasa_markup(text, collector), intent.value)
    _without_unused_tags(collector)


def _examples(node: Any, collector: Collector) -> Iterator[tuple[int, str]]:
    if isinstance(node, ScalarNode):
        for number, line in enumerate(node.value.split("\n"), node.start_mark.line + 2):
            with collector.at(number):
                if line.strip() and (node.style == ">" or not line.lstrip().startswith("-")):
                    raise BadRecordError("not an example. Write `examples: |`, then `- text`.")
            if line.strip():
                yield number, line.lstrip()[1:]
        return
    for item in node.value if isinstance(node, SequenceNode) else [node]:
        text = _fields(item).get("text", item)
        with collector.at(item.start_mark.line + 1):
            if not isinstance(text, ScalarNode):
                raise BadRecordError("not an example. Write it under `text`.")
        yield item.start_mark.line + 1, text.value


def _fields(node: Any) -> dict[str, Any]:
    pairs = node.value if isinstance(node, MappingNode) else []
    return {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}


def _without_unused_tags(collector: Collector) -> None:
    """Many assistants have intents alone."""
    if not any(spans(row.utterance.tags or ()) for row in collector.rows):
        collector.rows = [
            replace(row, utterance=replace(row.utterance, tags=None)) for row in collector.rows
        ]
