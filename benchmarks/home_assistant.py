"""`python -m benchmarks.home_assistant`: a model from Home Assistant's templates, on its tests.

Each test's devices, areas and floors come with the call. The baseline is hassil on the same
templates, and then its fuzzy matcher. Both get the best hypothesis alone, as Home Assistant has it.
"""

import json
import subprocess
import sys
import tarfile
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from hassil import Intents, TextSlotList, recognize_best
from hassil.expression import Sentence
from hassil.intents import Intent, IntentData, SlotList

from benchmarks import hassil_fuzzy
from benchmarks.decision_sets import rows_of
from benchmarks.typed_values import load_labeler
from fairseq_wlm.cli.printing import print_table
from fairseq_wlm.formats.labelled.templates.loading import load
from fairseq_wlm.formats.source import Source
from fairseq_wlm.runtime.labeler import Labeler

_HERE = "Here"  # The satellite's area. The tests leave it out.
Meaning = tuple[str, dict[str, str]]


class Test(NamedTuple):
    text: str
    meant: Meaning
    home: Mapping[str, Any]  # Its file's entities, areas and floors.

    def lists(self) -> dict[str, list[tuple[Any, ...]]]:
        """As hassil takes them."""
        names = {kind: self.home.get(f"{kind}s", ()) for kind in ("area", "floor")}
        lists: dict[str, list[tuple[Any, ...]]] = {
            kind: [(each["name"], each["name"]) for each in own] for kind, own in names.items()
        }
        entities = self.home.get("entities", ())
        return lists | {"name": [(e["name"], e["name"], {"domain": e["domain"]}) for e in entities]}

    def values(self, has_domains: bool) -> dict[str, Any]:
        lists = self.lists()
        values: dict[str, Any] = {name: [each[0] for each in own] for name, own in lists.items()}
        domains = defaultdict(list)
        for name, _, context in lists["name"]:
            domains[context["domain"]].append(name)
        return values | {"name": {"domains": domains}} if has_domains else values


class Outcome(NamedTuple):
    found: Meaning | None
    is_acted_on: bool


def meaning(intent: str, slots: Mapping[str, Any]) -> Meaning:
    plain = {name: f"{v:g}" if isinstance(v, int | float) else str(v) for name, v in slots.items()}
    return intent, {name: value.strip().lower() for name, value in plain.items() if value != _HERE}


def tests_in(repository: Path, language: str, intents: Intents) -> Iterator[Test]:
    """Some tests leave out the domain that their template implies, which hassil then supplies."""
    for file in sorted(repository.glob(f"tests/{language}/*/*.yaml")):
        home = yaml.safe_load(file.read_bytes())
        for group in home["tests"]:
            for text in group["sentences"]:
                test = Test(text, meaning(file.parent.name, group.get("slots") or {}), home)
                if (found := by_hassil(intents, test, text)) and "domain" in found[1]:
                    test.meant[1].setdefault("domain", found[1]["domain"])
                yield test


def hassil_intents(folder: Path) -> Intents:
    templates = load(Source(folder))
    intents = Intents(templates.language, {}, skip_words=list(templates.skip_words))
    for block in templates.blocks:
        context: dict[str, Any] = {name: {"slot": True} for name in block.context}
        context |= {"domain": list(block.domains)} if block.domains else {}
        data = IntentData([], slots=dict(block.fixed), requires_context=context)
        data.sentences.extend(map(Sentence, block.sentences))
        intents.intents.setdefault(block.intent, Intent(block.intent)).data.append(data)
        intents.slot_lists |= block.lists
        intents.expansion_rules |= block.rules
    return intents


def by_hassil(intents: Intents, test: Test, text: str) -> Meaning | None:
    lists: dict[str, SlotList] = {
        name: TextSlotList.from_tuples(each, allow_template=False)
        for name, each in test.lists().items()
    }
    found = recognize_best(
        text, intents, slot_lists=lists, intent_context={"area": _HERE}, best_slot_name="name"
    )
    if found is None:
        return None
    return meaning(found.intent.name, {name: each.value for name, each in found.entities.items()})


