"""The public corpora that `wlm download` fetches: a module for each, with its `download`."""
