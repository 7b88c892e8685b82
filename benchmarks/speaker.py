"""`python -m benchmarks.speaker`: what the simulated speaker gains, on wording that it lacks.

Each domain is fitted with `fit`'s defaults, and without the speaker. That baseline still asks about
any cue word, such as `not`, that its examples lack. A model in `--models` is not made again.
"""

import json
import random
import re
import subprocess
import sys
import tarfile
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.decision_sets import FITS, NOW, rows_of
from benchmarks.typed_values import load_labeler
from fairseq_wlm.cli.printing import print_table
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.schema.answer import Answer
from fairseq_wlm.warping.speaker.speaker import WARPS

SPOKEN = Path(__file__).parent / "spoken"
JOINERS = ("and", "and then", "and also", "then")
PAIRS = 500
_NO_COMMAND = re.compile("Get|Status|Respond|Nevermind")

Figures = dict[str, float]


class Domain(NamedTuple):
    arguments: Sequence[str | Path]  # Those of `wlm fit`.
    measure: Callable[[Labeler], Figures]


# Spoken requests, each with a kind and with all that was meant.


def is_as_meant(answer: Answer, meant: Sequence[Mapping[str, Any]]) -> bool:
    """Whether an answer has just the requests that were meant, in order."""
    found = [
        (each["intent"], sorted((slot["name"], _plain(slot["resolved"])) for slot in each["slots"]))
        for each in answer["requests"]
    ]
    return found == [(each["intent"], _pairs(each["slots"])) for each in meant]


def _pairs(slots: Mapping[str, Any]) -> list[tuple[str, str]]:
    listed = {name: own if isinstance(own, list) else [own] for name, own in slots.items()}
    return sorted((name, _plain(value)) for name, own in listed.items() for value in own)


def _plain(value: Any) -> str:
    value = value["amount"] if isinstance(value, dict) else value
    return value.lower() if isinstance(value, str) else f"{value:g}"


def spoken_figures(labeler: Labeler, rows: Sequence[Mapping[str, Any]]) -> Figures:
    wrong, served = defaultdict(list), defaultdict(list)
    for row, answer in zip(rows, labeler.predict([e["text"] for e in rows], now=NOW), strict=True):
        is_acted_on, is_right = answer["decision"] == "act", is_as_meant(answer, row["requests"])
        for kind in ("all", row["kind"]):
            wrong[f"acted on wrongly: {kind}"].append(is_acted_on and not is_right)
            if row["requests"]:
                served[f"served: {kind}"].append(is_acted_on and is_right)
    return {f"{name} ({len(own)})": _percent(own) for name, own in (wrong | served).items()}


def barista_orders(data: Path) -> list[Mapping[str, Any]]:
    return [
        row | {"requests": [{"intent": "orderDrink", "slots": each} for each in row["requests"]]}
        for row in rows_of(data / "barista/spoken-orders.jsonl")
    ]


def _written_afresh(folder: Path) -> Domain:
    arguments: list[str | Path] = [folder / "nlu.yml", "--values", folder / "values.json"]
    return Domain(arguments, lambda model: spoken_figures(model, rows_of(folder / "spoken.jsonl")))


# Two test sentences in one.


def pair_figures(labeler: Labeler, test: Path) -> Figures:
    rng, examples = random.Random(0), read_utterances(test, "test")
    pairs = [rng.sample(examples, 2) for _ in range(PAIRS)]
    joined = [f"{first.text} {rng.choice(JOINERS)} {second.text}" for first, second in pairs]
    meant = [[each.intent for each in pair] for pair in pairs]
    alone = [_intents(labeler.predict([each.text for each in pair])) for pair in pairs]
    together = [_intents([answer]) for answer in labeler.predict(joined)]
    return {
        f"both intents right, {name}": _percent([*map(list.__eq__, found, meant)])
        for name, found in (("alone", alone), ("joined", together))
    }


