"""The version of what users store: checkpoints, prepared folders and exports."""

from ..errors import WlmError

FORMAT_VERSION = 1


def require_known_version(version: object, source: object) -> None:
    if version != FORMAT_VERSION:
        raise WlmError(
            f"{source} has format version {version}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade fairseq_wlm."
        )
