"""Templates become examples and a grammar. hassil's own matcher is the oracle."""

import pytest
import yaml
from hassil import Intents, TextSlotList, recognize_all

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.metrics.requests import is_right, request_of, with_resolved
from fairseq_wlm.metrics.templates import in_template_terms
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.server.home_assistant import replies_to
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.text.request import Filler, Request
from scripted import ScriptedTagger, marked

TEMPLATES = """
language: en
intents:
  TurnOff:
    data:
      - sentences: ["<kill> [the] {name}"]
        requires_context: {domain: [light, fan]}
      - sentences: ["close [the] {name}"]
        requires_context: {domain: cover}
      - sentences: ["unlock [the] {name}"]
        requires_context: {domain: lock}
      - sentences: ["<kill> [the] {area} lighting", "lights (out;in {area})"]
        slots: {domain: light}
      - sentences: ["<kill> [the] lights"]
        slots: {domain: light}
        requires_context: {area: {slot: true}}
  Volume:
    data:
      - sentences: ["louder by {up:step}", "quieter by {down:step}", "volume {level:step}"]
  Timer:
    data:
      - sentences: ["wait {1..9:hours} [and a {half:minutes}] hours"]
expansion_rules:
  kill: (turn|switch) off
lists:
  up: {range: {from: 5, to: 50, step: 5}}
  down: {range: {from: 5, to: 50, step: 5, multiplier: -1}}
  level: {values: [{in: "max[imum]", out: 100}, {in: silent, out: mute}]}
  half: {values: [{in: half, out: 30}]}
"""
HOME = {
    "name": {"domains": {"lock": ["front door"], "cover": ["blind"], "light": ["desk lamp"]}},
    "area": ["attic"],
}
IN_SKIP_WORDS = {"please", "you", "me", "i", "i'd"}  # Home Assistant's own, which the oracle lacks.


def read(folder, text=TEMPLATES):
    (folder / "en").mkdir(exist_ok=True)
    (folder / "en/home.yaml").write_text(text)
    return read_dataset(folder)[0]


@pytest.fixture(scope="module")
def part(tmp_path_factory):
    return read(tmp_path_factory.mktemp("custom_sentences"))


def labeler_for(part, *heard):
    learned = Domain.learn(part.utterances, language="en").with_values(part.values.declared)
    domain = Domain.from_state({**learned.state(), "grammar": part.values.grammar.state()})
    tagger = ScriptedTagger([*part.utterances, *heard])
    labeler = Labeler(None, None, TaskState(None, tagger.labels, domain=domain))
    labeler.tagger = tagger
    return labeler


def answer_for(part, text, label, values=HOME):
    heard = marked(text, label)
    return labeler_for(part, heard).predict(heard.text, values=values)


def test_hassil_gives_each_example_the_meaning_that_the_model_answers(part):
    intents, labeler = Intents.from_dict(yaml.safe_load(TEMPLATES)), labeler_for(part)
    examples = [each for each in {*part.utterances} if IN_SKIP_WORDS.isdisjoint(each.words)]
    assert len(examples) > 100
    for each in examples:
        drawn = Request.of_utterance(each)
        names = {n: [e.value for e in drawn.slots if e.name == n] for n in ("name", "area")}
        lists = {
            "area": TextSlotList.from_strings(names["area"]),
            "name": TextSlotList.from_tuples(
                (name, name, {"domain": domain})
                for name in names["name"]
                for domain in ("light", "cover", "lock")
            ),
        }
        (found,) = recognize_all(each.text, intents, lists, intent_context={"area": "here"})
        slots = [Filler(e.name, e.value) for e in found.entities_list if e.value != "here"]
        oracle, answer = Request(found.intent.name, slots), labeler.predict(each.text, values=names)
        assert is_right(oracle, request_of(answer)), each.text
        gold = in_template_terms(with_resolved(drawn, labeler), part.values.grammar)
        assert is_right(gold, oracle), each.text


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("unlock the [front door](name)", "act"),
        ("close the [blind](name)", "act"),
        ("close the [front door](name)", "ask"),
        ("turn off the [front door](name)", "ask"),
        ("shot the [front door](name)", "ask"),
        ("close the [garage hatch](name)", "ask"),
        ("switch off", "ask"),
        ("please unlock the [front door](name)", "act"),
        ("clothes the [blind](name)", "ask"),
        ("swich off the [desk lamp](name)", "act"),
        ("unlock the [front door](name) tomorrow", "ask"),
        ("turn off the [desk lamp](name) by half", "ask"),
    ],
)
def test_a_verb_acts_only_on_a_listed_device_of_its_domain_and_with_no_stray_word(
    part, text, decision
):
    assert answer_for(part, text, "TurnOff")["decision"] == decision


def test_a_number_off_its_range_or_its_step_is_a_doubt(part):
    for number in (55, 12):
        answer = answer_for(part, f"louder by [{number}](step)", "Volume")
        assert [each["reason"] for each in answer["doubts"]] == ["out_of_range"]


def test_home_assistant_is_told_the_domains_and_never_gets_a_command_without_its_area(part):
    def sent(text, label, **context):
        answer = answer_for(part, text, label, {"name": ["front door"]})
        return [each.event().data for each in replies_to(answer, context, "en")]

    (closing,) = sent("close the [front door](name)", "TurnOff")
    assert closing["entities"][1] == {"name": "domain", "value": ["cover"]}
    here = "turn off the lights", "TurnOff domain=light area=?"
    assert sent(*here) == [{"text": "Please say it again, with the area."}]
    assert sent(*here, area="attic")[0]["entities"][1] == {"name": "area", "value": "attic"}


def test_the_intents_repository_has_its_lists_rules_and_combinations_beside_it(tmp_path):
    combination = "{context_area: true, name_domain_groups: {usual: [fan, light]}}"
    files = {
        "intents.yaml": f"Stop: {{slot_combinations: {{named: {combination}}}}}",
        "rules/de/verbs.yaml": "language: de\nexpansion_rules: {aus: ausschalten}",
        "lists/speeds.yaml": "lists: {speed: {range: {from: 1, to: 3}}}",
        "sentences/de/Stop/named.yaml": "language: de\ndata:\n"
        "  - sentences: ['{name} stufe {speed} <aus>']\n    name_domains: usual\n"
        "    example: Tischlüfter stufe 2 ausschalten",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    (part,) = read_dataset(tmp_path / "sentences/de")
    (form,) = part.values.grammar.forms.values()
    assert (part.values.language, form.intent, form.context) == ("de", "Stop", ["area"])
    assert (form.frames[0].slots, form.frames[0].domains) == (["name", "speed"], ["fan", "light"])
    assert any(each.words[0].lower() == "tischlüfter" for each in part.utterances)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("close [the]", "close [the", "line 8: a template's brackets"),
        ("unlock [the]", "unlock <thee>", "line 10: .*<thee> is not under expansion_rules"),
        ("(turn|switch) off", "<kill> off", "line 6: .*holds itself"),
        ("from: 5, to: 50, step: 5}", "from: 5}", "'to' is missing"),
    ],
)
def test_a_faulty_template_is_named(tmp_path, old, new, message):
    with pytest.raises(WlmError, match=rf"home\.yaml.*{message}"):
        read(tmp_path, TEMPLATES.replace(old, new))


def test_two_languages_are_refused(tmp_path):
    (tmp_path / "de.yaml").write_text(TEMPLATES.replace("language: en", "language: de"))
    with pytest.raises(WlmError, match="has de and en"):
        read(tmp_path)
