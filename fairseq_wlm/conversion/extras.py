"""Check that the optional dependencies for import and export are installed."""

from importlib.util import find_spec

from fairseq_wlm.errors import WlmError

_MODULES = {"hf": ("transformers",), "onnx": ("onnx", "onnxruntime", "onnxscript")}


def require_extra(extra: str) -> None:
    missing = [module for module in _MODULES[extra] if find_spec(module) is None]
    if missing:
        raise WlmError(
            f"this command needs {' and '.join(missing)}. In a clone, run "
            f"`pip install '.[{extra}]'`; elsewhere, `pip install {' '.join(missing)}`."
        )
