"""An answer in the terms of the templates that a model learned from, and not in its own labels."""

from collections import Counter
from typing import Any

from .decoding.grammar import Grammar
from .schema.answer import Answer, Doubt, RankedIntent, Slot


def in_template_terms(answer: Answer, grammar: Grammar) -> None:
    """Change the answer's intents, slots and values. Its `tags` stay the model's."""
    requests: list[Any] = [answer, *answer["requests"]]
    for each in requests:
        form = grammar.forms[each["intent"]]
        fixed = [
            Slot(name=name, value="", start=0, end=0, resolved=value, match="fixed", confidence=1.0)
            for name, value in form.fixed.items()
        ]
        said = [_slot(slot, grammar) for slot in each["slots"]]
        each["intent"] = form.intent
        each["slots"] = said + [e for e in fixed if all(e["name"] != s["name"] for s in said)]
        each["excluded"] = [_slot(slot, grammar) for slot in each["excluded"]]
        each["doubts"] = [_doubt(doubt, grammar) for doubt in each["doubts"]]
    shares: Counter[str] = Counter()
    for ranked in answer["intent_ranking"]:
        shares.update({grammar.forms[ranked["name"]].intent: ranked["confidence"]})
    answer["intent_ranking"] = [
        RankedIntent(name=name, confidence=min(round(share, 4), 1))
        for name, share in shares.most_common()
    ]


def _slot(slot: Slot, grammar: Grammar) -> Slot:
    filling = grammar.filling(slot["name"])
    return {**slot, "name": filling.name, "resolved": filling.output(slot["resolved"])}


def _doubt(doubt: Doubt, grammar: Grammar) -> Doubt:
    if doubt["slot"] is None:
        intents = (grammar.forms[str(each)].intent for each in doubt["options"])
        return {**doubt, "options": list(dict.fromkeys(intents))}
    filling = grammar.filling(doubt["slot"])
    return {**doubt, "slot": filling.name, "options": list(map(filling.output, doubt["options"]))}
