"""`python -m benchmarks.fitting`: `wlm fit` with its defaults, beside a frozen encoder.

It prints the table in docs/results.md, which says what `--data` must hold. A run that has a
result in `--out` is not made again.
"""

import csv
import json
import lzma
import resource
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.cli.printing import print_table
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats import requests
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.inference.evaluation import Scoring, TestSet
from fairseq_wlm.inference.loading import load_labeler
from fairseq_wlm.metrics.requests import score_requests
from fairseq_wlm.text.request import Request
from fairseq_wlm.workflows.fit.defaults import tuning_for

Scores = dict[str, Any]


class Corpus(NamedTuple):
    """What to fit on and to test on, and the scores that the table shows."""

    train: Path
    test: TestSet
    scores: Sequence[str]
    flags: Sequence[str] = ()
    language: str = "en"


def _banking(shots: int, data: Path, out: Path) -> Corpus:
    folder = data / "few_examples/banking77"
    return Corpus(folder / f"train_{shots}", TestSet(folder / "test"), ["intent_in_scope"])


def _sofmattress(data: Path, out: Path) -> Corpus:
    for split in ("train", "test"):
        path = data / f"few_examples/sofmattress/{split}.csv"
        with path.open(encoding="utf-8", newline="") as file:
            rows = [
                {
                    "text": row["sentence"],
                    "intent": row["label"].replace("NO_NODES_DETECTED", "oos"),
                }
                for row in csv.DictReader(file)
            ]
        _write_rows(out / f"{split}.jsonl", rows)
    scores = ["intent_in_scope", "request_accuracy"]
    return Corpus(out / "train.jsonl", TestSet(out / "test.jsonl"), scores)


def _thai(data: Path, out: Path) -> Corpus:
    """Every fifth example to train and validate on, without the spaces that MASSIVE's Thai has."""
    with lzma.open(data / "massive/th-TH.jsonl.xz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    for row in rows:
        row["utt"] = row["utt"].replace(" ", "")
        row["annot_utt"] = " : ".join(e.replace(" ", "") for e in row["annot_utt"].split(" : "))
    train, dev, test = (
        [row for row in rows if row["partition"] == split] for split in ("train", "dev", "test")
    )
    path = _write_rows(out / "rows.jsonl", [*train[::5], *dev[::5], *test])
    return Corpus(path, TestSet(path), ["intent_in_scope", "value_f1"], language="th")


def _atis(data: Path, out: Path) -> Corpus:
    """Every tenth training example, with no validation split."""
    (out / "tenth").mkdir(exist_ok=True)
    for name in ("seq.in", "seq.out", "label"):
        lines = (data / "atis/train" / name).read_bytes().splitlines(keepends=True)
        (out / "tenth" / name).write_bytes(b"".join(lines[::10]))
    return Corpus(out / "tenth", TestSet(data / "atis/test"), ["request_accuracy"])


def _clinc(data: Path, out: Path) -> Corpus:
    path = data / "clinc150/data_full.json.xz"
    return Corpus(path, TestSet(path), ["in_scope_accuracy", "out_of_scope_recall"])


def _slurp(data: Path, out: Path) -> Corpus:
    folder = data / "slurp_asr/test"
    test = TestSet(folder / "kaldi.jsonl.xz", reference=folder / "gold.jsonl.xz")
    return Corpus(data / "massive/en-US.jsonl.xz", test, ["intent_in_scope", "request_accuracy"])


def _barista(data: Path, out: Path) -> Corpus:
    test = TestSet(data / "barista/whisper-tiny.jsonl")
    return Corpus(data / "barista/nlu.yml", test, ["request_accuracy"], flags=["--closed", "all"])


CORPORA: Mapping[str, Callable[[Path, Path], Corpus]] = {
    "banking-5": partial(_banking, 5),
    "banking-10": partial(_banking, 10),
    "sofmattress": _sofmattress,
    "thai": _thai,
    "atis": _atis,
    "clinc": _clinc,
    "slurp": _slurp,
    "barista": _barista,
}


def _write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def _scores(gold: Sequence[Request], predicted: Sequence[Request]) -> Scores:
    """`evaluate`'s scores, and the accuracy of the likeliest intent on the requests in scope."""
    within = [pair for pair in zip(gold, predicted, strict=True) if not pair[0].is_out_of_scope]
    likeliest = score_requests([one for one, _ in within], [other for _, other in within])
    return {**score_requests(gold, predicted), "intent_in_scope": likeliest["intent_accuracy"]}


def measure_fit(corpus: Corpus, folder: Path, seed: int) -> Scores:
    """Fit from the start, so that the time is whole, and score the export."""
    command = [sys.executable, "-m", "fairseq_wlm", "fit", str(corpus.train), *corpus.flags]
    command += ["--language", corpus.language, f"common.seed={seed}", "--out", str(folder)]
    if folder.exists():
        raise WlmError(f"{folder} is left from a run that stopped. Remove it.")
    before, started = _seconds_of_children(), time.perf_counter()
    with folder.with_suffix(".log").open("wb") as log:
        if subprocess.run(command, stdout=log, stderr=log, check=False).returncode:
            raise WlmError(f"`wlm fit` failed. See {log.name}.")
    times = {"seconds": _seconds_of_children() - before, "wall": time.perf_counter() - started}
    cases = Scoring(load_labeler(folder)).run(corpus.test).cases
    return _scores([each.gold for each in cases], [each.predicted for each in cases]) | times


def measure_frozen(corpus: Corpus) -> Scores:
    """Score the baseline, which reads only the best of a recogniser's hypotheses."""
    from benchmarks.frozen import FrozenBaseline

    test, started = corpus.test, time.process_time()
    encoder = tuning_for(corpus.language).encoder
    baseline = FrozenBaseline(encoder, read_utterances(corpus.train, "train"))
    seconds = time.process_time() - started
    if test.reference or requests.holds_values(test.source):
        texts, source = [each.best_hypothesis for each in test.heard], test.labels_source
        ids, rows = [each.id for each in test.heard], requests.read_requests(source)
        gold = [row.request for row in requests.gold_for(ids, test.path, rows, source.path)]
    else:
        labelled = read_utterances(test.path, "test")
        texts, gold = [each.text for each in labelled], [*map(Request.of_utterance, labelled)]
    return _scores(gold, baseline.predict(texts)) | {"seconds": seconds}


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _kept(path: Path, measure: Callable[[], Scores]) -> Scores:
    if not path.exists():
        path.write_text(json.dumps(measure(), indent=2) + "\n", encoding="utf-8")
    return json.loads(path.read_bytes())


def _summary(runs: Sequence[Scores], score: str) -> str:
    values = [each[score] for each in runs]
    spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{spread}" if values else "-"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the corpora")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--seeds", type=int, default=3, help="with 0, only the baseline is run")
    options = parser.parse_args()
    table = [["", "score", "frozen", "wlm fit"]]
    for name in options.only:
        out = options.out / name
        out.mkdir(parents=True, exist_ok=True)
        corpus = CORPORA[name](options.data, out)
        frozen = _kept(out / "frozen.json", partial(measure_frozen, corpus))
        fits = [
            _kept(out / f"seed-{n}.json", partial(measure_fit, corpus, out / f"seed-{n}", n))
            for n in range(1, options.seeds + 1)
        ]
        for score in (*corpus.scores, "seconds"):
            table.append([name, score, _summary([frozen], score), _summary(fits, score)])
    print_table(table)


if __name__ == "__main__":
    try:
        main()
    except (WlmError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")
