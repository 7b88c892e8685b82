"""A values file: each slot's list, synonyms, type or pattern, in YAML or JSON."""

import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.runtime.values.catalogue import Catalogue

_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


def read_values_file(
    path: Path, slots: Collection[str], intents: Collection[str] = ()
) -> dict[str, Catalogue]:
    """The catalogues in a file. `slots` are those that examples have. Any other needs a type."""
    from fairseq_wlm.runtime.schema.values import BadValuesError, parse_values  # Slow to import.

    # YAML reads all of JSON, but for the pairs of escapes that stand for an emoji.
    lines = [
        _PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), each) for each in read_all_lines(path)
    ]
    root = parse_yaml(
        path, lines, as_nodes=True, remedy="Correct it. A pattern needs single quotes."
    )
    if root is None:
        raise WlmError(f"{path} is empty. Write each slot's name, a colon and its values.")
    try:
        return parse_values(_plain(root, path), slots, intents)
    except BadValuesError as error:
        raise LineError(path, _line_of(root, error.place), error.problem) from error


def _plain(node: Any, path: Path) -> Any:
    """Every scalar stays text, so that `no` and `007` are values like any other."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _plain(value, path) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, path) for each in node.value]
    if not node.style and node.end_mark.line > node.start_mark.line:
        problem = f"{node.value!r:.80} is one value on two lines. Check its commas and indentation."
        raise LineError(path, node.start_mark.line + 1, problem)
    return re.sub("^[\u201c\u2018\u201e](.*)[\u201d\u2019\u201c]$", r"\1", node.value)


def _line_of(node: Any, place: Sequence[str | int]) -> int:
    """The line of the node that these keys and positions lead to, or of the nearest above it."""
    mark = node.start_mark
    for step in place:
        if isinstance(step, int):
            node = node.value[step]
            mark = node.start_mark
        elif found := [pair for pair in node.value if str(pair[0].value) == step]:
            key, node = found[0]
            mark = key.start_mark
    return int(mark.line) + 1
