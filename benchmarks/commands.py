"""Each command and Python call, in a new process, on a small input and on a large one.

The small one shows its start-up. The large one is ten times a usual test set.
"""

import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.costs import WLM, cost_of
from benchmarks.lists import misheard
from fairseq_wlm.text.utterance import Utterance

SIZES = {"small": 100, "large": 10_000}  # Utterances.
# They run in this order in one folder, so that each may read what an earlier one wrote.
COMMANDS = {
    "warp": "warp said.txt",
    "inspect": "inspect labelled",
    "convert": "convert labelled --out converted",
    "align": "align said.txt heard.txt",
    "prepare-labels": "prepare-labels labelled --tokenizer {encoder} --out labels",
    "prepare-pairs": "prepare-pairs --train pairs.tsv --tokenizer {encoder} --out pairs",
    "phrase-table": "phrase-table --train pairs.tsv --out table.json",
    "ngram": "ngram said.txt --out model.arpa",
    "predict": "predict {export} heard.txt",
    "predict, a checkpoint": "predict {checkpoint} heard.txt",
    "correct": "correct table.json heard.txt",
    "rescore": "rescore model.arpa lists.jsonl",
    "perplexity": "perplexity model.arpa heard.txt",
    "evaluate": "evaluate {export} labelled",
    "evaluate --report": "evaluate {export} labelled --report report.html",
    "score": "score labelled converted",
}
CALLS = {
    "predict, one by one": "[model.predict(each) for each in texts]",
    "predict, a list": "model.predict(texts)",
    "stream(workers=0)": "list(model.stream(texts, workers=0))",
}
_BEFORE_CALL = (
    "import fairseq_wlm; model = fairseq_wlm.load({export}); texts = [*open('heard.txt')]"
)
# These take a model, and no input that has a size.
OF_MODELS = {
    "--version": "--version",
    "fill": "fill {encoder} 'fly to <mask>'",
    "import-hf": "import-hf {name} --out imported.pt",
    "shrink": "shrink {checkpoint} --data {data} --out student.pt",
    "export-hf": "export-hf {checkpoint} --out hf",
    "export-onnx": "export-onnx {checkpoint} --precision int8 --out onnx",
}


def command_costs(examples: Sequence[Utterance], paths: Mapping[str, object]) -> dict[str, Any]:
    """`paths` fill in the commands' fields."""
    quoted = {name: shlex.quote(str(each)) for name, each in paths.items()}
    commands = {
        name: [*WLM, *shlex.split(line.format(**quoted))]
        for name, line in (COMMANDS | OF_MODELS).items()
    }
    before = _BEFORE_CALL.format(export=repr(str(paths["export"])))
    commands |= {name: [sys.executable, "-c", f"{before}; {call}"] for name, call in CALLS.items()}
    costs: dict[str, dict[str, Any]] = {name: {} for name in commands}
    for size, count in SIZES.items():
        with tempfile.TemporaryDirectory() as scratch:
            _write_inputs(Path(scratch), list(islice(cycle(examples), count)))
            for name, command in commands.items():
                if size == "small" or name not in OF_MODELS:
                    costs[name][size] = cost_of(command, Path(scratch))
    return costs


def fit_costs(examples: Path) -> dict[str, Any]:
    """`wlm fit` on an idle machine, and then beside a process that keeps one core busy."""
    with tempfile.TemporaryDirectory() as scratch:
        alone = cost_of([*WLM, "fit", examples, "--out", Path(scratch, "alone")])
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            try:
                beside = cost_of([*WLM, "fit", examples, "--out", Path(scratch, "beside")])
            finally:
                other.kill()
    return {"alone": alone, "beside_a_busy_process": beside}


def _write_inputs(folder: Path, examples: Sequence[Utterance]) -> None:
    rng = random.Random(0)
    said = [each.text for each in examples]
    heard = [misheard(each, rng) for each in said]
    lists = ([each, *(misheard(each, rng) for _ in range(4))] for each in heard)
    files = {
        "said.txt": said,
        "heard.txt": heard,
        "pairs.tsv": ["noisy\tcorrect", *map("\t".join, zip(heard, said, strict=True))],
        "lists.jsonl": [json.dumps({"hypotheses": each}) for each in lists],
        "labelled/seq.in": said,
        "labelled/seq.out": [" ".join(each.tags or ()) for each in examples],
        "labelled/label": [each.intent or "" for each in examples],
    }
    (folder / "labelled").mkdir()
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
