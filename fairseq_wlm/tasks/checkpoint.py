"""Self-contained checkpoints: the task state holds the vocabulary, tokenizer and labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq.tasks import TASK_REGISTRY

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.formats.stored.prepared import open_shards
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.training import components
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.training.trust import require_supported, require_trusted


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    contents: dict[str, Any]  # As fairseq's trainer wrote it.
    task_state: TaskState

    @property
    def cfg(self) -> Any:
        return self.contents["cfg"]

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        components.import_plugins()
        contents = read_fairseq_checkpoint(path := checkpoint_in(path))
        try:
            plain, task = contents.get("task_state") or {}, contents["cfg"].task
            if task._name not in TASK_REGISTRY:  # Its state may be of any form.
                require_trusted("task", task._name, path)
            if "vocabulary" not in plain and _is_stock_task(task._name):
                plain = state_of_data(task.data)  # It was trained without this plugin.
            if "vocabulary" not in plain and components.is_users(TASK_REGISTRY[task._name]):
                raise WlmError(
                    f"{path} is of the task {task._name}, which stores no vocabulary, so only "
                    "fairseq's own commands can open it. Have that task subclass WarpedLMTask."
                )
            task_state = TaskState.from_plain(plain, path)
            require_supported(contents, path)
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise WlmError(f"{path} is damaged ({error!r}). Copy it again.") from error
        return cls(path, contents, task_state)


def state_of_data(data: str) -> dict[str, Any]:
    """The task state that a data folder implies, for a task of fairseq's own, which keeps none."""
    return TaskState(open_shards(data)[0].vocabulary, None).to_plain()


def _is_stock_task(name: str) -> bool:
    return name in components.SUPPORTED["task"]
