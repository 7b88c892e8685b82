"""`wlm fit`: from labelled examples to a model."""
