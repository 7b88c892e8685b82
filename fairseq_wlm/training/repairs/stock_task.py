"""Let fairseq's `language_modeling` task check its start, and store a state in checkpoints."""

from collections.abc import Callable
from typing import Any

from fairseq.tasks.language_modeling import LanguageModelingTask

from fairseq_wlm.training.repairs.run_state import whole_config
from fairseq_wlm.training.repairs.startup import names_plugin

_stock_build_model = LanguageModelingTask.build_model


def extend_language_modeling(
    state_of_data: Callable[[str], dict[str, Any]], start_run: Callable[[Any], dict[str, Any]]
) -> None:
    """`LanguageModelingTask.state_dict` is empty, so a checkpoint would need its data folder.

    `start_run` is called before training restores a checkpoint, and gives more state to save.
    """

    def build_model(task: Any, args: Any, from_checkpoint: bool = False) -> Any:
        model = _stock_build_model(task, args, from_checkpoint)
        run = None if from_checkpoint else whole_config(task.args)
        if run is not None and names_plugin(run.common):
            task.run_state = start_run(run)
        return model

    def state_dict(task: Any) -> dict[str, Any]:
        return state_of_data(task.args.data) | getattr(task, "run_state", {})

    LanguageModelingTask.build_model = build_model
    LanguageModelingTask.state_dict = state_dict
