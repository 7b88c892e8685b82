"""Sample warps (corruptions of text): the five operations, or simulated recogniser errors."""
