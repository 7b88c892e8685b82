"""`python -m benchmarks`: run the rows of docs/performance.md, and write results.json."""

import itertools
import json
import platform
import random
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks import batches, predicting, training
from benchmarks.commands import command_costs, fit_costs
from benchmarks.costs import WLM
from benchmarks.diet import against_diet
from benchmarks.lists import SLOT, list_costs, made_up_names, misheard
from benchmarks.preparing import preparation_scale, preparation_speed
from benchmarks.race import Contender, race
from benchmarks.serving import memory_with_lists, service_figures
from benchmarks.small import small_against_default
from benchmarks.training import TINY_BERT, Pretraining
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.runtime.cores import usable_cores
from fairseq_wlm.training.kernels.bfloat16 import has_fast_bfloat16
from fairseq_wlm.workflows.fit.defaults import ENGLISH

ROWS = (
    "prepare",
    "scale",
    "batches",
    "tiny",
    "paper",
    "finetune",
    "encoder",
    "predict",
    "latency",
    "service",
    "memory",
    "lists",
    "commands",
    "fit",
)
# These need other corpora, and the last needs Rasa too.
MORE_ROWS = {"stock": ["data"], "small": ["data"], "diet": ["data", "rasa"]}
CAFE = Path(__file__).parents[1] / "examples/cafe/nlu.yml"
FP32, BF16 = "task.bf16_autocast=false", "task.bf16_autocast=true"


@dataclass
class Bench:
    """Each row is a method. Inputs are made once, in `out`, and never while something is timed."""

    text: Path
    atis: Path
    out: Path
    turns: int
    data: Path
    rasa: Path

    def prepare(self) -> dict[str, Any]:
        return preparation_speed(self.text)

    def scale(self) -> dict[str, Any]:
        return preparation_scale(self.text)

    def batches(self) -> dict[str, Any]:
        contenders: dict[str, Contender] = {
            "ours": partial(batches.our_batches, self._corpus()),
            "wrapped_token_blocks": partial(batches.wrapped_batches, self._corpus()),
            "fairseq": partial(batches.fairseq_batches, self._corpus()),
        }
        return self._race(contenders, steps=100, threads=1)

    def tiny(self) -> dict[str, Any]:
        return self._pretraining(Pretraining(self._corpus(), "tiny", 2, 128, 2), steps=4)

    def paper(self) -> dict[str, Any]:
        return self._pretraining(Pretraining(self._corpus(), "paper", 12, 512, 16), steps=1)

    def stock(self) -> dict[str, Any]:
        corpus = self._make("wikitext", "prepare-text", self.data / "wikitext2")
        job = Pretraining(corpus, "tiny", 2, 128, 2, max_tokens=2048)
        contenders = {"ours": job.ours_by_stock_command(), "fairseq": job.fairseq()}
        if has_fast_bfloat16():
            contenders["ours_bf16"] = job.ours_by_stock_command("--bf16-autocast")
        return self._race(contenders, steps=8, threads=1)

    def finetune(self) -> dict[str, Any]:
        ours = training.our_finetuning(self._labels(), self._bert())
        theirs = partial(training.transformers_finetuning, self._labels())
        padded = partial(theirs, pad_to_50=True)
        return self._race({"ours": ours, "transformers": theirs, "padded_to_50": padded}, steps=40)

    def encoder(self) -> dict[str, Any]:
        """The one that `wlm fit` takes for English."""
        start = self._make("encoder.pt", "import-hf", ENGLISH.encoder)
        labels = self._make("encoder-labels", "prepare-labels", self.atis, "--tokenizer", start)
        theirs = partial(training.transformers_finetuning, labels, name=ENGLISH.encoder)
        contenders: dict[str, Contender] = {"ours": training.our_finetuning(labels, start)}
        contenders |= {"transformers": theirs, "padded_to_50": partial(theirs, pad_to_50=True)}
        if has_fast_bfloat16():
            contenders["ours_fp32"] = training.our_finetuning(labels, start, FP32)
            contenders["transformers_bf16"] = partial(theirs, in_bfloat16=True)
        return self._race(contenders, steps=10)

    def predict(self) -> dict[str, Any]:
        """No two requests need be the same, since each is misheard in its own way."""
        rng, said = random.Random(0), itertools.cycle(self._texts("train"))
        texts = [misheard(each, rng) for each in itertools.islice(said, 10_000)]
        stock = self._make("fitted-export", "export-hf", self._fitted())
        contenders: dict[str, Contender] = {
            "ours": partial(predicting.our_predictions, self._export(), texts),
            "transformers": partial(predicting.pipeline_predictions, stock, texts),
        }
        return self._race(contenders, steps=1)

    def latency(self) -> dict[str, Any]:
        export, texts = self._export(), self._texts("test")
        stock = self._make("fitted-export", "export-hf", self._fitted())
        contenders: dict[str, Contender] = {
            "ours": partial(predicting.our_requests, export, texts),
            "onnxruntime": partial(predicting.bare_graph, export, texts),
            "transformers": partial(predicting.two_pipelines, ENGLISH.encoder, stock, texts),
        }
        return self._race(contenders, steps=1, threads=1)

    def service(self) -> dict[str, Any]:
        names = {SLOT: {"closed": True, "values": made_up_names(100_000, random.Random(0))}}
        (values := self.out / "names.json").write_text(json.dumps(names))
        with_names = self._export("with-names", "--values", values)
        return service_figures(self._export(), with_names, self.out / "bare", self._texts("test"))

    def memory(self) -> dict[str, Any]:
        return memory_with_lists(self._export(), self.out / "bare", self._texts("test"))

    def lists(self) -> dict[str, Any]:
        return list_costs(self._export(), self._texts("test"))

    def commands(self) -> dict[str, Any]:
        paths = {
            "name": ENGLISH.encoder,
            "encoder": self._bert(),
            "checkpoint": self._fitted() / "checkpoint.pt",
            "data": self._fitted() / "data",
            "export": self._export(),
        }
        return command_costs(read_utterances(self.atis / "train"), paths)

    def fit(self) -> dict[str, Any]:
        return fit_costs(CAFE)

    def small(self) -> dict[str, Any]:
        return small_against_default(self.data, self.out, ["barista", "slurp", "german"])

    def diet(self) -> dict[str, Any]:
        return against_diet(self.data, self.rasa)

    def _pretraining(self, job: Pretraining, steps: int) -> dict[str, Any]:
        # A heat's contenders are all in memory at once, and six of the paper's size take 30 GB.
        heats = [{"fairseq": job.fairseq(), "transformers": job.transformers}]
        if has_fast_bfloat16():  # Ours is then in the precision that its recipe chooses.
            in_bfloat16 = partial(job.transformers, in_bfloat16=True)
            heats.append(
                {"fairseq_bf16": job.fairseq_in_bfloat16, "transformers_bf16": in_bfloat16}
            )
            name, option = ("ours_fp32", FP32) if job.size == "paper" else ("ours_bf16", BF16)
            heats.append({name: job.ours(option)})
        if job.size == "paper":
            heats[-1]["matrix_product"] = training.matrix_product
        results: dict[str, Any] = {}
        for heat in heats:
            results |= self._race({"ours": job.ours(), **heat}, steps)
        if limit := results.pop("matrix_product", None):
            per_token = job.operations_per_token(len(PreparedFolder(job.data).vocabulary))
            in_fp32 = zip(
                results.get("ours_fp32", results["ours"])["rates"], limit["rates"], strict=True
            )
            results["limit"] = {
                "per_second": limit["per_second"],
                "share": per_token * statistics.median(ours / best for ours, best in in_fp32),
            }
        return results

    def _race(
        self, contenders: dict[str, Contender], steps: int, threads: int = 0
    ) -> dict[str, Any]:
        return race(contenders, steps, self.turns, threads or usable_cores(), self.out / "log.txt")

    def _texts(self, split: str) -> list[str]:
        return [" ".join(each.words) for each in read_utterances(self.atis / split)]

    def _corpus(self) -> Path:
        return self._make("corpus", "prepare-text", self.text, "--vocab-size", "30000")

    def _bert(self) -> Path:
        return self._make("bert.pt", "import-hf", TINY_BERT)

    def _labels(self) -> Path:
        return self._make("labels", "prepare-labels", self.atis, "--tokenizer", self._bert())

    def _export(self, name: str = "export", *options: object) -> Path:
        return self._make(name, "export-onnx", self._fitted(), "--precision", "int8", *options)

    def _fitted(self) -> Path:
        if not (self.out / "fitted" / "report.html").exists():
            _wlm("fit", self.atis, "--out", self.out / "fitted")
        return self.out / "fitted"

    def _make(self, name: str, *command: object) -> Path:
        if not (self.out / name).exists():
            _wlm(*command, "--out", self.out / name)
        return self.out / name


