"""Which labelled example a heard row is of, and which of its hypotheses are safe to learn."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.iob import OUTSIDE, spans, tags_of
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import Words

from .misheard_slots import HeardSlot

_MOST_INSERTED = 2  # Words in a row. More are a loop or an invention.


class Examples:
    """An index of the labelled examples, in which a transcript's reference is looked up.

    `splits` are normalized, and `written` has their sentences as the user wrote them.
    """

    def __init__(
        self,
        splits: Mapping[str, Sequence[Utterance]],
        written: Iterable[Utterance],
        spelling: Normalization,
    ) -> None:
        self._spelling = spelling
        self._splits = {self._key(each): split for split in splits for each in splits[split]}
        self._written = {self._key(each): each for each in written}
        self._frames = defaultdict(set)
        for key, each in self._written.items():
            self._frames[_frame(each)].add(self._splits.get(key))

    def __contains__(self, utterance: Utterance) -> bool:
        return self._key(utterance) in self._splits

    def find(self, transcript: Transcript) -> tuple[str | None, Utterance | None]:
        """The split and the labels of a transcript's reference.

        A labelled row that is a training example with other values is of the training split. One
        that is such a form of another split's example is of `frames`.
        """
        key, own = self._key(transcript.reference_utterance), transcript.labels
        if key in self._splits:
            return self._splits[key], self._written.get(key)
        splits = self._frames.get(_frame(own)) if own and own.tags else None
        return ("train" if "train" in splits else "frames", own) if splits else (None, None)

    def _key(self, utterance: Utterance) -> str:
        """An utterance's lookup key, which is the same wherever a slot's edge has cut a word."""
        words = self._spelling.for_scoring(Utterance(utterance.words)).words
        return "".join(words).replace("'", "")


def _frame(utterance: Utterance) -> tuple[object, ...]:
    names = (span.name for span in spans(utterance.tags or ()))
    return utterance.intent, *(w.casefold() for w in outside_slots(utterance)), *names


def outside_slots(utterance: Utterance) -> Words:
    tags = utterance.tags or [OUTSIDE] * len(utterance.words)
    return tuple(w for w, tag in zip(utterance.words, tags, strict=True) if tag == OUTSIDE)


class LabelCarrier:
    """Gives a hypothesis the labels of what was said, unless they would teach something false."""

    def __init__(self, train: Sequence[Utterance], domain: Domain) -> None:
        self._intents = defaultdict(set)
        for each in train:
            for word in outside_slots(each):
                self._intents[word].add(each.intent)
        self.carrier_words = frozenset(self._intents)
        closed = (each for each in domain.catalogues.values() if each.closed or each.listed)
        wordings = (w.casefold().split() for each in closed for w in (*each.listed, *each.seen))
        self._values = {words[0] for words in wordings if len(words) == 1} - self.carrier_words

    def __call__(
        self, said: Utterance, alignment: Alignment[str], slots: Sequence[HeardSlot], is_best: bool
    ) -> Utterance | None:
        found = [slot.heard for slot in slots if slot.heard]
        longer = (len(heard) - len(own) for own, heard in alignment.errors())
        if len(found) < len(slots) or max(longer, default=0) > _MOST_INSERTED:
            return None
        words = tuple(alignment.tokens)
        heard = Utterance(words, said.tags and tags_of(found, len(words)), said.intent)
        new = {*outside_slots(heard)} - {*outside_slots(said)}
        if not self._values.isdisjoint(new):
            return None
        # The best is what a model will be given, even if it says `off` for `on`. The rest are not.
        others = (said.intent not in self._intents[word] for word in new & self.carrier_words)
        has_nothing_left = {*words}.isdisjoint(said.words) and len(words) > 1
        return None if has_nothing_left or (not is_best and any(others)) else heard
