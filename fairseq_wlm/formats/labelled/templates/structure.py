"""The labels, slots, catalogues and grammar of some templates."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    RuleReference,
    TextChunk,
)
from hassil.intents import RangeFractionType, RangeSlotList, SlotList, TextSlotList
from hassil.sample import sample_expression

from fairseq_wlm.formats.labelled.templates.loading import Block
from fairseq_wlm.runtime.decoding.grammar import Filling, Form, Frame, Grammar
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.cue_words import bare_words
from fairseq_wlm.text.words import scored_words, tidy

_Slot = tuple[Filling, Catalogue]


class Structure:
    """The model has a slot for each list that fills one of the user's, unless two can be joined.

    `open` is the state `on` of a sensor and `open` of a cover, so those are `state` and
    `state:cover_states`.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._slots: dict[str, _Slot] = {}
        self._names: dict[tuple[str, str, int], str] = {}
        references = [
            (block, part)
            for block in blocks
            for sentence in block.sentences
            for part in block.parts(sentence)
            if isinstance(part, ListReference) and not part.is_capture
        ]
        # A list that has its slot's name keeps it, so that `--values` and calls can give `name`.
        for block, each in sorted(references, key=lambda e: e[1].list_name != e[1].slot_name):
            if (key := _key(block, each)) not in self._names:
                self._names[key] = self._add(each, _slot_for(block, each))

    def slot_of(self, block: Block, reference: ListReference) -> str | None:
        """None for words that are captured only for the response."""
        return self._names.get(_key(block, reference)) if not reference.is_capture else None

    def catalogues(self) -> dict[str, Catalogue]:
        return {name: own for name, (_, own) in self._slots.items() if own.is_declared}

    def grammar(self, skip_words: Sequence[str]) -> Grammar:
        words: dict[tuple[str, tuple[str, ...], tuple[str, ...]], set[str]] = defaultdict(set)
        for block in self._blocks:
            for sentence in block.sentences:
                for slots in self._slot_sets(block, sentence):
                    own = words[label_of(block), slots, tuple(block.domains)]
                    own.update(_words(block, sentence))
        by_label = defaultdict(list)
        for (label, slots, domains), own in words.items():
            by_label[label].append(Frame(list(slots), list(domains), sorted(own)))
        return Grammar(
            forms={
                label_of(e): Form(
                    e.intent, e.fixed, e.context, sorted(by_label[label_of(e)], key=repr)
                )
                for e in self._blocks
            },
            fillings={name: filling for name, (filling, _) in self._slots.items()},
            skip_words=sorted({*bare_words(" ".join(skip_words).split())}),
        )

    def _add(self, reference: ListReference, slot: _Slot) -> str:
        filling, catalogue = slot
        for name, (other, own) in self._slots.items():
            if other.name == filling.name and (own, other) == (catalogue, filling):
                return name
            if other.name == filling.name and _can_join(own, catalogue):
                outputs = {**other.outputs, **filling.outputs}
                listed = {**own.listed, **catalogue.listed}
                domains = {**own.domains, **catalogue.domains}
                self._slots[name] = Filling(other.name, outputs=outputs), _closed(listed, domains)
                return name
        name = "_".join(filling.name.split())
        while name in self._slots:
            name += ":" + "_".join(reference.list_name.split())
        self._slots[name] = slot
        return name

    def _slot_sets(self, block: Block, expression: Expression) -> set[tuple[str, ...]]:
        if isinstance(expression, RuleReference):
            return self._slot_sets(block, block.rules[expression.rule_name].expression)
        if isinstance(expression, ListReference) and (slot := self.slot_of(block, expression)):
            return {(slot,)}
        if not isinstance(expression, Group):
            return {()}
        inner = [self._slot_sets(block, each) for each in expression.items]
        if isinstance(expression, Alternative):
            return set().union(*inner)
        return {tuple(sorted(sum(each, ()))) for each in product(*inner)}


def label_of(block: Block) -> str:
    """The model's class for a block, such as `HassTurnOn domain=light area=?`."""
    fixed = (f"{name}={_as_text(value)}" for name, value in sorted(block.fixed.items()))
    return tidy(" ".join([block.intent, *fixed, *(f"{name}=?" for name in block.context)]))


def wordings_of(block: Block, listed: TextSlotList) -> Iterator[tuple[str, Any, Any]]:
    """Each wording of a list, with its value and its domain."""
    for each in listed.values:
        for said in sample_expression(each.text_in, expansion_rules=dict(block.rules)):
            if wording := tidy(said):
                value = wording if each.value_out is None else each.value_out
                yield wording, value, (each.context or {}).get("domain")


def _key(block: Block, reference: ListReference) -> tuple[str, str, int]:
    """A block may have a list of its own, under the name of a shared one."""
    return reference.slot_name, reference.list_name, id(block.lists.get(reference.list_name))


def _slot_for(block: Block, reference: ListReference) -> _Slot:
    name = reference.slot_name
    listed: SlotList | None = block.list_of(reference)
    if isinstance(listed, RangeSlotList):
        fractions = RangeFractionType.get_fractions(listed.fraction_type)
        step = fractions[0] if fractions else listed.step
        catalogue = Catalogue(type="number", minimum=listed.start, maximum=listed.stop, step=step)
        return Filling(name, multiplier=listed.multiplier or 1), catalogue
    if isinstance(listed, TextSlotList):
        found = list(wordings_of(block, listed))
        outputs = {_as_text(value): value for _, value, _ in found if not isinstance(value, str)}
        return Filling(name, outputs=outputs), _closed(
            listed={wording: _as_text(value) for wording, value, _ in found},
            domains={_as_text(value): [domain] for _, value, domain in found if domain},
        )
    if listed is None:
        return Filling(name, has_stand_ins=True), _closed({}, {})
    return Filling(name), Catalogue()  # A wildcard takes any words.


def _closed(listed: dict[str, str], domains: dict[str, Sequence[str]]) -> Catalogue:
    return Catalogue(listed, closed=True, is_whole=True, domains=domains)


def _can_join(one: Catalogue, other: Catalogue) -> bool:
    agree = all(one.listed.get(wording, value) == value for wording, value in other.listed.items())
    return bool(one.listed and other.listed and agree)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _words(block: Block, sentence: Expression) -> Iterator[str]:
    for part in block.parts(sentence):
        if isinstance(part, TextChunk):
            yield from filter(None, bare_words(scored_words(part.text)))
        elif isinstance(part, ListReference) and part.is_capture:  # It fills no slot.
            listed = block.list_of(part)
            for wording, *_ in (
                wordings_of(block, listed) if isinstance(listed, TextSlotList) else ()
            ):
                yield from bare_words(scored_words(wording))
