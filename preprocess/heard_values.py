"""What a recogniser writes for each value of a slot that is listed or closed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.values import types
from fairseq_wlm.runtime.values.catalogue import LONGEST_VALUE
from fairseq_wlm.runtime.values.pronouncing import is_english_word
from fairseq_wlm.runtime.values.sounds import key_of
from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import join_words

from .misheard_slots import HeardSlot

_LEAST_SHARE = 0.75  # Of the times that a form is heard in a slot, those that must be of one value.


class HeardValues:
    def __init__(self, domain: Domain, spelling: Normalization, said: Iterable[Utterance]) -> None:
        """A form that occurs in the sentences `said`, or that is a value, stands for itself."""
        self._spelling, self._language = spelling, domain.language
        self._wordings = {
            name: {self._letters(w): w for w in (*(each.seen if each.closed else ()), *each.listed)}
            for name, each in domain.catalogues.items()
            if not each.type
        }
        self._said = "\n".join(f" {' '.join(each.words)} " for each in said)
        self._counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, hypotheses: Iterable[tuple[Alignment[str], Sequence[HeardSlot]]]) -> None:
        """Count the misheard values in one recording's hypotheses, once for each form."""
        found = {
            (
                said.name,
                join_words(alignment.tokens[heard.start : heard.end]),
                join_words(alignment.original[said.start : said.end]),
            ): None
            for alignment, slots in hypotheses
            if all(slot.heard for slot in slots)  # Or a form may hold what is left of another slot.
            for said, heard in slots
            if heard and self._wordings.get(said.name)
        }
        for slot, form, value in found:
            if wording := self._wordings[slot].get(self._letters(value)):
                self._counts[slot, form][wording] += 1

    def by_slot(self) -> dict[str, dict[str, str]]:
        """A map for each slot, from a misheard form to the wording that was said."""
        taken = {letters for wordings in self._wordings.values() for letters in wordings}
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for (slot, form), counts in sorted(self._counts.items()):
            ((wording, count),) = counts.most_common(1)
            is_new = self._letters(form) not in taken and f" {form} " not in self._said
            heard, listed = (types.quantities(each, self._language) for each in (form, wording))
            is_safe = len(form) <= LONGEST_VALUE and (not heard or heard == listed)
            # Someone may say real words and mean them, so one recording does not settle those.
            is_settled = count > 1 or not all(map(is_english_word, re.split("[ -]", form)))
            if is_new and is_safe and is_settled and count >= _LEAST_SHARE * counts.total():
                found[slot][form] = wording
        return dict(found)

    def _letters(self, text: str) -> str:
        return key_of(text, self._spelling).letters
