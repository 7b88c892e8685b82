"""What all the tools have in common: slots with types, and examples or templates that use them."""

import logging
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import Piece, tag_pieces
from fairseq_wlm.formats.labelled.offsets import Entity
from fairseq_wlm.formats.labelled.rasa import label_alike
from fairseq_wlm.formats.labelled.stand_ins import stand_ins
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.words import tidy

logger = logging.getLogger(__name__)

OUT_OF_SCOPE = "out_of_scope"
_FILLED_PER_INTENT = 60  # An intent with fewer templates has each filled in several times.
_MOST_FILLS = 6
# Each tool's built-in types, in lower case and without a prefix such as `AMAZON.` or `@sys.`.
_TYPES = {
    "number": "number number-integer cardinal four_digit_number percentage",
    "ordinal": "ordinal ordinalv2",
    "money": "money currency unit-currency amountofmoney",
    "date": "date",
    "time": "time",
    "duration": "duration",
    "period": "date-period time-period dateperiod timeperiod",
}
_PREFIX = re.compile(r"^(amazon\.|sys\.|snips/|quantity\.|builtin\.)", re.IGNORECASE)


class Builder:
    def __init__(self, path: Path) -> None:
        self.collector = Collector(path)
        self.current = ""  # The example being read.
        self._types: dict[str, Catalogue] = {}
        self._uses: dict[str, dict[str, None]] = defaultdict(dict)  # The types of each slot.
        self._required: dict[str, list[str]] = defaultdict(list)
        self._rng = random.Random(0)

    def set_language(self, language: str | None) -> None:
        self.collector.values.language = language

    def add_list(
        self, kind: str, entries: Iterable[tuple[str, Iterable[str] | None]], is_closed: bool
    ) -> None:
        """Define a type by its values, each with its synonyms."""
        listed: dict[str, str] = {}
        for value, synonyms in entries:
            listed |= {tidy(e): tidy(value) for e in synonyms or () if e.strip()}
            listed |= {tidy(value): tidy(value)} if value.strip() else {}
        self._types[kind] = Catalogue(listed, closed=is_closed and bool(listed))

    def add_patterns(self, kind: str, patterns: Sequence[str]) -> None:
        patterns = [
            re.sub(r"\(\?<(?=\w)", "(?P<", each) for each in patterns
        ]  # As .NET names a group.
        for each in patterns:
            try:
                re.compile(each)
            except re.error as error:
                raise ValueError(f"the pattern {each!r} of {kind}: {error}") from error
        self._types[kind] = Catalogue(patterns=patterns, type="pattern")

    def add_slot(self, slot: str, kind: str, required_by: str | None = None) -> None:
        self._uses[_as_tagged(slot)][kind] = None
        self._required[_as_tagged(slot)] += [required_by] if required_by else []

    def add_example(self, intent: str, pieces: Sequence[Piece], split: str | None = None) -> None:
        self.current = "".join(each.text for each in pieces)
        if self.current.strip():
            collector = self.collector.at(len(self.collector.rows) + 1)
            collector.add(*tag_pieces(pieces, collector), intent, split=split)

    def add_marked(
        self, intent: str, text: str, entities: Sequence[Entity], split: str | None = None
    ) -> None:
        """Add an example as LUIS and CLU have it: they find lists and patterns without labels."""
        self.current, marked = text, sorted(entities, key=lambda each: each.start)
        if any(one.end > other.start for one, other in pairwise(marked)):
            self.collector.at(len(self.collector.rows) + 1).repaired("inner entities, left out")
        taken: list[Entity] = []
        for each in (*_longest_first(marked), *_longest_first(self._unlabelled(text))):
            if all(each.end <= other.start or other.end <= each.start for other in taken):
                taken.append(each)
        pieces, done = [], 0
        for name, start, end, *_ in sorted(taken, key=lambda each: each.start):
            pieces += [Piece(text[done:start]), Piece(text[start:end], name)]
            done = end
        self.add_example(intent, [*pieces, Piece(text[done:])], split)

    def add_templates(self, intent: str, texts: Sequence[str], kinds: Mapping[str, str]) -> None:
        """Add sentences such as `fly to {city}`, given the type of each slot."""
        if not texts:
            logger.warning("%s: %s has no examples, and is left out.", self.collector.path, intent)
        for text in texts:
            self.current, parts = text, re.split(r"\{([^{}]*)\}", text)
            if unknown := [name for name in parts[1::2] if name not in kinds]:
                raise BadRecordError(f"the slot {unknown[0]!r} has no type. Define it.")
            fills = min(max(_FILLED_PER_INTENT // len(texts), 1), _MOST_FILLS)
            for pieces in dict.fromkeys(self._filled(parts, kinds) for _ in range(fills)):
                self.add_example(intent, pieces)

    def finish(self) -> Collector:
        collector = self.collector
        tagged = {tag[2:] for row in collector.rows for tag in row.utterance.tags or ()}
        intents = {row.utterance.intent for row in collector.rows}
        for slot, kinds in self._uses.items():
            catalogue = self._joined(slot, list(kinds))
            required = [each for each in self._required[slot] if each in intents]
            if any(re.search("date.?time", each, re.IGNORECASE) for each in kinds):
                message = "%s: %s may be a date, a time or a period. Give it a type in --values."
                logger.warning(message, collector.path, slot)
            if slot in tagged or catalogue.type:
                collector.values.declare(slot, replace(catalogue, required=required or None))
            else:
                logger.warning("%s: no example has %s, so it is left out.", collector.path, slot)
        if not collector.values.declared:
            label_alike([collector])
        collector.finish()
        return collector

    def _joined(self, slot: str, kinds: Sequence[str]) -> Catalogue:
        """The catalogue of a slot, which may have another type in each intent."""
        own = list(map(self._catalogue, kinds))
        if len({each.type for each in own}) > 1:
            message = "%s: %s has the types %s, so its words are given as heard. Rename one use."
            logger.warning(message, self.collector.path, slot, " and ".join(kinds))
            return Catalogue()
        return Catalogue(
            listed={wording: value for each in own for wording, value in each.listed.items()},
            patterns=[pattern for each in own for pattern in each.patterns],
            closed=all(each.closed for each in own) or None,
            type=own[0].type,
        )

    def _catalogue(self, kind: str) -> Catalogue:
        if kind in self._types:
            return self._types[kind]
        built_in = _PREFIX.sub("", kind).lower()
        return Catalogue(type=next((e for e in _TYPES if built_in in _TYPES[e].split()), None))

    def _unlabelled(self, text: str) -> Iterable[Entity]:
        for slot in (each for each in self._uses if "." not in each):  # A role needs its label.
            for own in map(self._catalogue, self._uses[slot]):
                listed = (each for each in own.listed if each.lower() in text.lower())
                for pattern in (*map(re.escape, listed), *own.patterns):
                    for found in re.finditer(pattern, text, re.IGNORECASE):
                        start, end = found.span()
                        beside = text[max(start - 1, 0) : start] + text[end : end + 1]
                        if start < end and not re.search(r"[^\W\u0e00-\u9fff]", beside):
                            yield Entity(slot, start, end)

    def _filled(self, parts: Sequence[str], kinds: Mapping[str, str]) -> tuple[Piece, ...]:
        """`parts` are words and the names of slots, by turns."""
        return tuple(
            Piece(self._rng.choice(self._values(kinds[part])), part) if place % 2 else Piece(part)
            for place, part in enumerate(parts)
        )

    def _values(self, kind: str) -> Sequence[str]:
        catalogue, ours = self._catalogue(kind), stand_ins()
        is_english = (self.collector.values.language or "en").startswith("en")
        if catalogue.listed and not _PREFIX.match(kind):  # A built-in list is only added to.
            return list(catalogue.listed)
        if catalogue.patterns:
            return ours["codes"]
        if catalogue.type in ours["types"]:
            words = ours["types"][catalogue.type] if is_english else []
            return words + ours["digits"][catalogue.type]
        named = (own for word, own in ours["kinds"].items() if word in kind.lower())
        return [*next(named, ours["anything"]), *catalogue.listed]


def _as_tagged(slot: str) -> str:
    return "_".join(tidy(slot).split())


def _longest_first(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda each: each.start - each.end)
