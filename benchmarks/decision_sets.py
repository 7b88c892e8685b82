"""The domains on which the decoder is fitted and measured: their models, and their sets."""

import json
import lzma
import random
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.typed_values import load_labeler
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.source import Source
from fairseq_wlm.metrics.requests import with_resolved
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.training.unlisted_values import with_unlisted_values

NOW = datetime(2026, 3, 4, 10)
Example = tuple[Transcript, Request]

# The arguments of `wlm fit` for each domain, with paths within the data's folder.
FITS = {
    "barista": "{data}/barista/nlu.yml --closed all",
    "callers": "{data}/callers/nlu.yml --values {data}/callers/values.json --language en_GB",
    "atis": "{data}/atis --closed all",
    "slurp": "{data}/massive/en-US.jsonl.xz",
}
# Model-written orders of what barista's lists lack. None of these items is in its test.
_UNLISTED = {
    ("can i have a small {}", "give me a {} with cream"): (
        "matcha,macchiato,lemonade,cola,coke,soda,mojito,toffee,lassi,ristretto,lungo,affogato,"
        "iced tea,green tea,milkshake,muffin,cookie,cider,orange juice,irish coffee,cold brew,"
        "flat white,white mocha,iced latte,horchata,water,bagel,espresso martini,decaf,kombucha,"
        "vanilla latte,skinny cappuccino,decaf americano,caramel mocha,coffee cake"
    ),
    ("i want a latte with {}", "brew a small coffee with some {}"): (
        "rice milk,coconut milk,goat milk,hemp milk,condensed milk,ice cream,whipped cream,syrup,"
        "caramel,cinnamon,stevia,cane sugar,white sugar,maple syrup,butter,salt,lemon,ice,ginger"
    ),
    ("get me a {} americano",): (
        "blonde roast,french roast,italian roast,quad shot,half shot,venti,grande,jumbo,tall,"
        "ten ounce,thirty ounce,tiny"
    ),
}
OFF_THE_MENU = [
    order.format(item)
    for templates, items in _UNLISTED.items()
    for order in templates
    for item in items.split(",")
]


class Set(NamedTuple):
    name: str
    labeler: Labeler
    examples: Sequence[Example]
    weight: float = 1  # Of each example, in fitting.


def model_of(domain: str, data: Path, models: Path) -> Labeler:
    """The domain's model, which is fitted first if it is not there."""
    if not (models / domain / "model").exists():
        arguments = [each.format(data=data) for each in FITS[domain].split()]
        command = [sys.executable, "-m", "fairseq_wlm", "fit", *arguments]
        subprocess.run([*command, "--out", models / domain], check=True)
    return load_labeler(models / domain / "model")


def development_sets(domain: str, data: Path, models: Path) -> Iterator[Set]:
    """No example of these is in `test_sets`, but for barista's even rows."""
    labeler, rng = model_of(domain, data, models), random.Random(0)
    if domain == "barista":
        lists = [e for size in ("tiny", "base") for e in barista_lists(data, size)[::2]]
        yield Set("n-best", labeler, lists, weight=3)
        yield Set("one best", labeler, [(_first(heard), gold) for heard, gold in lists])
        written = read_utterances(Source(data / "barista/nlu.yml"), "train")
        yield Set("written", labeler, _written(rng.sample(written, 200), labeler))
        unlisted = with_unlisted_values(labeler, written, rng)
        yield Set("unlisted", labeler, _written(unlisted, labeler), weight=0.15)
        yield Set("off the menu", labeler, _off_the_menu(), weight=0.5)
        # Real lists for values that are taken off the menu.
        for gone in (("latte", "large"), ("americano", "light roast"), ("espresso", "small")):
            own = [e for e in lists if any(slot.value in gone for slot in e[1].slots or ())]
            yield Set(f"no {gone[0]}", _without(gone, model_of(domain, data, models)), own, 0.15)
    elif domain == "callers":
        turns = _callers(data / "callers/dev.jsonl.xz")
        rng.shuffle(turns)
        yield Set("n-best", labeler, turns[:2200], weight=0.6)
        listed = [each for each in turns[2200:] if each[1].intent != "dob"][:200]
        meant = {each.value for _, gold in listed for each in gold.slots or ()}
        yield Set("unlisted", _without(meant, model_of(domain, data, models)), listed, weight=0.04)
    elif domain == "atis":
        written = read_utterances(Source(data / "atis/dev"), "dev")
        yield Set("written", labeler, _written(written, labeler))
        yield Set("harsh", labeler, _atis(data, "harsh", "dev", labeler), weight=0.7)
        unlisted = with_unlisted_values(labeler, written[:150], rng)
        yield Set("unlisted", labeler, _written(unlisted, labeler), weight=0.5)
    else:
        yield Set("Kaldi", labeler, rng.sample(slurp_lists(data, "dev", "kaldi"), 1500), weight=0.5)
        yield Set("Whisper", labeler, rng.sample(slurp_lists(data, "dev", "whisper"), 400))


