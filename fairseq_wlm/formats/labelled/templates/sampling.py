"""Labelled sentences, drawn from templates. hassil's own sampler lists them all, without labels."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from hassil import Intents, recognize_best
from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    Sentence,
    TextChunk,
)
from hassil.intents import Intent, IntentData, RangeSlotList, TextSlotList, WildcardSlotList

from fairseq_wlm.formats.labelled.collector import Collector
from fairseq_wlm.formats.labelled.entities import Piece, tag_pieces
from fairseq_wlm.formats.labelled.stand_ins import stand_ins
from fairseq_wlm.formats.labelled.templates.loading import Block, Templates
from fairseq_wlm.formats.labelled.templates.structure import Structure, label_of, wordings_of

_DRAWS = range(4, 17)  # Of a template: one for each of its parts, within these limits.
_LEAST_OF_A_LABEL = 80
_MOST_IN_ALL = 9_000
_SKIP_WORD_SHARE = 0.1
_COMMAND = "conversation_command"  # The slot for what a timer is to do when it ends.


def add_samples(templates: Templates, structure: Structure, collector: Collector) -> None:
    sampler = _Sampler(templates, structure)
    by_label: dict[str, list[tuple[Block, Expression]]] = defaultdict(list)
    for block in templates.blocks:
        for each in block.sentences:
            count = min(max(len([*block.parts(each)]), _DRAWS[0]), _DRAWS[-1])
            by_label[label_of(block)] += [(block, each)] * count
    share = min(_MOST_IN_ALL / max(sum(map(len, by_label.values())), 1), 1)
    for label, draws in by_label.items():
        count = max(round(share * len(draws)), _LEAST_OF_A_LABEL)
        for place in range(count):
            pieces = sampler.sentence(*draws[place * len(draws) // count])
            if "".join(each.text for each in pieces).strip():
                # A template that cuts a word, as in `5-minute`, is no fault to warn of.
                words, tags = tag_pieces(pieces, unheeded := Collector(collector.path))
                collector.at(len(collector.rows) + 1).text = unheeded.text
                collector.add(words, tags, label)


class _Sampler:
    def __init__(self, templates: Templates, structure: Structure) -> None:
        self._templates, self._structure = templates, structure
        self._rng = random.Random(0)
        self._examples: dict[tuple[str, str], list[str]] = defaultdict(list)
        for block in templates.blocks:
            for name, words in _values_in_examples(block, templates.language):
                self._examples[name, _domain_key(block, name)].append(words)
        self._wordings = cache(self._wordings_of)

    def sentence(self, block: Block, template: Expression) -> list[Piece]:
        pieces, rng = [*self._drawn(block, template)], self._rng
        if self._templates.skip_words and rng.random() < _SKIP_WORD_SHARE:
            skipped = Piece(f" {rng.choice(self._templates.skip_words)} ")
            pieces.insert(rng.choice([0, 0, len(pieces)]), skipped)
        return pieces

    def _drawn(self, block: Block, expression: Expression) -> Iterator[Piece]:
        if isinstance(expression, TextChunk):
            yield Piece(expression.original_text)
        elif isinstance(expression, RuleReference):
            yield from self._drawn(block, block.rules[expression.rule_name].expression)
        elif isinstance(expression, ListReference):
            yield Piece(self._value(block, expression), self._structure.slot_of(block, expression))
        elif isinstance(expression, Group):
            for each in self._chosen(expression):
                yield from self._drawn(block, each)

    def _chosen(self, group: Group) -> Sequence[Expression]:
        if isinstance(group, Permutation):
            return self._rng.sample(group.items, len(group.items))
        return [self._rng.choice(group.items)] if isinstance(group, Alternative) else group.items

    def _value(self, block: Block, reference: ListReference) -> str:
        listed, rng = block.list_of(reference), self._rng
        if isinstance(listed, RangeSlotList):
            # People ask for small and round numbers far more often than for the rest.
            numbers = range(listed.start, listed.stop + 1, listed.step)
            usual = rng.choice([numbers, numbers[:5], [each for each in numbers if each % 5 == 0]])
            is_half = listed.fraction_type and rng.random() < 0.1
            return f"{rng.choice(usual or numbers)}{'.5' if is_half else ''}"
        if isinstance(listed, TextSlotList) and self._wordings(block, reference.list_name):
            return rng.choice(self._wordings(block, reference.list_name))
        if reference.slot_name == _COMMAND:
            others = [each for each in self._templates.blocks if each.intent != block.intent]
            if others := [each for each in others if each.fixed or each.domains]:
                other = rng.choice(others)
                pieces = self._drawn(other, rng.choice(other.sentences))
                return " ".join("".join(each.text for each in pieces).split())
        return self._stand_in(block, reference.list_name)

    def _wordings_of(self, block: Block, name: str) -> list[str]:
        listed = block.lists[name]
        assert isinstance(listed, TextSlotList)
        found = wordings_of(block, listed)
        return [e for e, _, own in found if not (own and block.domains) or own in block.domains]

    def _stand_in(self, block: Block, name: str) -> str:
        """A value for a wildcard, or for a list that comes later."""
        rng, ours = self._rng, stand_ins()
        given = self._examples.get((name, _domain_key(block, name)))
        is_english = self._templates.language.startswith("en")
        if given and rng.random() < (0.2 if is_english else 0.6):
            return rng.choice(given)
        if name != "name":
            return str(rng.choice(ours["lists"].get(name, ours["anything"])))
        known = [each for each in block.domains if each in ours["devices"]]
        device = rng.choice(ours["devices"][rng.choice(known or [*ours["devices"]])])
        return device.format(area=rng.choice(ours["lists"]["area"]))


def _domain_key(block: Block, name: str) -> str:
    return " ".join(block.domains) if name == "name" else ""


def _values_in_examples(block: Block, language: str) -> Iterator[tuple[str, str]]:
    """The names and wildcards in a block's own examples, which are in its language."""
    references = {
        part.slot_name: part.list_name
        for each in block.sentences
        for part in block.parts(each)
        if isinstance(part, ListReference)
        if isinstance(block.list_of(part), WildcardSlotList | None)
    }
    if not (references and block.examples):
        return
    lists = {**block.lists, **{name: WildcardSlotList(name) for name in references.values()}}
    data = IntentData(sentence_texts=[])
    data.sentences.extend(map(Sentence, block.sentences))
    intents = Intents(language, {"": Intent("", [data])}, lists, dict(block.rules))
    for example in block.examples:
        if result := recognize_best(example, intents):
            found = (each for each in result.entities_list if each.name in references)
            yield from ((references[e.name], e.text.strip()) for e in found if e.text.strip())
