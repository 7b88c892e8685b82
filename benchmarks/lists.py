"""What a list adds to the time of a request: a list of values, or of hypotheses."""

import random
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.runtime.values.pronouncing import dictionary_file

SLOT = "toloc.city_name"
SIZES = 1_000, 100_000
CONTACTS, HYPOTHESES, CALLERS = 2_000, 20, 40
_LOST_LETTERS = 0.03
_SYLLABLES = [f"{a}{b}{c}" for a in "bdfgklmnprstvw" for b in "aeiou" for c in ("", *"lnrs")]


def list_costs(export: Path, texts: Sequence[str]) -> dict[str, Any]:
    """Mean milliseconds, on one thread."""
    rng = random.Random(0)
    return {
        "stored": _stored(export, [misheard(each, rng) for each in texts], rng),
        "with_the_call": _with_the_call(export, texts, rng),
        "hypotheses": _hypotheses(export, texts, rng),
    }


def made_up_names(count: int, rng: random.Random) -> list[str]:
    """Names of two words, nearly all of which no dictionary or cache has: the slowest kind."""
    words = ("".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))) for _ in range(2 * count))
    return [f"{first} {last}".title() for first, last in zip(words, words, strict=True)]


def misheard(text: str, rng: random.Random) -> str:
    """The text without a few of its letters."""
    return "".join(each for each in text if each == " " or rng.random() > _LOST_LETTERS) or text


def _stored(export: Path, heard: Sequence[str], rng: random.Random) -> dict[str, float]:
    ways, once = {"no list": load_labeler(export).predict}, {}
    for size in SIZES:
        labeler = load_labeler(export)

        def add(values: Mapping[str, Any], labeler: Any = labeler) -> None:
            labeler.add_values({SLOT: values})
            labeler.predict("flights to bostn")

        whole = {"closed": True, "values": made_up_names(size, rng)}
        once[f"adding {size} names"] = _milliseconds(partial(add, whole))
        more = [partial(add, {"values": [each]}) for each in made_up_names(20, rng)]
        once[f"adding one to {size}"] = statistics.mean(map(_milliseconds, more))
        ways[f"{size} names"] = labeler.predict
    return once | _by_turns(ways, heard, rng)


def _with_the_call(export: Path, texts: Sequence[str], rng: random.Random) -> dict[str, float]:
    """Each caller has contacts of their own, and calls twice."""
    labeler = load_labeler(export)
    # As in real address books, most of the words are in other people's too.
    lines = dictionary_file().read_text(encoding="utf-8").splitlines()
    common = rng.sample([word for line in lines if (word := line.split()[0]).isalpha()], 10_000)
    books: Mapping[str, Callable[[], list[str]]] = {
        "shared words": lambda: [" ".join(rng.sample(common, 2)).title() for _ in range(CONTACTS)],
        "new words": lambda: made_up_names(CONTACTS, rng),
    }
    times: dict[str, list[float]] = {}
    for kind, book in books.items():
        for _ in range(CALLERS):
            values = {SLOT: book()}
            for name, given in (("plain", None), (f"first, {kind}", values), ("again", values)):
                call = partial(labeler.predict, misheard(rng.choice(texts), rng), values=given)
                times.setdefault(name, []).append(_milliseconds(call))
    return {name: statistics.mean(each) for name, each in times.items()}


def _hypotheses(export: Path, texts: Sequence[str], rng: random.Random) -> dict[str, float]:
    lists = [[misheard(text, rng) for _ in range(HYPOTHESES)] for text in texts[:200]]
    one, every = load_labeler(export), load_labeler(export)
    ways = {
        "one": lambda heard: one.predict(heard[0]),
        f"{HYPOTHESES}": lambda heard: every.predict({"hypotheses": heard}),
    }
    distinct = statistics.mean(len({*each}) for each in lists)
    return {"distinct": distinct, **_by_turns(ways, lists, rng)}


def _by_turns(
    ways: Mapping[str, Callable[[Any], Any]], inputs: Sequence[Any], rng: random.Random
) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in ways}
    for each in inputs:
        for name in rng.sample([*ways], len(ways)):  # The first fills the others' caches.
            times[name].append(_milliseconds(partial(ways[name], each)))
    return {name: statistics.mean(each) for name, each in times.items()}


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)
