"""What a labeler knows of its task beside its weights: values, words and the shapes of requests."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from ...text.iob import spans
from ...text.normalization import Normalization
from ...text.utterance import Utterance
from ...text.words import (
    DEFAULT_LANGUAGE,
    UNKNOWN_LANGUAGE,
    WordSplitter,
    at_spaces,
    comparable,
    join_words,
    scored_words,
)
from ..values.catalogue import LONGEST_VALUE, Catalogue
from ..values.pronouncing import is_english_text
from .grammar import Grammar
from .habits import Habits, learn_habits
from .scope import Scope
from .weights import Weights, default_weights

MOST_COUNTED = 2  # A slot comes in a request never, once, or more often.
_RARE = 0.03
_SAMPLES = 3
_MOST_PREDICTABLE = 3  # Real speakers use more words than any set of examples.
INITIALS = re.compile(r"\b\w\. ?\w\.$")


@dataclass(frozen=True)
class Domain:
    """The catalogues, the language and all that was learned from the examples but weights."""

    catalogues: Mapping[str, Catalogue] = field(default_factory=dict)
    words: frozenset[str] = frozenset()  # The words of the training examples.
    # For each intent and slot: how many training requests have it never, once, and more often.
    shapes: Mapping[str, Mapping[str, Sequence[int]]] = field(default_factory=dict)
    # The strongest normalization that barely changes the training text. Applied to a recogniser's
    # text, it gives the case, punctuation and numbers that training had.
    style: Normalization = Normalization.NONE
    language: str = DEFAULT_LANGUAGE
    weights: Weights = field(default_factory=default_weights)
    scope: Scope | None = None
    examples: Mapping[str, int] = field(default_factory=dict)  # How many there were, by intent.
    habits: Mapping[str, Habits] = field(default_factory=dict)  # By intent.
    samples: Mapping[str, Sequence[str]] = field(default_factory=dict)  # To show, by intent.
    grammar: Grammar | None = None  # If the examples were drawn from templates.

    @classmethod
    def learn(
        cls,
        examples: Sequence[Utterance],
        normalization: Normalization = Normalization.NONE,
        language: str | None = None,
        splitter: WordSplitter = at_spaces,
    ) -> "Domain":
        """The domain of `examples` as the user wrote them, for a model with `normalization`."""
        language = language or language_of_examples(examples, normalization)
        as_read = [each.as_read_by(splitter) for each in examples]
        style = (
            _style_of(as_read, language) if normalization is Normalization.NONE else normalization
        )
        wordings: dict[str, Counter[str]] = defaultdict(Counter)
        counts: dict[str, list[Counter[str]]] = defaultdict(list)
        for each in examples:
            found = spans(each.tags or ())
            counts[each.intent or ""].append(Counter(span.name for span in found))
            for name, start, end in found:
                text = join_words(each.words[start:end])
                # The last word's mark ends the sentence. Within it, as in `d.c.`, one may belong.
                is_last = end == len(each.words) and not INITIALS.search(text)
                is_sentences = is_last or not text.endswith(".")
                wordings[name][text.rstrip(",;:!?" + "." * is_sentences) or text] += 1
        seen = {name: _by_commonest(each) for name, each in wordings.items()}
        catalogues = {name: Catalogue(seen=_with_other_roles(name, seen)) for name in seen}
        words = frozenset(
            comparable(word) for each in as_read for word in style.apply(each.words).tokens
        )
        shapes = {intent: _shape(requests) for intent, requests in counts.items()}
        sizes = {intent: len(requests) for intent, requests in counts.items() if intent}
        return cls(
            catalogues=catalogues,
            words=words,
            shapes=shapes,
            style=style,
            language=language,
            examples=sizes,
            habits=learn_habits(as_read, language),
            samples=_samples(examples),
        )

    @cached_property
    def labelled_slots(self) -> frozenset[str]:
        """The slots of which training had examples."""
        return frozenset(name for name, each in self.catalogues.items() if each.seen)

    @cached_property
    def carrier_words(self) -> frozenset[str]:
        """The words of the examples that were in no slot's value."""
        wordings = {wording for each in self.catalogues.values() for wording in each.seen}
        in_values = self.style.apply([word for each in wordings for word in scored_words(each)])
        return self.words.difference(map(comparable, in_values.tokens))

    @cached_property
    def predictability(self) -> float:
        """How much of a surprise a new word is, in nats. It is none where each example had one."""
        count = sum(self.examples.values()) or sum(map(sum, self.shapes.get("", {}).values()))
        return min(math.log1p(count / max(len(self.carrier_words), 1)), _MOST_PREDICTABLE)

    def intents_with(self, slots: Collection[str]) -> list[str]:
        """The intents whose examples have any of some slots."""
        return [intent for intent, own in self.shapes.items() if not own.keys().isdisjoint(slots)]

    def lacks(self, tokens: Sequence[str]) -> bool:
        """Whether any token is out of vocabulary. With no stored words, none is."""
        return bool(self.words) and not self.words.issuperset(map(comparable, tokens))

    def with_values(self, more: Mapping[str, Catalogue]) -> "Domain":
        joined = {name: self.catalogues.get(name, Catalogue()) | more[name] for name in more}
        return replace(self, catalogues={**self.catalogues, **joined})

    def go_together(self, slots: Collection[str]) -> bool:
        """Whether one intent's examples have all these slots, leaving aside any that none has."""
        labelled = self.labelled_slots.intersection(slots)
        return not labelled or any(labelled <= each.keys() for each in self.shapes.values())

    def state(self) -> dict[str, Any]:
        return {
            "catalogues": {name: asdict(each) for name, each in sorted(self.catalogues.items())},
            "words": sorted(self.words),
            "shapes": self.shapes,
            "style": self.style.value,
            "language": self.language,
            "weights": self.weights.state(),
            "scope": self.scope and self.scope.state(),
            "examples": self.examples,
            "habits": {intent: asdict(each) for intent, each in self.habits.items()},
            "samples": self.samples,
            "grammar": self.grammar and self.grammar.state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Domain":
        return cls(
            catalogues={name: Catalogue(**each) for name, each in state["catalogues"].items()},
            words=frozenset(state["words"]),
            shapes=state["shapes"],
            style=Normalization(state["style"]),
            language=state["language"],
            weights=Weights.from_state(state["weights"]),
            scope=Scope.from_state(state["scope"]) if state["scope"] else None,
            examples=state["examples"],
            habits={intent: Habits(**each) for intent, each in state["habits"].items()},
            samples=state["samples"],
            grammar=Grammar.from_state(state["grammar"]) if state["grammar"] else None,
        )


def language_of_examples(
    examples: Sequence[Utterance], normalization: Normalization = Normalization.NONE
) -> str:
    """The normalization's language, or else English or unknown, since no other is guessed."""
    # A normalization is English by default, which says nothing of the text.
    if normalization.language and normalization.language != DEFAULT_LANGUAGE:
        return normalization.language
    words = (word for each in examples for word in scored_words(each.text))
    return DEFAULT_LANGUAGE if is_english_text(words) else UNKNOWN_LANGUAGE


def _samples(examples: Sequence[Utterance]) -> dict[str, list[str]]:
    """Each intent's most ordinary examples: those whose rarest word is commonest.

    So they are the least likely to hold anyone's name or number.
    """
    counts = Counter(word for each in examples for word in each.words)
    ranked = sorted(examples, key=lambda each: -min(map(counts.__getitem__, each.words), default=0))
    samples: dict[str, list[str]] = defaultdict(list)
    for each in (each for each in ranked if each.intent):
        own = samples[each.intent or ""]
        own += [each.text] if len(own) < _SAMPLES and each.text not in own else []
    return dict(samples)


def _by_commonest(wordings: Counter[str]) -> dict[str, int]:
    """The count of each wording. Those that differ only in case count as the commonest."""
    commonest: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for wording, count in wordings.most_common():
        if len(wording) <= LONGEST_VALUE:
            counts[commonest.setdefault(comparable(wording), wording)] += count
    return dict(counts)


def _with_other_roles(name: str, seen: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
    """A slot's counted wordings, with those of its other roles at a count of 0.

    A city that examples only leave from is one to go to, too.
    Roles have one part of a dotted name in common, and most of one's values are the other's.
    """
    own = seen[name]
    borrowed: dict[str, int] = {}
    for other, wordings in seen.items():
        parts = name.split("."), other.split(".")
        is_related = parts[0][0] == parts[1][0] or parts[0][-1] == parts[1][-1]
        if is_related and 2 * len(own.keys() & wordings.keys()) > min(len(own), len(wordings)):
            borrowed |= dict.fromkeys(wordings, 0)
    return borrowed | dict(own)


def _shape(requests: Sequence[Counter[str]]) -> dict[str, list[int]]:
    shape = {}
    for name in sorted({name for request in requests for name in request}):
        times = Counter(min(request[name], MOST_COUNTED) for request in requests)
        shape[name] = [times[each] for each in range(MOST_COUNTED + 1)]
    return shape


def _style_of(examples: Sequence[Utterance], language: str) -> Normalization:
    words = Counter(word for each in examples for word in each.words)
    for style in (Normalization.of_values(language), Normalization.of_flags(True, False, language)):
        changed = sum(n for word, n in words.items() if [*style.apply([word]).tokens] != [word])
        if changed <= _RARE * words.total():
            return style
    return Normalization.NONE
