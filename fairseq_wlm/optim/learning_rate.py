"""Adam's peak learning rate for a model of a given size."""

import math


def suitable_learning_rate(layers: int, width: int, for_tiny: float) -> float:
    """Scale the rate that suits 2 x 128. From 1e-3 this gives 7e-5 for BERT-base, as is usual."""
    rate = for_tiny * min(128 / width * math.sqrt(2 / layers), 1)
    return float(f"{rate:.1e}")
