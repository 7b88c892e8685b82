"""`python -m benchmarks.typed_values`: typed slots in running text, for docs/results.md.

Each example goes through `predict`, with one unlabelled slot of its type. The baseline takes the
first number in digits, or dateutil's fuzzy reading of the labelled words.
"""

import json
import lzma
import re
import statistics
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from dateutil import parser as dateutil

import fairseq_wlm
from benchmarks.value_conventions import convention_of
from fairseq_wlm.runtime.labeler import Labeler

DUCKLING_NOW = datetime(2013, 2, 12, 4, 30)
NLUPP_NOW = datetime(2022, 3, 15, 9)
SLOT = "typed"
CARRIER = "can i get a large latte {} please"
# Duckling names some currencies by their word, or not at all.
CURRENCIES = {"Dollar": "USD", "Cent": "USD", "Pound": "GBP", "Unnamed": "USD"}
OUTCOMES = ("right", "wrong", "doubt", "nothing")


class Example(NamedTuple):
    group: str  # Its row of the table.
    kind: str
    text: str
    start: int  # Of the labelled characters.
    end: int
    now: datetime
    value: Any  # In our form.

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]


def load_labeler(path: Path) -> Labeler:
    model = fairseq_wlm.load(path)
    if not isinstance(model, Labeler):
        raise SystemExit(f"{path} labels no slots. Give a model from `wlm fit`.")
    return model


def duckling(path: Path) -> Iterator[Example]:
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        # The examples keep Haskell's escapes, as in `\x00a3\&10`.
        words = re.sub(r"\\x([0-9a-f]{4})(?:\\&)?", lambda each: chr(int(each[1], 16)), row["text"])
        kind, value, start = row["type"], row["value"], CARRIER.index("{")
        if kind == "money":
            value = {"amount": value[0], "currency": CURRENCIES.get(value[1], value[1])}
        elif kind == "time":
            value = value.partition("T")[2]
        group = "Duckling's holidays" if row.get("holiday") else "Duckling"
        text = CARRIER.format(words)
        yield Example(group, kind, text, start, start + len(words), DUCKLING_NOW, value)


def nlupp(path: Path) -> Iterator[Example]:
    with lzma.open(path) as file:
        rows = json.load(file)
    for row in rows:
        for name, slot in row.get("slots", {}).items():
            if not name.startswith(("date", "time")):
                continue
            kind, value = _nlupp_value(name, slot.get("value") or slot["values"])
            start, end = slot["span"]
            yield Example("NLU++", kind, row["text"], start, end, NLUPP_NOW, value)


def _nlupp_value(name: str, value: dict[str, Any]) -> tuple[str, Any]:
    if value.get("type") == "relative":
        lengths = {unit: count for unit, count in value.items() if unit != "type"}
        return "duration", timedelta(**lengths).total_seconds()
    if value.get("type") == "absolute":
        return "period", {edge: _nlupp_value(name, value[edge])[1] for edge in ("from", "to")}
    if "hour" in value:
        return "time", f"{value['hour']:02}:{value['minute']:02}:00"
    return "date", date(**value).isoformat()


def is_same(example: Example, given: Any) -> bool:
    if example.kind == "period":  # NLU++ gives a part of the day no date.
        return example.value == {edge: str(at).rpartition("T")[2] for edge, at in given.items()}
    if example.kind == "time" and len(given) > len("00:00:00"):  # Duckling's own zone is -02:00.
        moment = datetime.fromisoformat(f"{example.now.date()}T{given}")
        given = (
            (moment - (moment.utcoffset() or timedelta()) - timedelta(hours=2)).time().isoformat()
        )
    return bool(given == example.value)


