"""Build an experiment's cells: prepare, pre-train each system once, fine-tune and predict."""

import itertools
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import yaml

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.seq_folder import HYPOTHESES
from fairseq_wlm.formats.labelled.split_paths import find_splits
from fairseq_wlm.formats.stored.prepared import is_prepared
from fairseq_wlm.workflows.experiments.cells import Argument, Cell, Input, Output, Source
from fairseq_wlm.workflows.experiments.settings import CONFIGS, RECIPES, Settings, Task

TRANSCRIBED = "transcribed"
OUT, BEST = "out", "checkpoint_best.pt"

_OWN_OUT = Output(None, OUT)
_NORMALIZE = {"none": [], "text": ["--normalize"], "numbers": ["--normalize-numbers"]}


@dataclass(frozen=True)
class Test:
    name: str
    gold: Source
    said: Source | None = None  # The reference transcripts, if `gold` is a recogniser's output.


@dataclass(frozen=True)
class Run:
    """One fine-tuning of one system with one seed, and its predictions."""

    system: str
    trained_on: str
    tests: list[Test]
    training: Cell
    predictions: Cell  # For all the tests, one after another.


@dataclass(frozen=True)
class Evaluation:
    """A test that `wlm evaluate` scores, since it may have no tag for each word."""

    trained_on: str
    test: str
    cells: Mapping[str, list[Cell]]  # By system, then seed.


class Plan:
    """The dependency graph of an experiment's cells, grouped as the report needs them."""

    def __init__(self, settings: Settings, has_gpu: bool = False) -> None:
        self.settings = settings
        self._device = ["--device", "cuda"] if has_gpu else []
        language = ["--language", settings.language] if settings.normalization.language else []
        self._normalize = [*_NORMALIZE[settings.normalize], *language]
        self._transcripts = self._find_splits(Path(settings.data.labelled or "").expanduser())
        self._said = {name: self._find_splits(path) for name, path in settings.asr_sets.items()}
        self.alignments = {
            name: {split: self._align(name, split, said) for split, said in splits.items()}
            for name, splits in self._said.items()
        }
        # Systems that differ only in fine-tuning share the pre-training of the first of them.
        self._first_with: dict[str | None, str] = {}
        for name, system in settings.systems.items():
            self._first_with.setdefault(system.pretrain, name)
        self.pretraining = {
            name: _train(
                f"pretrain {name}", f"{settings.pretrain} {options}", self._text, self._start
            )
            for options, name in self._first_with.items()
            if options is not None
        }
        self.language_scores = {
            name: {split: self._evaluate(name, split) for split in ("valid", settings.split)}
            for name in self.pretraining
        }
        self.runs = list(self._runs())
        self.evaluations = list(self._evaluations())

    @property
    def cells(self) -> list[Cell]:
        """The cells to run, slowest first, to keep all cores busy until the end."""
        groups = (*self.alignments.values(), *self.language_scores.values())
        scores = [cell for group in groups for cell in group.values()]
        scores += (run.predictions for run in self.runs)
        scores += (c for each in self.evaluations for cells in each.cells.values() for c in cells)
        return [*self.pretraining.values(), *scores]

    def _find_splits(self, folder: Path) -> dict[str, Input]:
        found, scored = find_splits(folder), self.settings.split
        if scored not in found:
            raise WlmError(f"{folder} has no test folder. Add one, or set split=valid.")
        return {split: Input(found[split]) for split in ("train", "valid", scored)}

    def _scored_split(self, labelled: Input) -> list[Argument]:
        """The arguments that name the scored split to `wlm evaluate`, in a folder or one file."""
        if labelled.path.is_dir():
            return [self._find_splits(labelled.path)[self.settings.split]]
        return [labelled, "--split", self.settings.split]

    def _align(self, name: str, split: str, said: Input) -> Cell:
        heard = said.path / HYPOTHESES
        if not heard.is_file():
            raise WlmError(f"{said.path} has no {HYPOTHESES}. Put the recogniser's output there.")
        options: list[Argument] = ["--out", _OWN_OUT, "--overwrite", "--json", *self._normalize]
        return Cell(f"align {name} {split}", ["align", said, Input(heard), *options])

    @cached_property
    def _start(self) -> Source | None:
        start = self.settings.start
        if not start:
            return None
        path = Path(start).expanduser()
        if path.is_file():
            return Input(path)
        model = Input(path) if path.is_dir() else start
        return Output(Cell("import", ["import-hf", model, "--out", _OWN_OUT, "--overwrite"]), OUT)

    @cached_property
    def _text(self) -> Source:
        text = _input(self.settings.data.text)
        if is_prepared(text.path):
            return text
        options: list[Argument] = ["--tokenizer", self._start] if self._start else []
        given = _split_options(self.settings.prepare_text.replace("--tokenizer=", "--tokenizer "))
        for before, word in itertools.pairwise(["", *given]):
            options.append(_input(word) if before == "--tokenizer" else word)
        options += ["--out", _OWN_OUT, "--overwrite"]
        return Output(Cell("prepare text", ["prepare-text", text, *options]), OUT)

    def _labels(self, name: str, data: Mapping[str, Source] | Input, share: float = 1) -> Output:
        options: list[Argument] = (
            [data]
            if isinstance(data, Input)
            else ["--train", data["train"], "--valid", data["valid"]]
        )
        options += ["--train-share", str(share)] if share < 1 else []
        options += ["--tokenizer", self._start or self._text, "--out", _OWN_OUT, "--overwrite"]
        return Output(Cell(f"prepare {name}", ["prepare-labels", *options, *self._normalize]), OUT)

    def _evaluate(self, system: str, split: str) -> Cell:
        model = Output(self.pretraining[system], f"{OUT}/{BEST}")
        arguments: list[Argument] = ["evaluate", model, self._text, "--split", split, "--json"]
        return Cell(f"evaluate {system} {split}", [*arguments, *self._device])

    def _conditions(self) -> Iterator[tuple[str, Output, list[Test], Task]]:
        """Yield each training condition's name, its prepared data, its test sets and options."""
        split = self.settings.split
        tests = [Test(TRANSCRIBED, self._transcripts[split])]
        on_asr = []
        for name, cells in self.alignments.items():
            heard = {each: Output(cell, OUT) for each, cell in cells.items()}
            said = self._said[name][split]
            test = Test(f"{name} ASR", heard[split], said)
            tests += [Test(f"{name} rows, {TRANSCRIBED}", said), test]
            on_asr.append((test.name, self._labels(name, heard), [test], Task()))
        yield TRANSCRIBED, self._labels(TRANSCRIBED, self._transcripts), tests, Task()
        yield from on_asr if self.settings.train_on_asr else ()
        for name, task in self.settings.tasks.items():
            if not task.labelled:
                yield name, self._labels(name, self._transcripts, task.train_share), tests, task

    def _finetunings(self, trained_on: str, data: Output, task: Task) -> Iterator[tuple[str, Cell]]:
        """Yield a system's name and its training, for each seed and system."""
        for turn, seed in enumerate(task.seeds or self.settings.seeds):
            for name, system in self.settings.systems.items():
                if system.most_seeds and turn >= system.most_seeds:
                    continue
                pretrained = self.pretraining.get(self._first_with[system.pretrain])
                start = Output(pretrained, f"{OUT}/{BEST}") if pretrained else self._start
                options = f"{self.settings.finetune} {system.finetune} {task.finetune}"
                run = f"finetune {name} on {trained_on}, seed {seed}"
                yield name, _train(run, f"{options} common.seed={seed}", data, start)

    def _runs(self) -> Iterator[Run]:
        for trained_on, data, tests, task in self._conditions():
            for system, training in self._finetunings(trained_on, data, task):
                predict: list[Argument] = ["predict", Output(training, f"{OUT}/{BEST}")]
                name = training.name.replace("finetune", "predict", 1)
                predictions = Cell(name, [*predict, *self._device], [test.gold for test in tests])
                yield Run(system, trained_on, tests, training, predictions)

    def _evaluations(self) -> Iterator[Evaluation]:
        for name, task in self.settings.tasks.items():
            if not task.labelled:
                continue
            labelled, reference = _input(task.labelled), _input(task.reference)
            tests = {TRANSCRIBED: self._scored_split(labelled)}
            for recogniser, heard in task.heard.items():
                tests[f"{recogniser} ASR"] = [_input(heard), "--reference", reference]
            data = self._labels(name, labelled, task.train_share)
            trainings = list(self._finetunings(name, data, task))
            for test, arguments in tests.items():
                cells: dict[str, list[Cell]] = {system: [] for system in self.settings.systems}
                for system, training in trainings:
                    model = Output(training, f"{OUT}/{BEST}")
                    command: list[Argument] = ["evaluate", model, *arguments, "--exact-intents"]
                    title = training.name.replace("finetune", f"evaluate {test}:", 1)
                    cells[system].append(Cell(title, [*command, "--json", *self._device]))
                yield Evaluation(name, test, cells)


