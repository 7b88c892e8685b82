"""A user's YAML, within limits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.json_lines import DEEPEST_NESTING, TOO_DEEP

# Aliases of aliases make a small file stand for a huge one.
MOST_REPEATED = 100_000

_LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(
    path: Path, lines: Sequence[str], as_nodes: bool = False, remedy: str = "Correct it."
) -> Any:
    """Parse YAML into values; or into nodes, which know their lines and keep `no` as text."""
    text = "\n".join(lines)
    try:
        _check_size(path, text)
        if not as_nodes:
            return yaml.load(text, _LOADER)
        _require_distinct_keys(path, root := yaml.compose(text, _LOADER))
        return root
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"not valid YAML ({error.problem}). {remedy}"
        # libyaml looks ahead, and may meet its own limit before we meet ours.
        raise LineError(path, line, TOO_DEEP if "nesting depth" in problem else problem) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise LineError(path, line, "YAML allows no control characters. Remove it.") from error


def _require_distinct_keys(path: Path, node: Any) -> None:
    """Refuse a repeated key, whose last value would silently win."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                problem = f"`{key.value}` is given twice. Join them, or begin a new item with `-`."
                raise LineError(path, key.start_mark.line + 1, problem)
            seen.add(str(key.value))
            _require_distinct_keys(path, value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _require_distinct_keys(path, item)


def _check_size(path: Path, text: str) -> None:
    opened: list[tuple[str | None, int]] = []  # Each with its anchor, and the size before it.
    sizes: dict[str | None, int] = {}
    size = repeated = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.AliasEvent):
            # One that is still open would hold itself.
            growth = sizes.get(event.anchor, MOST_REPEATED + 1)
            size, repeated = size + growth, repeated + growth
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        if len(opened) > DEEPEST_NESTING:
            raise LineError(path, event.start_mark.line + 1, TOO_DEEP)
        if repeated > MOST_REPEATED:
            problem = (
                f"an alias is undefined, or aliases repeat over {MOST_REPEATED:,} characters. "
                "Write them out."
            )
            raise LineError(path, event.start_mark.line + 1, problem)