def outcome_of(example: Example, answer: Any) -> tuple[str, list[Any]]:
    """How an answer fares, and the values that it gives for the labelled words."""
    given = [
        each["resolved"]
        for each in answer["slots"]
        if each["name"] == SLOT and each["start"] < example.end and example.start < each["end"]
    ]
    is_one_word = " " not in example.words  # As in `1-31st`, which has two values.
    if given and (any if is_one_word else all)(is_same(example, each) for each in given):
        return "right", given
    return "wrong" if given else "doubt" if answer.get("doubts") else "nothing", given


def baseline(example: Example) -> Any:
    if example.kind in ("date", "time"):
        try:
            midnight = example.now.replace(hour=0, minute=0)
            moment = dateutil.parse(example.words, default=midnight, fuzzy=True, ignoretz=True)
        except (ValueError, OverflowError):
            return None
        return (moment.date() if example.kind == "date" else moment.time()).isoformat()
    digits = re.search(r"-?\d+(?:\.\d+)?", example.words.replace(",", ""))
    if digits is None or example.kind in ("duration", "period"):
        return None
    number = float(digits[0])
    return {**example.value, "amount": number} if example.kind == "money" else number


def measure(model: Labeler, examples: list[Example], shows_misses: bool) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    conventions: Counter[str] = Counter()
    for each in examples:
        answer = model.predict(each.text, values={SLOT: {"type": each.kind}}, now=each.now)
        outcome, given = outcome_of(each, answer)
        convention = None
        if outcome != "right":
            convention = convention_of(each.kind, each.words, each.value, given, each.now.date())
        if shows_misses and outcome != "right":
            print(convention or outcome, each.words, each.value, given, each.text, sep=" | ")
        simple = baseline(each)
        simple_outcome = (
            "nothing" if simple is None else "right" if simple == each.value else "wrong"
        )
        rows = [f"{each.group}, all", *([] if convention else [f"{each.group}, same conventions"])]
        for row in rows:
            counts[row].update(["all", outcome, f"baseline {simple_outcome}"])
        if convention:
            conventions[f"{each.group}: {convention}"] += 1
    columns = (*OUTCOMES, "baseline right", "baseline wrong")
    print("| Set | Examples |", " | ".join(columns), "|")
    for row, count in sorted(counts.items()):
        shares = (f"{100 * count[column] / count['all']:.1f}%" for column in columns)
        print(f"| {row} | {count['all']} |", " | ".join(shares), "|")
    for name, times in sorted(conventions.items()):
        print(f"{times:4} {name}")


def time_requests(path: Path, examples: list[Example]) -> None:
    """What a slot of each type but `period` adds to a request whose text is new."""
    plain, typed = load_labeler(path), load_labeler(path)
    kinds = ("number", "money", "date", "time", "duration")
    typed.add_values({f"a_{kind}": {"type": kind} for kind in kinds})
    texts = list(dict.fromkeys(each.text for each in examples if each.group == "NLU++"))
    milliseconds = defaultdict(list)
    for place, text in enumerate(texts):
        models = [("no types", plain), ("five types", typed)]
        for name, model in models[:: 1 if place % 2 else -1]:  # The first fills shared caches.
            started = time.process_time()
            model.predict(text, now=NLUPP_NOW)
            milliseconds[name].append(1000 * (time.process_time() - started))
    for name, each in milliseconds.items():
        print(f"{name}: {statistics.mean(each[10:]):.2f} ms a request")  # After the imports.


def main() -> None:
    parser = ArgumentParser(description="Score typed slots on Duckling's examples and on NLU++.")
    parser.add_argument("model", type=Path, help="any fitted English model with no typed slot")
    parser.add_argument("--data", type=Path, required=True, help="the folder with both sets")
    parser.add_argument("--misses", action="store_true", help="list each example that is not right")
    options = parser.parse_args()
    examples = [
        *duckling(options.data / "duckling-en.jsonl"),
        *nlupp(options.data / "nlupp-hotels.json.xz"),
    ]
    time_requests(options.model, examples)
    measure(load_labeler(options.model), examples, options.misses)


if __name__ == "__main__":
    main()
