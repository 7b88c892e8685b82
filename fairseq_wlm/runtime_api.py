"""Runs a model that fairseq_wlm exported: `wlm_runtime.load(folder).predict(text)`."""

# In the wlm-runtime wheel, this file is the package's __init__.py.
from .errors import WlmError
from .runtime.stored.export import load
from .version import __version__

__all__ = ["WlmError", "__version__", "load"]
