"""The parts of a command, from which a negation of it or a question about it is made.

In `can you turn off the lamp`, the `verb` is `turn`, the `rest` is `off the lamp`, the `thing` is
`the lamp`, and the `particle` is `off`. No parser finds them, so some results are clumsy. Their
labels are right all the same, and those are what a model learns.
"""

import random
from collections.abc import Collection

from fairseq_wlm.text.cue_words import CueWords, bare_words
from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.text.words import Words
from fairseq_wlm.warping.speaker.phrasing import Phrasing
from fairseq_wlm.warping.speaker.tokens import Token, Tokens, slots_in, words_of

_LONGEST_LEAD = 6


class CommandReader:
    def __init__(self, phrasing: Phrasing, cues: CueWords) -> None:
        self._phrasing = phrasing
        self._cues = cues
        self._politeness = phrasing.phrases("politeness")
        self._before_action = phrasing.phrases("before_action")
        self._before_thing = phrasing.phrases("before_thing")
        self._particles = phrasing.phrases("particles")
        self._pronouns = phrasing.phrases("pronouns")
        self._no_verbs = {word for each in phrasing.phrases("no_verbs") for word in each}
        self._no_verbs |= cues.articles | cues.asking | cues.negating

    def fields(self, request: Tokens, rng: random.Random) -> dict[str, Tokens]:
        """Whichever parts the request has. One that is no command has only itself, and a value."""
        fields = {"request": request}
        if slots := slots_in(request):
            _, start, end = rng.choice(slots)
            fields["value"] = request[start:end]
        words = request[_lead(request, self._politeness) :]
        ends = (
            n for n in range(1, len(words)) if n + _lead(words[n:], self._politeness) == len(words)
        )
        words = words[: next(ends, None)]
        action, thing = _lead(words, self._before_action), _lead(words, self._before_thing)
        if thing >= action and words[thing:] and (thing > action or self._is_thing(words[thing:])):
            # A wish for a thing is a command to get it.
            fields["thing"] = words[thing:]
            words = self._phrasing.say("getting", Stance.MEANT, rng, fields)
        elif action:
            words = fields["do"] = words[action:]
        if words[1:] and self._is_verb(words[0]):
            fields = self._of_verb(words) | fields
            if "do" not in fields and (do := self._phrasing.say("do", Stance.MEANT, rng, fields)):
                fields["do"] = do
        return {name: tokens for name, tokens in fields.items() if tokens}

    def _of_verb(self, command: Tokens) -> dict[str, Tokens]:
        verb, *rest = command
        forms = self._phrasing.forms_of(bare_words([verb.word])[0])
        fields = {name: [Token(word)] for name, word in forms.items()} | {"rest": rest}
        thing = rest[_lead(rest, self._pronouns) :]
        for place in (0, len(thing) - 1) if thing[1:] else ():
            is_article = not place and words_of(thing)[0] in self._cues.articles
            if _lead([thing[place]], self._particles) and not is_article:
                fields["particle"] = [thing.pop(place)]
                break
        if state := fields.get("particle", fields.get("done")):
            fields["state"] = state
        return fields | ({"thing": thing} if thing and self._is_thing(thing) else {})

    def _is_verb(self, token: Token) -> bool:
        [word] = bare_words([token.word])
        return (
            token.tag == OUTSIDE and word.replace("-", "").isalpha() and word not in self._no_verbs
        )

    def _is_thing(self, words: Tokens) -> bool:
        [first] = bare_words([words[0].word])
        return words[0].tag != OUTSIDE or first in self._cues.articles | self._cues.universal


def _lead(tokens: Tokens, phrases: Collection[Words]) -> int:
    """The length of the longest of some phrases that the tokens begin with, outside any slot."""
    words = tuple(bare_words(words_of(tokens[:_LONGEST_LEAD])))
    free = next((n for n, each in enumerate(tokens) if each.tag != OUTSIDE), len(tokens))
    lengths = range(min(free, len(words)), 0, -1)
    return next((length for length in lengths if words[:length] in phrases), 0)
