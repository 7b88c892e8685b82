"""The simulated speaker: its labels must be right, whatever it says."""

import random
import re
from collections import Counter

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.warping.speaker.phrasing import Phrasing, speaker_languages
from fairseq_wlm.warping.speaker.speaker import WARPS, SimulatedSpeaker
from scripted import marked

EXAMPLES = {
    "en": [
        "off: turn off the [lamp](device)",
        "off: can you switch the [ceiling fan](device) off",
        "order: i'd like a [latte](drink) with [milk](extra)",
        "order: get me a [mocha](drink) with [brown sugar](extra)",
    ],
    "de": ["aus: schalte die [lampe](gerät) aus", "aus: mach den [lüfter](gerät) aus"],
    "es": ["apagar: apaga la [lámpara](aparato)", "apagar: apaga el [ventilador](aparato)"],
    "fr": ["off: éteins la [lampe](appareil)", "off: coupe le [ventilateur](appareil)"],
}


def words_of(text):
    return tuple(text.lower().split())


def sayings(texts, language="en", warps=WARPS, count=600):
    examples, rng = [marked(each) for each in texts], random.Random(0)
    speaker = SimulatedSpeaker(examples, language, words_of, warps)
    return [(each, speaker.say(each, rng)) for each in rng.choices(examples, k=count)]


def meant_values(utterance, stances):
    return [
        (name, [w for w, s in pairs if s is not Stance.FILLER])
        for name, start, end in spans(utterance.tags)
        if stances[start] in (Stance.MEANT, Stance.NEXT)
        if (pairs := list(zip(utterance.words[start:end], stances[start:end], strict=True)))
    ]


@pytest.mark.parametrize("language", speaker_languages())
def test_each_language_has_every_section_and_shows_every_stance(language):
    assert (
        Phrasing.read(language, words_of).lines.keys() == Phrasing.read("en", words_of).lines.keys()
    )
    said = [each for _, each in sayings(EXAMPLES[language], language)]
    assert {stance for each in said for stance in each.stances} == {*Stance}
    assert not any(re.search(r"[{}()|]", each.text) for each in said)


@pytest.mark.parametrize("warp", ["reword", "shorten", "hesitate", "repeat", "courtesy"])
def test_a_change_of_wording_keeps_the_request(warp):
    changed = 0
    for given, said in sayings(EXAMPLES["en"], warps=[warp]):
        plain = [Stance.MEANT] * len(given.words)
        assert meant_values(said, said.stances) == meant_values(given, plain)
        assert said.intent == given.intent
        changed += said.words != given.words
    assert changed


def test_a_value_that_is_ruled_out_is_none_that_the_request_wants():
    for given, said in sayings(EXAMPLES["en"], warps=["rule_out"]):
        own = [given.words[start:end] for _, start, end in spans(given.tags)]
        for _, start, end in spans(said.tags):
            assert (said.words[start:end] in own) == (said.stances[start] is not Stance.RULED_OUT)


@pytest.mark.parametrize(("warp", "stance"), [("negate", "NEGATED"), ("ask", "QUESTION")])
def test_what_is_no_request_teaches_no_intent(warp, stance):
    said = [e for _, e in sayings(EXAMPLES["en"], warps=[warp]) if Stance[stance] in e.stances]
    assert said
    assert all(each.intent is None and len({*each.stances}) == 1 for each in said)


def test_the_examples_overrule_it():
    texts = [
        *["lock: lock the [gate](door)"] * 20,
        "cancel: cancel my order",
        *["state: is the [gate](door) locked"] * 5,
        "fault: my card is not working",
    ]
    firsts = Counter(
        said.words[0]
        for _, said in sayings(texts, warps=["negate", "ask"], count=3000)
        if said.stances[0] in (Stance.NEGATED, Stance.QUESTION)
    )
    assert firsts["don't"]
    assert not firsts["cancel"]
    assert not firsts["is"]


def test_an_unknown_language_or_warp_is_refused_with_the_choices():
    with pytest.raises(WlmError, match="only for de, en, es, fr"):
        SimulatedSpeaker([], "nl", words_of)
    with pytest.raises(WlmError, match="no warp 'mumble'"):
        SimulatedSpeaker([], "en", words_of, ["mumble"])