def by_fuzzy(pairs: Sequence[tuple[Test, str]], environment: Path) -> list[Meaning | None]:
    python = environment / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", *hassil_fuzzy.REQUIREMENTS], check=True)
    rows = "\n".join(json.dumps({"text": text, "lists": each.lists()}) for each, text in pairs)
    printed = subprocess.check_output([python, "-I", hassil_fuzzy.__file__], input=rows, text=True)
    return [found and meaning(*found) for found in map(json.loads, printed.splitlines())]


def by_model(labeler: Labeler, test: Test, heard: Any, has_domains: bool = True) -> Outcome:
    answer = labeler.predict(heard, values=test.values(has_domains))
    slots = {each["name"]: each["resolved"] for each in answer["slots"]}
    is_one = len(answer["requests"]) == 1 and len(slots) == len(answer["slots"])
    found = meaning(answer["intent"] or "", slots) if is_one else None
    return Outcome(found, answer["decision"] == "act")


def figures(tests: Sequence[Test], outcomes: Sequence[Outcome]) -> list[float]:
    """The percentages that are right, are served without asking, and are wrong actions."""
    pairs = [
        (e.found == test.meant, e.is_acted_on) for test, e in zip(tests, outcomes, strict=True)
    ]
    counts = [
        sum(right for right, _ in pairs),
        pairs.count((True, True)),
        pairs.count((False, True)),
    ]
    return [100 * each / len(tests) for each in counts]


def heard_texts(tests: Sequence[Test], models: Path) -> dict[str, list[str]]:
    said, out = models / "home-assistant-said.jsonl", models / "home-assistant-heard.jsonl"
    texts = list(dict.fromkeys(each.text for each in tests))
    if not out.exists():
        said.write_text("".join(json.dumps({"text": e, "intent": "any"}) + "\n" for e in texts))
        options = ["--recogniser", "openai/whisper-tiny", "--takes", "1", "--limit", len(texts)]
        _wlm("hear", said, *options, "--out", out)
    return {row["reference"]: row["hypotheses"] or [""] for row in rows_of(out)}


def _wlm(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "fairseq_wlm", *map(str, arguments)], check=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the corpora")
    parser.add_argument("--models", type=Path, required=True, help="where the models are, or go")
    options = parser.parse_args()
    repository, fitted = options.models / "intents", options.models / "templates"
    with tarfile.open(options.data / "home_assistant/intents-en.tar.xz") as archive:
        archive.extractall(repository, filter="data")
    if not (fitted / "model").exists():
        _wlm("fit", repository / "sentences/en", "--out", fitted)
    labeler, intents = load_labeler(fitted / "model"), hassil_intents(repository / "sentences/en")
    tests = list(tests_in(repository, "en", intents))
    heard = heard_texts(tests, options.models)
    table: list[Sequence[object]] = [[f"{len(tests)} tests", "right", "served", "wrong actions"]]
    for form, lists in (("written", {e.text: [e.text] for e in tests}), ("heard", heard)):
        pairs = [(each, lists[each.text][0]) for each in tests]
        strict = [by_hassil(intents, *each) for each in pairs]
        missed = [pair for pair, found in zip(pairs, strict, strict=True) if not found]
        fuzzy = iter(by_fuzzy(missed, options.models / "hassil-fuzzy"))
        either = [found or next(fuzzy) for found in strict]
        systems = {
            "hassil": [Outcome(each, each is not None) for each in strict],
            "hassil, then fuzzy": [Outcome(each, each is not None) for each in either],
            "wlm": [by_model(labeler, *each) for each in pairs],
            "wlm, without domains": [by_model(labeler, *each, has_domains=False) for each in pairs],
        }
        table += [[f"{form}: {name}", *figures(tests, own)] for name, own in systems.items()]
        table.append([f"{form}: wlm, odd rows", *figures(tests[1::2], systems["wlm"][1::2])])
    print_table(table)


if __name__ == "__main__":
    main()
