"""The wlm-runtime wheel. `.ci/plain-install` also serves from it, in a bare environment."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import fairseq_wlm
from fairseq_wlm.conversion.runtime_wheel import build_wheel
from support import ROOT

NOT_INSTALLED = "torch fairseq fairseq_wlm transformers pocketsphinx scipy yaml rich typer onnx"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    with zipfile.ZipFile(build_wheel(tmp_path_factory.mktemp("wheel"))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sources(wheel):
    return {name.partition("/")[2]: text for name, text in wheel.items() if name.endswith(".py")}


def description(wheel):
    return message_from_bytes(wheel[f"wlm_runtime-{fairseq_wlm.__version__}.dist-info/METADATA"])


def test_it_has_the_toolkits_version_and_its_files_unchanged(wheel):
    assert description(wheel)["Version"] == metadata.version("fairseq-wlm")
    assert "runtime/labeler.py" in sources(wheel)
    for name, text in sources(wheel).items():
        original = "runtime_api.py" if name == "__init__.py" else name
        assert text == (ROOT / "fairseq_wlm" / original).read_bytes()


def test_it_requires_what_it_imports_in_the_toolkits_own_ranges(wheel):
    imported = set()
    for text in sources(wheel).values():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    needed = {canonicalize_name(providers[name][0]) for name in imported - sys.stdlib_module_names}
    needed.add("protobuf")  # sentencepiece imports it, and does not require it.
    needed.add("tzdata")  # zoneinfo reads it, on a system that has no time zones of its own.

    required = map(Requirement, description(wheel).get_all("Requires-Dist"))
    ranges = {each.name: each.specifier for each in required}
    assert {*ranges} == needed
    toolkits = {e.name: e.specifier for e in map(Requirement, metadata.requires("fairseq-wlm"))}
    assert ranges == {name: toolkits[name] for name in ranges}


def pip_install(folder, target):
    """With no index, so that nothing can come from one."""
    command = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    return subprocess.run(
        [*command, "--target", target, f"{folder}[serve]"], capture_output=True, text=True
    )


def test_pip_installs_it_from_an_export_and_it_answers_as_the_toolkit_does(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    installed = pip_install(folder, tmp_path / "site")
    assert f"installed wlm-runtime-{fairseq_wlm.__version__}" in installed.stdout, installed.stderr
    assert {each.name for each in folder.iterdir()} == {each.name for each in exported.iterdir()}

    heard = ["plait some bebop for $5.50 in two hours", "", ["play jas", "play jazz"]]
    program = f"""
import json, sys
sys.modules.update(dict.fromkeys({NOT_INSTALLED!r}.split()))
import wlm_runtime
model = wlm_runtime.load("../model")
model.predict("play some jazz")
assert "pydantic" not in sys.modules
print(json.dumps(model.predict(json.load(sys.stdin))))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", program], input=json.dumps(heard), cwd=tmp_path / "site", text=True
    )
    assert json.loads(printed) == fairseq_wlm.load(exported).predict(heard)


def test_an_export_that_has_lost_its_wheel_installs_nothing(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model", ignore=shutil.ignore_patterns("*.whl"))
    installed = pip_install(folder, tmp_path / "site")
    assert installed.returncode != 0
    assert "has 0 wheels of wlm-runtime" in installed.stderr
