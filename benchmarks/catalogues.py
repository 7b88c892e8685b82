"""What resolving values adds to the time of a request, as a slot's catalogue grows."""

import random
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

SLOT = "toloc.city_name"
SIZES = 1_000, 100_000
_SYLLABLES = [f"{a}{b}{c}" for a in "bdfgklmnprstvw" for b in "aeiou" for c in ("", *"lnrs")]


def catalogue_costs(checkpoint: Path, texts: Sequence[str]) -> dict[str, Any]:
    """Mean milliseconds for a request, on one thread. Every tenth letter of a text is lost."""
    import torch

    from fairseq_wlm.inference.loading import load_labeler
    from fairseq_wlm.text.utterance import Utterance

    torch.set_num_threads(1)
    rng = random.Random(0)
    heard = ["".join(c for c in text if c == " " or rng.random() > 0.1) for text in texts]
    plain = load_labeler(checkpoint)
    ways: dict[str, Any] = {
        "tags": lambda text: plain.tagger.tag(
            [Utterance(plain.splitter(text))], plain.normalization
        ),
        "no list": plain.predict,
    }
    seconds_to_index = {}
    for size in SIZES:
        names = [f"{_name(rng)} {_name(rng)}" for _ in range(size)]
        labeler, started = load_labeler(checkpoint), time.perf_counter()
        labeler.add_values({SLOT: {"closed": True, "values": names}})
        labeler.predict("flights to bostn")
        seconds_to_index[size] = time.perf_counter() - started
        ways[f"{size} names"] = labeler.predict
    times: dict[str, list[float]] = {name: [] for name in ways}
    for text in heard:
        for name in rng.sample([*ways], len(ways)):  # The first fills the others' caches.
            started = time.perf_counter()
            ways[name](text)
            times[name].append(1000 * (time.perf_counter() - started))
    means = {name: statistics.mean(each) for name, each in times.items()}
    return {"milliseconds": means, "seconds_to_index": seconds_to_index}


def _name(rng: random.Random) -> str:
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3)))
