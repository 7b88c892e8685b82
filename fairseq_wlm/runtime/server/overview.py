"""What a model understands, for `GET /model` and the page."""

from ...text.request import means_out_of_scope
from ..labeler import Labeler
from ..schema.service import KnownIntent, Overview

_MOST_EXAMPLES = 2  # Of an intent.


def overview_of(labeler: Labeler, name: str) -> Overview:
    """It shows only examples that the model acts on, so none has a value that is off its list."""
    domain, grammar = labeler.domain, labeler.domain.grammar
    intents: dict[str, KnownIntent] = {}
    for label in (each for each in labeler.labels.intents if not means_out_of_scope(each)):
        intent, slots = label, [*domain.shapes.get(label, ())]
        if grammar:
            form = grammar.forms[label]
            intent, slots = form.intent, [*(grammar.filling(e).name for e in slots), *form.fixed]
        known = intents.setdefault(intent, KnownIntent(name=intent, slots=[], examples=[]))
        known["slots"] = sorted({*known["slots"], *slots})
        for text in domain.samples.get(label, ()):
            if len(known["examples"]) < _MOST_EXAMPLES and _is_served(labeler, text, intent):
                known["examples"].append(text)
    return Overview(name=name, language=domain.language, intents=list(intents.values()))


def _is_served(labeler: Labeler, text: str, intent: str) -> bool:
    answer = labeler.predict(text)
    return answer["intent"] == intent and answer["decision"] == "act"