def test_sets(domain: str, data: Path, models: Path) -> Iterator[Set]:
    labeler = model_of(domain, data, models)
    if domain == "barista":
        yield Set("Barista, Whisper tiny", labeler, barista_lists(data, "tiny"))
        yield Set("Its odd rows", labeler, barista_lists(data, "tiny")[1::2])
        orders = rows_of(data / "barista/spoken-orders.jsonl")
        for kind, requests in (("unlisted", "Unlisted items"), ("plain", "Plain orders")):
            rows = [each for each in orders if each["kind"] == kind]
            yield Set(requests, labeler, list(map(_spoken_order, rows)))
    elif domain == "callers":
        turns = _callers(data / "callers/test.jsonl.xz")
        for slot, name in (("postcode", "postcodes"), ("name", "names"), ("dob", "birth dates")):
            yield Set(f"Callers: {name}", labeler, [e for e in turns if e[1].intent == slot])
    elif domain == "atis":
        for noise in ("mild", "harsh"):
            yield Set(f"ATIS {noise}", labeler, _atis(data, noise, "test", labeler))
    else:
        for recogniser in ("Kaldi", "Whisper"):
            yield Set(
                f"SLURP, {recogniser}", labeler, slurp_lists(data, "test", recogniser.lower())
            )


def rows_of(path: Path) -> list[Any]:
    opener: Callable[..., Any] = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _of_row(row: Any) -> Example:
    heard = Transcript(
        hypotheses=tuple(row["hypotheses"]) or ("",),
        scores=row.get("scores"),
        expect=tuple(row.get("expect", ())),
    )
    return heard, Request(row["intent"], [Filler(*each) for each in row["slots"].items()])


def barista_lists(data: Path, size: str) -> list[Example]:
    return list(map(_of_row, rows_of(data / f"barista/whisper-{size}.jsonl")))


def _callers(path: Path) -> list[Example]:
    return list(map(_of_row, rows_of(path)))


def _spoken_order(row: Any) -> Example:
    """An order that has no request is wrong whatever is done with it."""
    slots = row["requests"][0] if row["requests"] else {"nothing": "at all"}
    return _of_row({"hypotheses": [row["text"]], "intent": "orderDrink", "slots": slots})


def _off_the_menu() -> list[Example]:
    return [_spoken_order({"text": each, "requests": []}) for each in OFF_THE_MENU]


def _first(heard: Transcript) -> Transcript:
    return Transcript(heard.hypotheses[:1])


def _written(given: Sequence[Utterance], labeler: Labeler) -> list[Example]:
    requests = (with_resolved(Request.of_utterance(each), labeler, NOW) for each in given)
    return [(Transcript((each.text,)), gold) for each, gold in zip(given, requests, strict=True)]


def _without(gone: Collection[str], labeler: Labeler) -> Labeler:
    """The labeler, with lists that lack some values."""
    for name, each in labeler.domain.catalogues.items():
        if each.closed:
            values = sorted({*each.listed.values()}.difference(gone))
            labeler.add_values({name: {"closed": True, "values": values}})
    return labeler


def _atis(data: Path, noise: str, split: str, labeler: Labeler) -> list[Example]:
    folder = data / "atis_asr" / noise / split
    written = _written(read_utterances(Source(folder), split), labeler)
    if (folder / "nbest.json").exists():
        lists = json.loads((folder / "nbest.json").read_text(encoding="utf-8"))
        heard = [Transcript(tuple(each["input"]), scores=each["am_score"]) for each in lists]
    else:
        heard = [Transcript((e,)) for e in (folder / "hyp.txt").read_text("utf-8").splitlines()]
    return [(own, gold) for own, (_, gold) in zip(heard, written, strict=True)]


def slurp_lists(data: Path, split: str, recogniser: str) -> list[Example]:
    folder, gold = data / "slurp_asr" / split, {}
    for row in rows_of(folder / "gold.jsonl.xz"):
        words = [each["surface"].lower() for each in row["tokens"]]
        slots = [Filler(e["type"], " ".join(words[n] for n in e["span"])) for e in row["entities"]]
        gold[row["slurp_id"]] = Request(f"{row['scenario']}_{row['action']}", slots)
    return [
        (Transcript(tuple(row.get("hypotheses") or [row.get("text", "")])), gold[row["slurp_id"]])
        for row in rows_of(folder / f"{recogniser}.jsonl.xz")
    ]
