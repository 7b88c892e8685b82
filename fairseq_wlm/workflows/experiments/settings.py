"""An experiment's settings: a YAML file, with KEY=VALUE overrides."""

# ruff: noqa: UP006, UP035, UP045 (omegaconf 2.0 knows only these spellings)

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Dict, List, Optional, cast

import yaml
from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.yaml_file import parse_yaml
from fairseq_wlm.text.normalization import Normalization

RECIPES = Path(import_module("fairseq_wlm.hydra_configs").__path__[0])
CONFIGS = RECIPES / "experiment"


@dataclass
class Data:
    text: Optional[str] = None  # The pre-training corpus, or what prepare-text made of it.
    labelled: Optional[str] = None  # train/, dev/ and test/.
    # ASR sets by name: folders like `labelled`, with the recogniser's output in each hyp.txt.
    asr: Dict[str, str] = field(default_factory=dict)
    demo: bool = False  # In place of all three: the demo's corpus, with simulated noise.


@dataclass
class System:
    """One system's `wlm train` options, which override the shared ones. They may name a recipe."""

    pretrain: Optional[str] = None  # With None, fine-tuning begins at `start`.
    finetune: str = ""
    against: List[str] = field(default_factory=list)  # Systems to report its difference from.
    most_seeds: Optional[int] = None  # Fine-tune it with only this many of the seeds, the first.


@dataclass
class Task:
    """A further data set or training condition on which every system is fine-tuned."""

    labelled: Optional[str] = None  # With None, it is data.labelled, and has the same tests.
    train_share: float = 1.0
    # Recognisers' output by name, for the labelled utterances in `reference`.
    heard: Dict[str, str] = field(default_factory=dict)
    reference: Optional[str] = None
    finetune: str = ""  # Options that override the shared ones and the systems'.
    seeds: Optional[List[int]] = None


@dataclass
class Settings:
    data: Data = field(default_factory=Data)
    start: Optional[str] = None  # A checkpoint, or what import-hf takes. None is random weights.
    prepare_text: str = ""
    normalize: str = "none"
    language: str = "en"
    pretrain: str = "pretrain"
    finetune: str = "finetune"
    systems: Dict[str, System] = MISSING
    seeds: List[int] = field(default_factory=lambda: [1, 2, 3, 4, 5])
    train_on_asr: bool = True
    split: str = "test"  # Or valid, while choices are being made.
    jobs: Optional[int] = None  # None is one for each GPU, or else for each core.
    tasks: Dict[str, Task] = field(default_factory=dict)

    @property
    def normalization(self) -> Normalization:
        numbers = self.normalize == "numbers"
        return Normalization.of_flags(self.normalize == "text", numbers, self.language)

    @property
    def asr_sets(self) -> dict[str, Path]:
        return {name: Path(path).expanduser() for name, path in self.data.asr.items() if path}


def read_settings(config: str, overrides: Sequence[str] = ()) -> Settings:
    """Read and check the settings. `config` is a YAML file or the name of a built-in config."""
    ours = {file.stem: file for file in sorted(CONFIGS.glob("*.yaml"))}
    path = Path(config) if Path(config).is_file() else ours.get(config)
    if path is None:
        raise WlmError(f"there is no experiment {config!r}. Name a file, or {', '.join(ours)}.")
    for override in overrides:
        if "=" not in override:
            raise WlmError(f"{override!r} is not a setting. Write it as KEY=VALUE.")
    try:
        given = OmegaConf.create(_read_yaml(path)), OmegaConf.from_dotlist(list(overrides))
        # The schema comes last, or overriding one key of a task or system would reset its others.
        merged = OmegaConf.merge(OmegaConf.structured(Settings), OmegaConf.merge(*given))
        if OmegaConf.is_missing(merged, "systems") or not merged.systems:
            raise WlmError(f"{path} has no systems. Name at least one.")
        plain = cast(dict[str, Any], OmegaConf.to_container(merged, resolve=True))
        systems = {name: System(**(each or {})) for name, each in plain["systems"].items()}
        tasks = {name: Task(**each) for name, each in plain["tasks"].items()}
        # An override cannot remove a key, so a task is left out by giving it no seeds.
        tasks = {name: task for name, task in tasks.items() if task.seeds != []}
        plain |= {"data": Data(**plain["data"]), "systems": systems, "tasks": tasks}
        settings = Settings(**plain)
    except (AssertionError, OmegaConfBaseException, TypeError, yaml.YAMLError) as error:
        problem = str(error).partition("\n")[0] or "a setting has the wrong form"
        raise WlmError(f"{path}: {problem}. See {ours['cpu']} for an example.") from error
    _check(settings)
    return settings


def _read_yaml(path: Path) -> dict[str, Any]:
    content = parse_yaml(path, read_all_lines(path))
    if not isinstance(content, dict):
        raise WlmError(f"{path} holds no settings. Write them as `key: value`.")
    return content


def _check(settings: Settings) -> None:
    choices = {"split": ["test", "valid"], "normalize": [each.value for each in Normalization]}
    for name, allowed in choices.items():
        if (value := getattr(settings, name)) not in allowed:
            raise WlmError(f"{name} is {value!r}. Choose from {', '.join(allowed)}.")
    if settings.normalization is Normalization.NONE and settings.language != "en":
        raise WlmError("language says how to normalize. Add normalize=text or normalize=numbers.")
    _check_seeds("seeds", settings.seeds)
    if settings.jobs is not None and settings.jobs < 1:
        raise WlmError(f"jobs is {settings.jobs}. Give 1 or more.")
    for name, system in settings.systems.items():
        if system.most_seeds is not None and system.most_seeds < 1:
            raise WlmError(f"systems.{name}.most_seeds is {system.most_seeds}. Give 1 or more.")
        others = [other for other in settings.systems if other != name]
        if unknown := [other for other in system.against if other not in others]:
            raise WlmError(
                f"systems.{name}.against has {unknown[0]!r}. Choose from {', '.join(others)}."
            )
    _check_data(settings)
    for name, task in settings.tasks.items():
        _check_task(f"tasks.{name}", task)


def _check_seeds(key: str, seeds: Sequence[int]) -> None:
    if not seeds or len(set(seeds)) < len(seeds):
        raise WlmError(f"{key} is {seeds}. Give one or more, all different.")


def _check_task(key: str, task: Task) -> None:
    if task.seeds is not None:
        _check_seeds(f"{key}.seeds", task.seeds)
    if not 0 < task.train_share <= 1:
        raise WlmError(f"{key}.train_share is {task.train_share}. Give more than 0, up to 1.")
    if task.labelled or task.heard:
        _require_path(f"{key}.labelled", task.labelled)
    for name, path in task.heard.items():
        _require_path(f"{key}.heard.{name}", path)
        _require_path(f"{key}.reference", task.reference)


def _check_data(settings: Settings) -> None:
    data = settings.data
    if data.demo:
        if data.text or data.labelled or settings.asr_sets:
            raise WlmError("data.demo replaces all other data. To use yours, add data.demo=false.")
        return
    needed = {"labelled": data.labelled} | {
        f"asr.{n}": str(p) for n, p in settings.asr_sets.items()
    }
    if not settings.start or any(each.pretrain is not None for each in settings.systems.values()):
        needed["text"] = data.text
    for name, path in needed.items():
        _require_path(f"data.{name}", path)


def _require_path(key: str, path: str | None) -> None:
    if not path or not Path(path).expanduser().exists():
        problem = f"is {path}, which does not exist" if path else "is not set"
        raise WlmError(f"{key} {problem}. Add {key}=PATH, or see `wlm download`.")
