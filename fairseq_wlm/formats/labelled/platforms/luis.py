"""An app of Microsoft's LUIS, in JSON."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from fairseq_wlm.formats.labelled.offsets import Entity
from fairseq_wlm.formats.labelled.platforms.building import OUT_OF_SCOPE, Builder
from fairseq_wlm.formats.labelled.platforms.files import Files

_CHOICE = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")  # An innermost `(a|b)` or `[a]`.


def recognises(files: Files) -> bool:
    return files.has_keys("luis_schema_version")


def read(files: Files, builder: Builder) -> None:
    app = files.read()
    builder.set_language(app.get("culture"))
    for kind in app.get("closedLists", ()):
        entries = ((each["canonicalForm"], each.get("list")) for each in kind["subLists"])
        builder.add_list(kind["name"], entries, is_closed=True)
    for kind in app.get("regex_entities", ()):
        builder.add_patterns(kind["name"], [kind["regexPattern"]])
    for section in ("closedLists", "regex_entities", "prebuiltEntities"):
        for kind in app.get(section, ()):
            builder.add_slot(kind["name"], kind["name"])
    leaves = [list(_leaves(each.get("entities", ()))) for each in app["utterances"]]
    parents = defaultdict(set)
    for leaf, parent in chain(*leaves):
        parents[leaf["entity"]].add(parent)
    for each, own in zip(app["utterances"], leaves, strict=True):
        entities = []
        for leaf, parent in own:
            name = leaf["entity"]
            # The `City` in `From` is not the one in `To`.
            role = leaf.get("role") or (parent if len(parents[name]) > 1 else None)
            builder.add_slot(slot := f"{name}.{role}" if role else name, name)
            entities.append(entity_at(slot, each["text"], leaf["startPos"], leaf["endPos"] + 1))
        builder.add_marked(intent_named(each["intent"]), each["text"], entities)
    patterns, rng = defaultdict(list), random.Random(0)
    for each in app.get("patterns", ()):
        patterns[intent_named(each["intent"])].append(_as_template(each["pattern"], rng))
    for intent, texts in patterns.items():
        kinds = {name: name.partition(".")[0] for name in re.findall("{(.*?)}", " ".join(texts))}
        for slot, kind in kinds.items():
            builder.add_slot(slot, kind)
        builder.add_templates(intent, texts, kinds)


def intent_named(name: str) -> str:
    return OUT_OF_SCOPE if name == "None" else name


def entity_at(slot: str, text: str, start: int, end: int) -> Entity:
    """The entity between two offsets that count UTF-16's units."""
    encoded = text.encode("utf-16-le")
    if not 0 <= 2 * start < 2 * end <= len(encoded):
        raise ValueError(f"the entity {slot} lies outside {text!r:.80}")
    start, end = (len(encoded[: 2 * edge].decode("utf-16-le")) for edge in (start, end))
    return Entity(slot, start, end)


def _leaves(entities: Sequence[Any], parent: str | None = None) -> Iterator[tuple[Any, str | None]]:
    """A word has one tag, so an entity with parts is read as those. Each comes with its parent."""
    for each in entities:
        if each.get("children"):
            yield from _leaves(each["children"], each["entity"])
        else:
            yield each, parent


def _as_template(pattern: str, rng: random.Random) -> str:
    """One of a pattern's wordings, with `{city:to}` as `{city.to}`."""

    def choose(found: re.Match[str]) -> str:
        return rng.choice(found[1].split("|") if found[2] is None else [*found[2].split("|"), ""])

    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(choose, pattern)
    return re.sub(r"\{([^{}:]*):", r"{\1.", pattern)
