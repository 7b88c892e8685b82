"""A values file: each slot's list, synonyms, type or pattern, in YAML or JSON."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.values.catalogue import BadValuesError, Catalogue, Place, parse_values


def read_values_file(path: Path, slots: Collection[str]) -> dict[str, Catalogue]:
    """`slots` are those that examples have. Any other needs a type."""
    root = parse_yaml(path, read_all_lines(path), as_nodes=True)
    if root is None:
        raise WlmError(f"{path} is empty. Write each slot's name, a colon and its values.")
    try:
        return parse_values(_plain(root), slots)
    except BadValuesError as error:
        raise LineError(path, _line_of(root, error.place), error.problem) from error


def _plain(node: Any) -> Any:
    """Every scalar stays text, so that `no` and `007` are values like any other."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    return list(map(_plain, node.value)) if isinstance(node, yaml.SequenceNode) else node.value


def _line_of(node: Any, place: Place) -> int:
    mark = node.start_mark
    for step in place:
        if isinstance(step, int):
            node = node.value[step]
            mark = node.start_mark
        elif found := [pair for pair in node.value if str(pair[0].value) == step]:
            key, node = found[0]
            mark = key.start_mark
    return int(mark.line) + 1
