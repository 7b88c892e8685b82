"""Store the vocabulary in checkpoints of fairseq's `language_modeling` task."""

from collections.abc import Callable
from typing import Any

from fairseq.tasks.language_modeling import LanguageModelingTask


def save_with_language_models(state_of_data: Callable[[str], dict[str, Any]]) -> None:
    """`LanguageModelingTask.state_dict` is empty, so a checkpoint would need its data folder."""
    LanguageModelingTask.state_dict = lambda task: state_of_data(task.args.data)