def _intents(answers: Sequence[Answer]) -> list[str | None]:
    return [request["intent"] for answer in answers for request in answer["requests"]]


# Home Assistant's tests: its commands to train on, and its questions about a state to reject.


def _home_assistant(data: Path, out: Path) -> Domain:
    commands, questions = [], []
    for intent, text, slots in _home_assistant_tests(data / "home_assistant/intents-en.tar.xz"):
        if intent == "HassGetState":
            questions.append(text)
        elif not _NO_COMMAND.search(intent):
            commands.append({"annot_utt": _marked(text, slots), "intent": intent})
    file = out / "home-assistant.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in commands), encoding="utf-8")

    def measure(labeler: Labeler) -> Figures:
        acted = [each["decision"] == "act" for each in labeler.predict(questions)]
        return {f"questions acted on ({len(acted)})": _percent(acted)}

    return Domain([file], measure)


def _home_assistant_tests(archive: Path) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each sentence's intent, its text, and the names of the device, area and floor that it has."""
    with tarfile.open(archive) as files:
        for member in files:
            test = re.fullmatch(r"tests/en/(\w+)/\w+\.yaml", member.name)
            if test and (file := files.extractfile(member)):
                for each in yaml.safe_load(file)["tests"]:
                    slots = each.get("slots") or {}
                    named = [(n, str(slots[n])) for n in ("name", "area", "floor") if n in slots]
                    yield from ((test[1], text, named) for text in each["sentences"])


def _marked(text: str, slots: Sequence[tuple[str, str]]) -> str:
    """The text as MASSIVE marks it. The longest value wins: `Bedroom Lamp` over `Bedroom`."""
    names = {value.lower(): name for name, value in slots}
    if not names:
        return text
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?i)\b({values})\b", lambda e: f"[{names[e[0].lower()]} : {e[0]}]", text)


def domains(data: Path, out: Path) -> dict[str, Domain]:
    fits = {name: [each.format(data=data) for each in own.split()] for name, own in FITS.items()}
    massive = data / "massive/en-US.jsonl.xz"
    return {
        "barista": Domain(fits["barista"], lambda e: spoken_figures(e, barista_orders(data))),
        **{each.name: _written_afresh(each) for each in sorted(SPOKEN.iterdir())},
        "home-assistant": _home_assistant(data, out),
        "atis": Domain(fits["atis"], lambda each: pair_figures(each, data / "atis/test")),
        "slurp": Domain(fits["slurp"], lambda each: pair_figures(each, massive)),
    }


def fitted(domain: Domain, options: Sequence[str], folder: Path) -> Labeler:
    if not (folder / "model").exists():
        command = [sys.executable, "-m", "fairseq_wlm", "fit", *domain.arguments, *options]
        subprocess.run([*command, "--out", folder], stdout=sys.stderr, check=True)
    return load_labeler(folder / "model")


def _percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the corpora")
    parser.add_argument("--models", type=Path, required=True, help="where the models are, or go")
    parser.add_argument("--only", nargs="+", help="the domains to measure")
    parser.add_argument("--without", nargs="+", choices=WARPS, default=(), help="leave out each")
    options = parser.parse_args()
    options.models.mkdir(parents=True, exist_ok=True)
    variants: dict[str, list[str]] = {"no-speaker": ["task.speaker_share=0"], "default": []}
    for warp in options.without:
        others = "-".join(each for each in WARPS if each != warp)
        variants[f"no-{warp}"] = [f"task.speaker_warps={others}"]
    for name, domain in domains(options.data, options.models).items():
        if name in (options.only or [name]):
            columns = [
                domain.measure(
                    fitted(domain, own, options.models / (f"{name}-{variant}" if own else name))
                )
                for variant, own in variants.items()
            ]
            rows = ([figure, *(each[figure] for each in columns)] for figure in columns[0])
            print_table([[name, *variants], *rows])


if __name__ == "__main__":
    main()
