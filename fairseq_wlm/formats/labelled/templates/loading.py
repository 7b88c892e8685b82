"""The files of a `custom_sentences` folder, or of a language in the intents repository."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hassil import Intents
from hassil.expression import Expression, Group, ListReference, RuleReference, Sentence
from hassil.intents import RangeSlotList, SlotList
from hassil.parse_expression import ParseExpressionError, parse_sentence
from hassil.parser import ParseError
from hassil.util import merge_dict
from home_assistant_intents import get_intents

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.labelled.rasa.project import is_yaml, walk
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.text.numbers.language import language_code

logger = logging.getLogger(__name__)

_OF_THE_HOME = ("name", "area", "floor")
_SHARED = ("lists", "expansion_rules", "skip_words")
_DEEPEST_RULES = 24


@dataclass(frozen=True, eq=False)
class Block:
    """Templates with one meaning."""

    intent: str
    sentences: Sequence[Expression]
    fixed: Mapping[str, Any]
    context: Sequence[str]  # The slots that come from the caller.
    domains: Sequence[str]  # Those that the device in `{name}` may have. Empty stands for any.
    rules: Mapping[str, Sentence]
    lists: Mapping[str, SlotList]
    examples: Sequence[str]

    def list_of(self, reference: ListReference) -> SlotList | None:
        """None for a list that Home Assistant fills in itself, such as the areas."""
        if bounds := reference.get_inline_range():
            return RangeSlotList(reference.list_name, *bounds)
        return self.lists.get(reference.list_name)

    def parts(self, expression: Expression, depth: int = 0) -> Iterator[Expression]:
        """All the words and list references of a template, through its rules."""
        if isinstance(expression, Group):
            for each in expression.items:
                yield from self.parts(each, depth)
        elif isinstance(expression, RuleReference):
            name = expression.rule_name
            if name not in self.rules or depth > _DEEPEST_RULES:
                raise ValueError(f"the rule <{name}> is not under expansion_rules, or holds itself")
            yield from self.parts(self.rules[name].expression, depth + 1)
        else:
            yield expression


class Templates(NamedTuple):
    language: str
    blocks: Sequence[Block]
    skip_words: Sequence[str]


def load(source: Source) -> Templates:
    path = source.path
    files = [source.related(each) for each in (walk(path) if path.is_dir() else [path])]
    contents = {each: _content(each) for each in files if is_yaml(each.path)}
    languages = sorted({str(each["language"]) for each in contents.values() if "language" in each})
    if languages[1:]:
        raise WlmError(f"{path} has {' and '.join(languages)}. Name the folder of one language.")
    (language,) = languages
    root = next((e for e in path.resolve().parents if (e / "intents.yaml").is_file()), None)
    if root is None and any("data" in each for each in contents.values()):
        raise WlmError(
            f"{path} has templates of the intents repository. Name sentences/LANGUAGE, within a "
            "copy that has its intents.yaml, lists and rules."
        )
    shared = _shared(source, root, language, contents)
    combinations = _content(source.related(root / "intents.yaml")) if root else {}
    blocks = []
    for file, content in contents.items():
        with _blamed_on(file):
            for intent, data in _data_in(file.path, content, combinations):
                blocks.append(_block(intent, data, shared, file))
    return Templates(language_code(language), blocks, shared.skip_words)


def _content(file: Source) -> dict[str, Any]:
    content = parse_yaml(file.path, file.lines) or {}
    if not isinstance(content, dict):
        raise LineError(file.path, 1, "not a mapping. Begin it with `language:` and `intents:`.")
    return content


def _shared(
    source: Source, root: Path | None, language: str, own: Mapping[Source, dict[str, Any]]
) -> Intents:
    """The lists, rules and skip words. Custom sentences may use Home Assistant's own too."""
    given: dict[str, Any] = (
        {} if root else get_intents(language_code(language).replace("_", "-")) or {}
    )
    shared = _parsed({key: given[key] for key in _SHARED if key in given})
    patterns = ("lists/*.yaml", f"lists/{language}/*.yaml", f"rules/{language}/*.yaml")
    beside = [source.related(e) for each in patterns if root for e in sorted(root.glob(each))]
    merged: dict[str, Any] = {}
    for file, content in {**{each: _content(each) for each in beside}, **own}.items():
        with _blamed_on(file):
            merge_dict(merged, {key: content[key] for key in _SHARED if content.get(key)})
            _parsed({key: content[key] for key in _SHARED if content.get(key)})
    added = _parsed(merged)
    shared.slot_lists |= added.slot_lists
    shared.expansion_rules |= added.expansion_rules
    shared.skip_words += added.skip_words
    return shared


def _parsed(content: Mapping[str, Any]) -> Intents:
    return Intents.from_dict({"language": "", "intents": {}, **content})


def _data_in(
    path: Path, content: Mapping[str, Any], combinations: Mapping[str, Any]
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each block with its intent. The repository's are put as custom sentences would have them."""
    for intent, own in (content.get("intents") or {}).items():
        yield from ((str(intent), data) for data in own["data"])
    for data in content.get("data", ()):
        intent = path.resolve().parent.name
        combination = combinations[intent]["slot_combinations"][path.stem]
        if isinstance(group := data.get("name_domains"), str):
            data["name_domains"] = combination["name_domain_groups"][group]
        if combination.get("context_area"):
            data.setdefault("requires_context", {})["area"] = {"slot": True}
        yield intent, data


def _block(intent: str, data: Mapping[str, Any], shared: Intents, file: Source) -> Block:
    local = _parsed({key: data[key] for key in _SHARED if key in data})
    required = data.get("requires_context", {})
    inferred = {"domain": data["inferred_domain"]} if "inferred_domain" in data else {}
    domains = data.get("name_domains") or required.get("domain") or ()
    texts = _listed(data["sentences"])
    block = Block(
        intent=intent,
        sentences=[_template(str(each), file) for each in texts],
        fixed={**inferred, **{str(name): own for name, own in data.get("slots", {}).items()}},
        context=[name for name, own in required.items() if own == {"slot": True}],
        domains=sorted(_listed(domains.get("value") if isinstance(domains, dict) else domains)),
        rules=shared.expansion_rules | local.expansion_rules,
        lists=shared.slot_lists | local.slot_lists,
        examples=_listed(data.get("example")),
    )
    for text, sentence in zip(texts, block.sentences, strict=True):
        with _blamed_on(file, str(text)):
            parts = [each for each in block.parts(sentence) if isinstance(each, ListReference)]
        for name in {e.list_name for e in parts if not block.list_of(e)}.difference(_OF_THE_HOME):
            message = (
                "%s: the list %s is not defined. Correct it, or give its values with --values."
            )
            logger.warning(message, file.path, name)
    return block


def _template(text: str, file: Source) -> Expression:
    with _blamed_on(file, text):
        return parse_sentence(text).expression


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) else list(given or ())


@contextmanager
def _blamed_on(file: Source, text: str = "") -> Iterator[None]:
    """hassil checks nothing, so a fault in a file comes as whatever error it causes."""
    try:
        yield
    except (ParseError, ParseExpressionError):
        problem = "a template's brackets do not match"
    except KeyError as error:
        problem = f"{error} is missing"
    except (AssertionError, AttributeError, TypeError, ValueError) as error:
        problem = f"not templates as hassil reads them ({error})"
        if "'bool'" in problem:
            problem = "YAML reads a bare on, off, yes or no as true or false, so quote such a value"
    else:
        return
    line = next((number for number, each in enumerate(file.lines, 1) if text in each), 1)
    raise LineError(file.path, line, f"{problem}. Correct it.")
