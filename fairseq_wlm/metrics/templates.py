"""Scoring on examples that were drawn from templates, which have the model's own labels."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from fairseq_wlm.runtime.decoding.grammar import Grammar
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.utterance import Utterance

_Labeler = TypeVar("_Labeler", bound=Labeler)


def with_stand_ins(labeler: _Labeler, examples: Iterable[Utterance]) -> _Labeler:
    """The labeler, in a home that has the devices and areas that the examples made up."""
    if (grammar := labeler.domain.grammar) is None:
        return labeler
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for each in examples:
        for name, words, _ in Request.of_utterance(each).slots or ():
            if grammar.filling(name).has_stand_ins:
                values[name][words] = None
    return labeler.with_values({name: list(own) for name, own in values.items()})


def in_template_terms(gold: Request, grammar: Grammar) -> Request:
    """A request as an answer gives it, if it has the labels that were drawn from templates."""
    if (form := grammar.forms.get(gold.intent or "")) is None:
        return gold
    fillers = []
    for name, value, other in gold.slots or ():
        filling = grammar.filling(name)
        fillers.append(Filler(filling.name, value, filling.output(other)))
    fixed = [
        Filler(*each) for each in form.fixed.items() if all(each[0] != e.name for e in fillers)
    ]
    return gold._replace(intent=form.intent, slots=fillers + fixed)
