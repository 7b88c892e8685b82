"""A labeler whose tags are written in the test, so that the decoder is tested without training."""

import re

import numpy as np

from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.schema.values import parse_values
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.tagger import Tagged
from fairseq_wlm.text.iob import Span, spans, tags_of
from fairseq_wlm.text.stances import Stance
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


def spoken(text):
    """The words and stances of `a latte {correction: no wait} a mocha`."""
    words, stances = [], []
    for stance, marked_words, plain in re.findall(r"\{(\w+): (.+?)\}|(\S+)", text):
        own = (marked_words or plain).split()
        words += own
        stances += [Stance[stance.upper() or "MEANT"]] * len(own)
    return tuple(words), stances


class ListeningTagger(ScriptedTagger):
    """It tags the examples' values in any text, and gives each word the stance in `self.stances`.

    The intent is that of the example with which the text has the most other words in common.
    """

    def __init__(self, utterances):
        super().__init__(utterances)
        self.examples, self.stances = utterances, {}
        self.values = {e.words[a:b]: name for e in utterances for name, a, b in spans(e.tags)}

    def tag(self, given, normalization):
        self.script = {each.words: self._labelled(each.words) for each in given}
        said = (pair for each in self.stances.items() for pair in zip(*each, strict=True))
        cues = {word for word, stance in said if stance is Stance.CORRECTION}
        results = []
        for each, result in zip(given, super().tag(given, normalization), strict=True):
            # In a text that the decoder has edited, any cue that is left still corrects.
            left = [Stance.CORRECTION if word in cues else Stance.MEANT for word in each.words]
            stances = self.stances.get(each.words, left)
            results.append(result._replace(stances=np.eye(len(Stance))[stances]))
        return results

    def _labelled(self, words):
        found, start = [], 0
        while start < len(words):
            ends = [end for end in range(len(words), start, -1) if words[start:end] in self.values]
            found += [Span(self.values[words[start : ends[0]]], start, ends[0])] if ends else []
            start = ends[0] if ends else start + 1
        nearest = max(self.examples, key=lambda each: len({*each.words} & {*words}))
        return Utterance(words, tuple(tags_of(found, len(words))), nearest.intent)


def listening_labeler(texts, values, language="en"):
    """A function from texts with marked stances, one or an n-best list, to the answer."""
    labeler = scripted_labeler(texts, values, language=language)
    tagger = labeler.tagger = ListeningTagger([marked(text) for text in texts])

    def hear(*hypotheses, **options):
        tagger.stances = dict(map(spoken, hypotheses))
        texts = [" ".join(words) for words in tagger.stances]
        return labeler.predict({"hypotheses": texts}, **options)

    return hear
