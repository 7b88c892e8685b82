"""The simulated speaker. It knows a language, and all that it knows of a domain is its examples."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.decoding.habits import Habits, learn_habits
from fairseq_wlm.text.cue_words import bare_words, cue_words
from fairseq_wlm.text.iob import OUTSIDE, Span
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.stances import SpokenUtterance, Stance
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE, Words
from fairseq_wlm.warping.speaker.commands import CommandReader
from fairseq_wlm.warping.speaker.disfluencies import courteous, hesitated, repeated
from fairseq_wlm.warping.speaker.phrasing import Phrasing, Template, has_speaker, speaker_languages
from fairseq_wlm.warping.speaker.tokens import (
    Tokens,
    slots_in,
    tokens_of,
    value_tokens,
    with_stance,
    words_of,
)
from fairseq_wlm.warping.variations import values_by_intent

# A request gets one of these, by these weights. The first two change only its wording.
_MAIN = {
    "reword": 14,
    "shorten": 4,
    "correct": 20,
    "rule_out": 18,
    "negate": 16,
    "ask": 15,
    "join": 13,
}
# And then each of these, with this probability.
_LIGHT = {"hesitate": 0.2, "repeat": 0.12, "courtesy": 0.35}
WARPS = (*_MAIN, *_LIGHT)

_DISFLUENCIES = {"hesitate": hesitated, "repeat": repeated, "courtesy": courteous}
_LONGEST_LEAD_IN = 2  # The words before a value that are said again with another: `in the`.


class Said(NamedTuple):
    tokens: Tokens
    intent: str | None  # None unless it is a request with one intent.


class SimulatedSpeaker:
    """A source of spoken variants of the `examples`, with a stance for each word.

    The examples are in a model's words, and `as_read` makes such words of the speaker's own.
    """

    def __init__(
        self,
        examples: Sequence[Utterance],
        language: str,
        as_read: Callable[[str], Words],
        warps: Collection[str] = WARPS,
    ) -> None:
        if unknown := sorted({*warps} - {*WARPS}):
            raise WlmError(
                f"the speaker has no warp {unknown[0]!r}. Choose from {', '.join(WARPS)}."
            )
        if not has_speaker(language):
            named = "an unknown language" if language == UNKNOWN_LANGUAGE else repr(language)
            raise WlmError(
                f"the simulated speaker has no wording for {named}, only for "
                f"{', '.join(speaker_languages())}. Give --language, or do without it."
            )
        self._warps = warps
        self._language = language
        self._cues = cue_words(language)
        self._phrasing = Phrasing.read(language, as_read)
        self._commands = CommandReader(self._phrasing, self._cues)
        self.requests = [e for e in examples if e.words and not means_out_of_scope(e.intent)]
        self._by_intent: dict[str | None, list[Utterance]] = defaultdict(list)
        for each in self.requests:
            self._by_intent[each.intent].append(each)
        self._habits = learn_habits(self.requests, language)
        self._values: dict[str | None, dict[str, Sequence[Words]]] = defaultdict(dict)
        for (intent, slot), values in values_by_intent(self.requests).items():
            self._values[intent][slot] = values
        self._own_verbs = self._cues.revising & {c for e in self._habits.values() for c in e.cues}

    def say(self, example: Utterance, rng: random.Random) -> SpokenUtterance:
        """The example, as somebody might say it."""
        given = Said(tokens_of(example), example.intent)
        warps: Mapping[str, Callable[[Said, random.Random], Said | None]] = {
            "reword": self._reworded,
            "shorten": self._shortened,
            "correct": self._corrected,
            "rule_out": self._with_exclusion,
            "negate": self._negated,
            "ask": self._asked_about,
            "join": self._joined,
        }
        [name] = rng.choices([*_MAIN], [*_MAIN.values()])
        if name in ("correct", "rule_out", "join") and rng.random() < 1 / 4:
            given = self._reworded(given, rng) or given
        tokens, intent = (name in self._warps and warps[name](given, rng)) or given
        for name, probability in _LIGHT.items():
            if name in self._warps and rng.random() < probability:
                tokens = _DISFLUENCIES[name](tokens, self._phrasing, rng)
        words, tags, stances = zip(*tokens, strict=True)
        return SpokenUtterance(words, example.tags and tags, intent, stances=stances)

    # The same request.

    def _reworded(self, given: Said, rng: random.Random) -> Said | None:
        """In words that look like a question's or a negation's: `why don't you lock the door`."""
        fields = self._commands.fields(given.tokens, rng)
        tokens = self._phrasing.say("requests", Stance.ASIDE, rng, fields)
        return given._replace(tokens=tokens) if tokens else None

    def _shortened(self, given: Said, rng: random.Random) -> Said | None:
        """Without its polite beginning: `a latte` for `can i get a latte`."""
        fields = self._commands.fields(given.tokens, rng)
        is_said = fields.get("do") and given.tokens[-len(fields["do"]) :] == fields["do"]
        tokens = fields.get("do" if is_said else "thing")
        return given._replace(tokens=tokens) if tokens else None

    def _corrected(self, given: Said, rng: random.Random) -> Said | None:
        """With a wrong value first: `a latte no wait a mocha`. Both keep their slot's tags."""
        request, slots = given.tokens, slots_in(given.tokens)
        slot = rng.choice(slots) if slots else None
        wrong = slot and self._other_value(given, slot.name, rng)
        if not (slot and wrong) or rng.random() < 0.1:
            return self._begun_again(given, rng)
        before, right, after = (
            request[: slot.start],
            request[slot.start : slot.end],
            request[slot.end :],
        )
        cue = self._phrasing.say("corrections", Stance.CORRECTION, rng)
        again = self._lead_in(request, slot, rng)
        forms = (
            before + wrong + cue + again + right + after,
            before + wrong + after + cue + again + right,
            before + wrong + rng.choice([after, []]) + cue + request,
        )
        # Before a whole command, the Spanish `no` would be a ban.
        is_ban = self._language.startswith("es") and cue[-1].word in self._cues.negating
        [tokens] = rng.choices(forms, weights=(9, 8, 0 if is_ban else 3))
        if rng.random() < 1 / 8:
            tokens += self._phrasing.say("afterthoughts", Stance.ASIDE, rng)
        return given._replace(tokens=tokens)

    def _begun_again(self, given: Said, rng: random.Random) -> Said:
        """After some or all of another request: `turn on the no sorry lock the door`."""
        other = tokens_of(rng.choice(self.requests))
        edges = [n for n in range(2, len(other)) if not other[n].tag.startswith("I-")]
        end = rng.choice(edges) if edges and rng.random() < 1 / 2 else len(other)
        cue = self._phrasing.say("restarts", Stance.CORRECTION, rng)
        return Said(other[:end] + cue + given.tokens, intent=None)

    def _with_exclusion(self, given: Said, rng: random.Random) -> Said | None:
        """With a value that is not wanted: `no sugar`, `not the lamp`, `all but the nursery`."""
        request, slots = given.tokens, slots_in(given.tokens)
        extras = self._habits_of(given).extras
        if extras and rng.random() < 2 / 3:
            return self._with_omission(given, rng.choice(extras), rng)
        slot = rng.choice(slots) if slots else None
        value = slot and self._other_value(given, slot.name, rng)
        if not (slot and value):
            return None
        section = rng.choice(["contrasts", "contrasts", "exceptions", "prefaces"])
        lead = self._lead_in(request, slot, rng)
        phrase = self._phrasing.say(section, Stance.MEANT, rng, {"value": lead + value})
        phrase = with_stance(phrase, Stance.RULED_OUT)
        start, end = slot.start - len(lead), slot.end
        if section == "prefaces":
            place = rng.choice([0, start])
            return given._replace(tokens=request[:place] + phrase + request[place:])
        if section == "exceptions" and rng.random() < 2 / 3:
            everything = self._phrasing.say("everything", Stance.MEANT, rng)
            request, end = request[:start] + everything + request[end:], start + len(everything)
        place = rng.choice([end, len(request), len(request)])
        return given._replace(tokens=request[:place] + phrase + request[place:])

    def _with_omission(self, given: Said, slot: str, rng: random.Random) -> Said | None:
        # Nobody asks for `no a little bit of milk`, so it is the shortest of a few.
        values = [value for _ in range(4) if (value := self._other_value(given, slot, rng))]
        if not values:
            return None
        value = min(values, key=len)
        if rng.random() < 0.15:  # Speakers rule out what the assistant has never heard of, too.
            value = self._phrasing.say("oddments", Stance.MEANT, rng)
        phrase = self._phrasing.say("omissions", Stance.MEANT, rng, {"value": value})
        request = given.tokens
        ends = [each.end for each in slots_in(request) if request[each.end :]]
        free = [end for end in ends if request[end].tag == OUTSIDE]
        place = rng.choice([*free, 0]) if rng.random() < 1 / 3 else len(request)
        tokens = request[:place] + with_stance(phrase, Stance.RULED_OUT) + request[place:]
        return given._replace(tokens=tokens)

    # No request.

    def _negated(self, given: Said, rng: random.Random) -> Said | None:
        """As a ban, or withdrawn: `don't lock the door`, `lock the door no never mind`."""
        if self._habits_of(given).is_report:
            return None
        if rng.random() < 1 / 4:
            withdrawal = self._phrasing.say("withdrawals", Stance.CORRECTION, rng)
            return given._replace(tokens=given.tokens + withdrawal)
        return self._ban(given, rng)

    def _ban(self, given: Said, rng: random.Random) -> Said | None:
        def suits(template: Template) -> bool:
            """If the examples have `cancel my order`, then that is no ban in this domain."""
            return self._own_verbs.isdisjoint(bare_words(template.items))

        return self._as(Stance.NEGATED, "negations", given, suits, rng)

    def _asked_about(self, given: Said, rng: random.Random) -> Said | None:
        """As a question, or a remark: `is the door locked`, `i locked the door`."""
        if self._habits_of(given).has_questions:
            return None
        slots = {each.name for each in slots_in(given.tokens)}
        # An intent that has all these slots may be there to answer just such a question.
        answered = {
            cue
            for intent, habits in self._habits.items()
            if habits.has_questions and slots <= self._values[intent].keys()
            for cue in habits.cues
        }

        def suits(template: Template) -> bool:
            return bare_words(template.items)[0] not in answered

        section = rng.choice(["questions", "questions", "remarks"])
        return self._as(Stance.QUESTION, section, given, suits, rng)

    def _as(
        self,
        stance: Stance,
        section: str,
        given: Said,
        suits: Callable[[Template], bool],
        rng: random.Random,
    ) -> Said | None:
        fields = self._commands.fields(given.tokens, rng)
        # What is no command cannot be banned. Nor can one that has a negation already.
        words = bare_words(words_of(given.tokens))
        if fields.keys().isdisjoint(("do", "verb")) or not self._cues.negating.isdisjoint(words):
            return None
        template = self._phrasing.choose(section, rng, fields, suits)
        return template and Said(with_stance(template.filled(fields, stance), stance), intent=None)

    # Two requests.

    def _joined(self, given: Said, rng: random.Random) -> Said | None:
        """With a second object, or a second request, of which either may be a ban."""
        if rng.random() < 1 / 5 and (longer := self._with_second_object(given, rng)):
            return longer
        other = rng.choice(self.requests)
        parts = [given, Said(tokens_of(other), other.intent)]
        if rng.random() < 1 / 3:
            parts[1] = self._reworded(parts[1], rng) or parts[1]
        section = "joiners"
        if "negate" in self._warps and rng.random() < 1 / 5:
            place = rng.randrange(2)
            if not self._habits_of(parts[place]).is_report and (
                ban := self._ban(parts[place], rng)
            ):
                parts[place], section = ban, "turns"
        first, *second = self._phrasing.say(section, Stance.ASIDE, rng) + parts[1].tokens
        if first.tag != OUTSIDE:  # Nothing would show where the second request begins.
            return None
        return Said([*parts[0].tokens, first._replace(stance=Stance.NEXT), *second], intent=None)

    def _with_second_object(self, given: Said, rng: random.Random) -> Said | None:
        """As in `a latte and a mocha`. The values show that these are two, so no word need."""
        other = tokens_of(rng.choice(self._by_intent.get(given.intent) or self.requests))
        slots = slots_in(other)
        if not (slots and slots_in(given.tokens)):
            return None
        # A longer one would look like a whole request, and teach that `and` begins none.
        last = rng.choice(slots[:2])
        second = self._lead_in(other, slots[0], rng) + other[slots[0].start : last.end]
        joint = self._phrasing.say("conjunctions", Stance.MEANT, rng)
        return given._replace(tokens=given.tokens + joint + second)

    # What the examples show.

    def _habits_of(self, given: Said) -> Habits:
        return self._habits.get(given.intent or "", Habits())

    def _other_value(self, given: Said, slot: str, rng: random.Random) -> Tokens:
        """A value of the slot that the request does not have, or nothing."""
        own = {words_of(given.tokens[start:end]) for _, start, end in slots_in(given.tokens)}
        values = self._values[given.intent].get(slot, ())
        drawn = rng.sample(values, min(len(values), len(own) + 1))
        return value_tokens(slot, next((each for each in drawn if each not in own), ()))

    def _lead_in(self, request: Tokens, slot: Span, rng: random.Random) -> Tokens:
        """The article before a value, mostly, and now and then the word before that."""
        start = slot.start
        for _ in range(_LONGEST_LEAD_IN):
            if start < 2 or request[start - 1].tag != OUTSIDE:
                break
            is_article = bare_words([request[start - 1].word])[0] in self._cues.articles
            if rng.random() > (0.8 if is_article else 0.35):
                break
            start -= 1
        return request[start : slot.start]
