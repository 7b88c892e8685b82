"""What pyproject.toml cannot say: two folders that install under the package, and a .pth file."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

STARTUP_HOOK = Path("fairseq_wlm/training/repairs/fairseq_wlm.pth")
DATA_FILES = ["*.yaml", "*/*.yaml", "*.html", "*.jinja", "*.json", "*.pth", "*.toml"]
# As top-level packages, these names would clash with other projects'.
NESTED = {"fairseq_wlm.preprocess": "preprocess", "fairseq_wlm.hydra_configs": "hydra_configs"}


class BuildWithStartupHook(build_py):
    """Put the hook at the top of site-packages, the only place where Python runs it."""

    def run(self) -> None:
        super().run()
        # An editable wheel is assembled in install_lib and ignores build_lib.
        install = self.get_finalized_command("install")
        top = install.install_lib if self.editable_mode else self.build_lib
        self.copy_file(str(STARTUP_HOOK), str(Path(top, STARTUP_HOOK.name)))


setup(
    packages=[*find_packages(include=["fairseq_wlm*"]), *NESTED, "fairseq_wlm.preprocess.corpora"],
    package_dir={"fairseq_wlm": "fairseq_wlm", **NESTED},
    package_data={"": [*DATA_FILES, "py.typed"]},
    cmdclass={"build_py": BuildWithStartupHook},
)
