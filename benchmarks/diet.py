"""`wlm fit` beside Rasa's DIET: the time to train, the time for a request, and accuracy.

Both get the same examples, and only the best hypothesis of each request.
"""

import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from benchmarks.costs import WLM, cost_of
from benchmarks.decision_sets import barista_lists
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.metrics.requests import is_right, request_of
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.utterance import Utterance


def against_diet(data: Path, rasa_python: Path) -> dict[str, Any]:
    orders = [(heard.hypotheses[0], gold) for heard, gold in barista_lists(data, "tiny")]
    barista = (data / "barista/nlu.yml").read_text(encoding="utf-8")
    banking = data / "few_examples/banking77"
    questions = [
        (each.text, Request(each.intent, [])) for each in read_utterances(banking / "test")
    ]
    ten_shots = _as_rasa_file(read_utterances(banking / "train_10"))
    return {
        "barista": _compare(barista, orders, rasa_python, flags=["--closed", "all"]),
        "banking-10": _compare(ten_shots, questions, rasa_python, flags=[]),
    }


def _compare(
    examples: str, test: Sequence[tuple[str, Request]], rasa_python: Path, flags: Sequence[str]
) -> dict[str, Any]:
    texts, gold = zip(*test, strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "nlu.yml").write_text(examples, encoding="utf-8")
        (folder / "texts.json").write_text(json.dumps(texts), encoding="utf-8")
        subprocess.run(
            [rasa_python, Path(__file__).with_name("diet_worker.py")],
            cwd=folder,
            env=os.environ | {"RASA_TELEMETRY_ENABLED": "false"},
            check=True,
        )
        diet = json.loads((folder / "diet.json").read_text(encoding="utf-8"))
        seconds = cost_of([*WLM, "fit", "nlu.yml", *flags, "--out", "ours"], folder)["seconds"]
        labeler = load_labeler(folder / "ours")
    labeler.predict(texts[0])
    started = time.perf_counter()
    answers = [labeler.predict(each) for each in texts]
    milliseconds = 1000 * (time.perf_counter() - started) / len(texts)

    def accuracy(requests: Any) -> float:
        return 100 * sum(map(is_right, gold, requests)) / len(gold)

    diet["accuracy"] = accuracy(map(_request_of_rasa, diet.pop("answers")))
    ours = {"training_seconds": seconds, "request_ms": milliseconds}
    return {"ours": ours | {"accuracy": accuracy(map(request_of, answers))}, "diet": diet}


def _as_rasa_file(examples: Sequence[Utterance]) -> str:
    """Rasa's YAML, for examples that have no slots."""
    lines: dict[str | None, str] = defaultdict(str)
    for each in examples:
        lines[each.intent] += f"- {each.text}\n"
    intents = [{"intent": name, "examples": own} for name, own in lines.items()]
    return yaml.safe_dump({"version": "3.1", "nlu": intents}, sort_keys=False, allow_unicode=True)


def _request_of_rasa(answer: Any) -> Request:
    slots = [Filler(each["entity"], str(each["value"])) for each in answer["entities"]]
    return Request(answer["intent"]["name"], slots)