def _input(path: str | None) -> Input:
    return Input(Path(path or "").expanduser())


def _train(name: str, options: str, data: Source, start: Source | None) -> Cell:
    """A `wlm train` cell. If `options` repeats a recipe or an option, the last one wins."""
    words = _split_options(options)
    recipe = next((word for word in reversed(words) if "=" not in word), "")
    if not (RECIPES / f"{recipe}.yaml").is_file():
        raise WlmError(f"{name}: there is no recipe {recipe!r}. See `wlm train --help`.")
    given = dict(word.split("=", 1) for word in words if "=" in word)
    arguments: list[Argument] = [
        Input(file, f"{key}=") if (file := Path(value).expanduser()).is_file() else f"{key}={value}"
        for key, value in given.items()
    ]
    arguments += [replace(data, prefix="task.data="), "common.log_format=json"]
    arguments += [replace(_OWN_OUT, prefix="checkpoint.save_dir=")]
    arguments += [replace(start, prefix="checkpoint.finetune_from_model=")] if start else []
    groups = [file for file in sorted(RECIPES.glob("*/*.yaml")) if file.parent != CONFIGS]
    content = [yaml.safe_load(file.read_bytes()) for file in (RECIPES / f"{recipe}.yaml", *groups)]
    return Cell(name, ["train", recipe, *arguments], recipe=yaml.safe_dump(content))


def _split_options(options: str) -> list[str]:
    try:
        return shlex.split(options)
    except ValueError as error:
        raise WlmError(f"the options {options!r} have a stray quote. Correct them.") from error
