"""`wlm hear`: what a recogniser makes of the examples, when a synthetic voice says them."""
