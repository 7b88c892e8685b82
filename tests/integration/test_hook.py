"""The start-up hook repairs fairseq 0.12.2 and hydra 1.0.7, and disturbs nothing else."""

import os
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.slow

FIXTURES = ROOT / "tests/fixtures/format-1"
HYDRA_IS_REPAIRED = """
import hydra.conf, hydra.core.plugins, pkgutil
assert hydra.conf.RunDir.__hash__ and hydra.core.plugins.pkgutil is not pkgutil
"""


def python(folder, *arguments, no_hook=""):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"FAIRSEQ_WLM_NO_HOOK": no_hook},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_other_finders_keep_their_order_and_are_asked_first(tmp_path):
    code = f"""
import sys
asked = []
class Finder:
    def find_spec(self, name, path, target=None):
        asked.append(name)
sys.meta_path.insert(0, Finder())
before = list(sys.meta_path)
{HYDRA_IS_REPAIRED}
import fairseq_wlm
assert sys.meta_path[: len(before)] == before
assert "hydra.conf" in asked
"""
    python(tmp_path, "-c", code)


def test_hydra_is_repaired_when_pytest_loads_it_as_a_plugin(tmp_path):
    (tmp_path / "test_it.py").write_text(
        f"{HYDRA_IS_REPAIRED}\ndef test_plugin(hydra_restore_singletons): pass\n"
    )
    python(tmp_path, "-m", "pytest", "-p", "no:cacheprovider")


@pytest.mark.parametrize("no_hook", ["", "1"])
@pytest.mark.parametrize(
    ("module", "version", "repaired"),
    [
        ("fairseq.utils", "0.12.2", True),
        ("fairseq.utils", "0.12.3", False),
        ("hydra.core.plugins", "1.0.7", True),
        ("hydra.core.plugins", "1.3.2", False),
    ],
)
def test_only_the_known_versions_are_repaired(tmp_path, module, version, repaired, no_hook):
    """With the hook off, the module is loaded first and repaired afterwards."""
    file = tmp_path / f"{module.replace('.', '/')}.py"
    file.parent.mkdir(parents=True)
    file.write_text("import_user_module = pkgutil = None\n")
    (tmp_path / module.partition(".")[0] / "__init__.py").write_text(f"__version__ = {version!r}\n")
    code = f"""
import runpy, {module} as module
runpy.run_path({str(ROOT / "fairseq_wlm/training/repairs/startup.py")!r})["install"]()
assert bool(module.import_user_module or module.pkgutil) == {repaired}
"""
    python(tmp_path, "-c", code, no_hook=no_hook)


@pytest.mark.parametrize(("no_hook", "hooks"), [("", 1), ("0", 1), ("1", 0)])
def test_the_switch_turns_the_hook_off(tmp_path, no_hook, hooks):
    code = "import sys; print(repr(sys.path_hooks).count('fairseq_wlm_path_hook'))"
    assert python(tmp_path, "-c", code, no_hook=no_hook).stdout == f"{hooks}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", f"import fairseq_wlm.plugin\n{HYDRA_IS_REPAIRED}"],
        ["-c", "import fairseq_wlm; fairseq_wlm.load('nlu.pt')"],
        ["-m", "fairseq_wlm", "train", "finetune", "--cfg", "job"],
    ],
    ids=["plugin", "load", "wlm"],
)
def test_the_package_works_with_the_hook_off(arguments):
    python(FIXTURES, *arguments, no_hook="1")


def test_load_works_after_a_path_hook_that_takes_every_folder():
    code = """
import sys, fairseq_wlm
sys.path_hooks.insert(0, sys.path_hooks[-1])
fairseq_wlm.load("nlu.pt")
"""
    python(FIXTURES, "-c", code)


def test_the_hook_imports_nothing_slow(tmp_path):
    code = "import sys; print(*sys.modules)"
    on, off = (set(python(tmp_path, "-c", code, no_hook=each).stdout.split()) for each in "01")
    assert not (on - off) & {"fairseq_wlm", "logging", "pathlib", "re", "typing"}
