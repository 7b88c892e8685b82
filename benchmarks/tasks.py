"""`python -m benchmarks.tasks`: AMBERT's tasks at a small size, which docs/results.md sums up.

Each task trains a plain encoder and an AMBERT, on one thread each. A stopped run resumes.
"""

import json
import os
import random
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.extensions.questions.question import Question, Reply, Script, questions_of
from fairseq_wlm.extensions.questions.scoring import score_answers
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.runtime.cores import usable_cores
from fairseq_wlm.text.words import scored_words

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
TEST_EVERY = 5  # Where a task has one file, every fifth article is its test.
MODELS = {"plain": "auto", "ambert": "ambert"}


class Task(NamedTuple):
    language: str
    epochs: int
    train: str
    test: str | None = None
    valid: str | None = None


def _few_clue(name: str, epochs: int) -> Task:
    files = (f"clue/{name}/{each}.json" for each in ("train_few_all", "test_public", "dev_few_all"))
    return Task("zh", epochs, *files)


TASKS = {
    "squad1": Task("en", 2, "reading/squad/dev-v1.1.json"),
    "squad2": Task("en", 2, "reading/squad/dev-v2.0.half.json"),
    "race": Task("en", 2, "reading/race/validation_middle.jsonl", "reading/race/test_middle.jsonl"),
    "cmrc": Task(
        "zh",
        2,
        "reading/cmrc2018/cmrc2018_dev.json",
        "reading/cmrc2018/native_cmrc2018_trial.json",
    ),
    "c3": Task("zh", 1, "reading/c3/c3-d-train.json", "reading/c3/c3-d-dev.json"),
    "iflytek": _few_clue("iflytek", 3),
    "cmnli": Task("zh", 2, "clue/cmnli/dev.json"),
    "chid": _few_clue("chid", 3),
    "afqmc": Task("zh", 3, "clue/afqmc/dev.json"),
    "csl": _few_clue("csl", 5),
    "wsc": _few_clue("cluewsc", 5),
}


@dataclass(frozen=True)
class Trial:
    data: Path
    out: Path

    def splits(self, name: str) -> dict[str, Path]:
        given = {split: getattr(TASKS[name], split) for split in ("train", "valid", "test")}
        files = {split: self._find(file) for split, file in given.items() if file}
        if "test" in files:
            return files
        parts = {split: self.out / f"{name}-{split}.json" for split in ("train", "test")}
        if not parts["test"].exists():
            for path, text in zip(parts.values(), _split(files["train"]), strict=True):
                path.write_text(text, encoding="utf-8")
        return parts

    def encoder(self, language: str) -> tuple[Path, Path]:
        """A checkpoint, and a folder with its vocabulary and the phrases of the training files."""
        texts = [self.splits(n)["train"] for n, task in TASKS.items() if task.language == language]
        prepare = ["prepare-text", *texts, "--phrases", 5000]
        if language == "en":
            bert = self._make("bert.pt", "import-hf", TINY_BERT)
            return bert, self._make("en-text", *prepare, "--tokenizer", bert)
        text = self._make("zh-text", *prepare, "--vocab-size", 6000)
        options = ["model=tiny", "warp=wlm", "optimization.max_update=1500", "task.pack_lines=true"]
        return self._train("zh-wlm", "pretrain", text, *options), text

    def run(self, name: str, start: Path, tokenizer: Path) -> None:
        splits, result = self.splits(name), self.out / f"{name}.json"
        if result.exists():
            return
        flags = [word for split, path in splits.items() for word in (f"--{split}", path)]
        data = self._make(name, "prepare-labels", *flags, "--tokenizer", tokenizer)
        figures = {"splits": json.loads((data / "manifest.json").read_bytes())["splits"]}
        figures["chance"] = _chance(splits["train"], splits["test"])
        for kind, model in MODELS.items():
            options = [f"model={model}", f"optimization.max_epoch={TASKS[name].epochs}"]
            # Without its dropout, attention has a fused kernel, which long texts need.
            options += ["dataset.batch_size=16", "model.attention_dropout=0"]
            options += [f"checkpoint.finetune_from_model={start}"]
            best = self._train(f"{name}-{kind}", "finetune_sentences", data, *options)
            figures[kind] = json.loads(self._wlm("evaluate", best, splits["test"], "--json"))
        result.write_text(json.dumps(figures) + "\n")
        print(name, json.dumps(figures), flush=True)

    def _find(self, name: str) -> Path:
        return next(iter(sorted(self.data.glob(f"{name}*"))), self.data / name)  # Or compressed.

    def _train(self, name: str, recipe: str, data: Path, *options: str) -> Path:
        folder = self.out / name
        if not (folder / "done").exists():
            self._wlm(
                "train", recipe, f"task.data={data}", f"checkpoint.save_dir={folder}", *options
            )
            (folder / "done").touch()
        return folder / "checkpoint_best.pt"

    def _make(self, name: str, *command: object) -> Path:
        if not (self.out / name).exists():
            self._wlm(*command, "--out", self.out / name)
        return self.out / name

    def _wlm(self, *arguments: object) -> bytes:
        command = [sys.executable, "-m", "fairseq_wlm", *map(str, arguments)]
        return subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"})


def _split(path: Path) -> list[str]:
    """The text of train and of test: by SQuAD's articles, or by a pair's first sentence."""
    lines = read_all_lines(path)
    if len(lines) == 1:
        articles = list(enumerate(json.loads(lines[0])["data"], 1))
        sides = (
            [a for n, a in articles if (n % TEST_EVERY == 0) == held] for held in (False, True)
        )
        return [json.dumps({"data": side}) for side in sides]
    numbers: dict[str, int] = {}
    rows = [(numbers.setdefault(json.loads(e)["sentence1"], len(numbers) + 1), e) for e in lines]
    return [
        "\n".join(e for n, e in rows if (n % TEST_EVERY == 0) == held) for held in (False, True)
    ]


def _chance(train: Path, test: Path) -> dict[str, Any]:
    """The score of train's commonest class, of a random choice, or of a random span."""
    gold = read_utterances(test)
    if not (questions := questions_of(gold)):
        ((commonest, _),) = Counter(each.intent for each in read_utterances(train)).most_common(1)
        return {"accuracy": 100 * statistics.fmean(each.intent == commonest for each in gold)}
    if questions[0].choices:
        return {"accuracy": statistics.fmean(100 / len(each.choices) for each in questions)}
    if questions[0].script is Script.SQUAD_2:  # Never answering does better.
        return score_answers(questions, [Reply(answer="")] * len(questions))
    return score_answers(questions, _random_spans(questions))


def _random_spans(questions: Sequence[Question]) -> list[Reply]:
    """Each is as long as the median answer."""
    answers = (answer.text for each in questions for answer in each.answers or ())
    length, rng = statistics.median_low(len(scored_words(e)) for e in answers), random.Random(0)
    replies = []
    for each in questions:
        words = scored_words.with_offsets(each.passage)
        span = words[rng.randrange(max(len(words) - length + 1, 1)) :][:length]
        replies.append(Reply(answer=each.passage[span[0].start : span[-1].end]))
    return replies


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="with the files that TASKS names")
    parser.add_argument("--out", type=Path, required=True, help="for the runs, and TASK.json")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    trial = Trial(options.data.resolve(), options.out.resolve())
    with ThreadPoolExecutor(usable_cores()) as pool:
        encoders = {language: pool.submit(trial.encoder, language) for language in ("zh", "en")}
        list(pool.map(lambda n: trial.run(n, *encoders[TASKS[n].language].result()), TASKS))


if __name__ == "__main__":
    main()
