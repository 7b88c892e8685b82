"""Draw warps: the five operations at given rates, or a simulated recogniser's errors."""
