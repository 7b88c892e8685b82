"""Generate the demo's text and labelled splits from grammar.yaml."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from fairseq_wlm.formats.labelled.seq_folder import HYPOTHESES, write_split
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.utterance import Utterance

TEXT_LINES = 20_000
# Which of each intent's patterns a split uses, and its size. Test's patterns are held out.
_SPLITS = {"train": (slice(-2), 700), "dev": (slice(-2, -1), 140), "test": (slice(-1, None), 280)}
_PLACEHOLDER = re.compile(r"\{(\w+)(?::(\w+))?\}")


def write_corpus(folder: Path, text_lines: int = TEXT_LINES) -> None:
    """Write text.txt, for pre-training, and train/, dev/ and test/ under labelled/.

    Each split also has hyp.txt, the output of a simulated recogniser.
    """
    grammar = yaml.safe_load(files(__package__).joinpath("grammar.yaml").read_bytes())
    rng = random.Random(0)
    splits = {split: list(_generate(grammar, *part, rng)) for split, part in _SPLITS.items()}
    unlabelled = _generate(grammar, _SPLITS["train"][0], text_lines, rng)
    text = "".join(" ".join(utterance.words) + "\n" for utterance in unlabelled)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "text.txt").write_text(text, encoding="utf-8")

    counts = Counter(word for split in splits.values() for each in split for word in each.words)
    recogniser = SimulatedRecogniser([word for word, _ in counts.most_common()])
    rng = random.Random(0)
    for split, utterances in splits.items():
        write_split(folder / "labelled" / split, utterances)
        heard = "".join(" ".join(recogniser.hear(each.words, rng)) + "\n" for each in utterances)
        (folder / "labelled" / split / HYPOTHESES).write_text(heard, encoding="utf-8")


def _generate(grammar: Any, patterns: slice, size: int, rng: random.Random) -> Iterator[Utterance]:
    for _ in range(size):
        intent = rng.choice(list(grammar["intents"]))
        parts = grammar["openings"], grammar["intents"][intent][patterns], grammar["closings"]
        words, tags = [], []
        for token in " ".join(map(rng.choice, parts)).split():
            if placeholder := _PLACEHOLDER.fullmatch(token):
                slot, values = placeholder.groups()
                value = rng.choice(grammar["values"][values or slot]).split()
                words += value
                tags += [f"B-{slot}"] + [f"I-{slot}"] * (len(value) - 1)
            else:
                words.append(token)
                tags.append(OUTSIDE)
        yield Utterance(tuple(words), tuple(tags), intent)