def _wlm(*arguments: object) -> None:
    command = [*WLM, *map(str, arguments)]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        sys.exit(1)


def main() -> None:
    parser = ArgumentParser(description="Run nothing else meanwhile.")
    parser.add_argument("--text", type=Path, required=True, help="a corpus of 30 MB or more")
    parser.add_argument("--atis", type=Path, required=True, help="from wlm download atis")
    parser.add_argument("--out", type=Path, required=True, help="for inputs and results.json")
    parser.add_argument("--data", type=Path, help="the corpora that docs/results.md names")
    parser.add_argument("--rasa", type=Path, help="the Python of an environment with Rasa 3.6")
    parser.add_argument("--rows", nargs="+", choices=[*ROWS, *MORE_ROWS])
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    for path in (options.text, options.atis):
        if not path.exists():
            parser.error(f"{path} does not exist. Fetch it with `wlm download`.")
    possible = [*ROWS, *(row for row, own in MORE_ROWS.items() if all(map(vars(options).get, own)))]
    for row in (row for row in options.rows or () if row not in possible):
        parser.error(f"the row {row} needs --{' and --'.join(MORE_ROWS[row])}.")
    options.out.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        text=options.text,
        atis=options.atis.resolve(),
        out=options.out.resolve(),
        turns=options.turns,
        data=options.data and options.data.resolve(),
        rasa=options.rasa and options.rasa.absolute(),
    )

    path = options.out / "results.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    versions = {name: version(name) for name in ("torch", "fairseq", "transformers", "onnxruntime")}
    setting = {"platform": platform.platform(), "cores": usable_cores(), **versions}
    setting |= {name: str(getattr(options, name).resolve()) for name in ("text", "atis")}
    if results.setdefault("setting", setting) != setting:
        parser.error(f"{options.out} is of other data or another machine. Name a new --out.")
    for row in options.rows or possible:
        measure: Callable[[], dict[str, Any]] = getattr(bench, row)
        results[row] = measure()
        path.write_text(json.dumps(results, indent=2) + "\n")
        print(json.dumps({row: results[row]}), flush=True)


if __name__ == "__main__":
    main()
