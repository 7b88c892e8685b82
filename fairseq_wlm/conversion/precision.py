"""The precision of an exported labeler's weights."""

from enum import Enum

MOST_LOST = 0.3  # In points on validation: what int8 may cost.


class Precision(str, Enum):
    INT8 = "int8"
    FP32 = "fp32"
