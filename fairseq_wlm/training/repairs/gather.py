"""Let `fairseq-validate` run on several workers."""

from typing import Any

from fairseq.distributed import utils as distributed_utils
from fairseq.utils import move_to_cpu
from torch import distributed


def replace_all_gather_list() -> None:
    """fairseq's `all_gather_list` needs CUDA, and fails beyond 16 KB, or a few batches' logs."""
    distributed_utils.all_gather_list = _all_gather_list


def _all_gather_list(data: Any, group: Any = None, max_size: int = 0) -> list[Any]:
    gathered: list[Any] = [None] * distributed.get_world_size(group)
    distributed.all_gather_object(gathered, move_to_cpu(data), group)
    return gathered
