"""Check that the optional dependencies of a command are installed."""

from importlib.util import find_spec

from fairseq_wlm.errors import WlmError

_MODULES = {
    "cmrc": ("nltk",),
    "speech": ("piper",),
}
_PACKAGES = {"piper": "piper-tts"}  # PyPI's `piper` is another project.


def require_extra(extra: str) -> None:
    missing = [
        _PACKAGES.get(module, module) for module in _MODULES[extra] if find_spec(module) is None
    ]
    if missing:
        raise WlmError(
            f"this command needs {' and '.join(missing)}. In a clone, run "
            f"`pip install '.[{extra}]'`; elsewhere, `pip install {' '.join(missing)}`."
        )
