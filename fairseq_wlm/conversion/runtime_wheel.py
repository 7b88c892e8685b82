"""Build the wlm-runtime wheel from the toolkit's own files, and make an export install it.

The runtime's modules import each other relatively, so they work unchanged under either name.
"""

import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from flit_core.wheel import make_wheel_in

from fairseq_wlm.runtime.values.pronouncing import DICTIONARY_NAME, dictionary_file

EXPORT_FILES = ("wlm_runtime-*.whl", "pyproject.toml", "install_wheel.py")

_TOOLKIT = Path(__file__).parents[1]
_WHEEL_FILES = Path(__file__).with_name("wheel_files")
_SHARED = (
    "errors.py",
    "version.py",
    "py.typed",
    "text/**/*.py",
    "runtime/**/*.py",
    "runtime/**/*.html",
    "runtime/**/*.json",
)


def add_to_export(folder: Path) -> None:
    """Put the wheel beside an export's data, so that `pip install FOLDER` installs it."""
    build_wheel(folder)
    shutil.copyfile(_WHEEL_FILES / "export.toml", folder / "pyproject.toml")
    shutil.copyfile(_WHEEL_FILES / "install_wheel.py", folder / "install_wheel.py")


def build_wheel(out: Path) -> Path:
    """Write the wheel into the folder `out`, and return its path."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        _gather_package(project / "wlm_runtime")
        shutil.copyfile(licence_file("fairseq-wlm"), project / "LICENSE")
        shutil.copyfile(licence_file("pocketsphinx"), project / "LICENSE-cmudict")
        shutil.copyfile(_WHEEL_FILES / "wlm-runtime.toml", project / "pyproject.toml")
        return make_wheel_in(project / "pyproject.toml", out).file


def licence_file(distribution: str) -> Path:
    """The LICENSE file of an installed distribution."""
    # In a clone, the .egg-info that building left may come first, and it holds no licence.
    files = (
        file for each in metadata.distributions(name=distribution) for file in each.files or ()
    )
    found = (each for each in files if each.name == "LICENSE" and ".dist-info" in each.parts[0])
    return Path(next(found).locate())


def _gather_package(package: Path) -> None:
    for pattern in _SHARED:
        for file in _TOOLKIT.glob(pattern):
            copy = package / file.relative_to(_TOOLKIT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    shutil.copyfile(_TOOLKIT / "runtime_api.py", package / "__init__.py")
    # The toolkit reads it from PocketSphinx, which is ten times its size.
    shutil.copyfile(dictionary_file(), package / "runtime" / "values" / DICTIONARY_NAME)


if __name__ == "__main__":
    print(build_wheel(Path(sys.argv[1])))
