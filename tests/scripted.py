"""A labeler whose tags are written in the test, so that the decoder is tested without training."""

import re

import numpy as np

from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.schema.values import parse_values
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.tagger import Tagged
from fairseq_wlm.text.utterance import LabelSet, Utterance

CERTAINTY = 0.999


def marked(text, intent="request"):
    """The utterance for `pay [20 dollars](amount)`, or for `order: a [latte](drink)`."""
    if found := re.fullmatch(r"(\w+): (.*)", text):
        intent, text = found.groups()
    words, tags = [], []
    for value, name, plain in re.findall(r"\[(.+?)\]\((\S+?)\)|(\S+)", text):
        for place, word in enumerate((value or plain).split()):
            words.append(word)
            tags.append(f"{'I' if place else 'B'}-{name}" if name else "O")
    return Utterance(tuple(words), tuple(tags), intent)


class ScriptedTagger:
    def __init__(self, utterances):
        slots = sorted({tag[2:] for each in utterances for tag in each.tags if tag != "O"})
        tags = ("O", *(f"{place}-{slot}" for slot in slots for place in "BI"))
        self.labels = LabelSet(
            intents=tuple(dict.fromkeys(e.intent for e in utterances)), tags=tags
        )
        self.script = {each.words: each for each in utterances}

    def tag(self, given, normalization):
        results = []
        for each in given:
            count = len(each.words)
            unmarked = Utterance(each.words, ("O",) * count, self.labels.intents[0])
            labelled = self.script.get(each.words, unmarked)
            intents = np.array(
                [CERTAINTY if e == labelled.intent else 1e-3 for e in self.labels.intents]
            )
            shares = np.full(
                (count, len(self.labels.tags)), (1 - CERTAINTY) / len(self.labels.tags)
            )
            shares[range(count), [self.labels.tags.index(tag) for tag in labelled.tags]] = CERTAINTY
            tokens = normalization.apply(each.words).by_origin()
            results.append(
                Tagged(labelled, intents / intents.sum(), shares, tokens, [True] * count)
            )
        return results


def scripted_labeler(texts, values, heard=(), language="en"):
    """A labeler that was trained on the marked `texts`.

    It tags each of those and of `heard` as it is marked, and any other text as having no slot.
    """
    utterances = [marked(text) for text in texts]
    tagger = ScriptedTagger([*utterances, *map(marked, heard)])
    domain = Domain.learn(utterances, language=language)
    declared = parse_values(values, tagger.labels.slots, tagger.labels.intents)
    labeler = Labeler(
        None, None, TaskState(None, tagger.labels, domain=domain.with_values(declared))
    )
    labeler.tagger = tagger
    return labeler
