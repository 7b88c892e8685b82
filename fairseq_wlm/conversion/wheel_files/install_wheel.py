"""A build back end (PEP 517) that builds nothing: it hands pip the wheel in this folder."""

import shutil
from pathlib import Path

# Python has just cached this module in the export, with the folder's path in it.
shutil.rmtree(Path(__file__).with_name("__pycache__"), ignore_errors=True)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    folder = Path(__file__).parent
    wheels = list(folder.glob("wlm_runtime-*.whl"))
    if len(wheels) != 1:
        raise SystemExit(
            f"error: {folder} has {len(wheels)} wheels of wlm-runtime, and needs exactly one. "
            "Copy the export again, or give pip the wheel's own path."
        )
    shutil.copyfile(wheels[0], Path(wheel_directory, wheels[0].name))
    return wheels[0].name
