import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import BIN, PRETRAIN, ROOT, run

pytestmark = pytest.mark.slow


def python(code, cwd, *options):
    done = subprocess.run(
        [sys.executable, *options, "-c", code], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("arguments", ["--help", "warp corpus/text.txt", "score labels labels"])
def test_light_commands_do_not_load_torch(here, arguments):
    command = [sys.executable, "-X", "importtime", BIN / "wlm", *arguments.split()]
    imports = subprocess.run(command, cwd=here, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "fairseq"}


def test_the_startup_hook_leaves_other_packages_alone(tmp_path):
    code = """
import builtins, dataclasses, sys
assert not {"fairseq_wlm", "fairseq", "hydra"} & set(sys.modules)
before = dataclasses.dataclass, builtins.__build_class__
import torch
import fairseq
assert before == (dataclasses.dataclass, builtins.__build_class__)
import argparse
assert argparse.Namespace not in torch.serialization.get_safe_globals()
print("fairseq_wlm" in sys.modules)
"""
    assert python(code, tmp_path) == "False\n"


def test_a_checkout_can_be_the_user_dir_of_an_installed_copy(here):
    shutil.copytree(ROOT / "fairseq_wlm", here / "checkout" / "fairseq_wlm")
    with (here / "checkout" / "fairseq_wlm" / "plugin.py").open("a") as plugin:
        plugin.write("print('registered from the checkout')\n")
    options = "--arch wlm_tiny --max-tokens 256 --max-update 1 --user-dir checkout/fairseq_wlm"
    result = run(f"fairseq-train text {PRETRAIN} {options}", here, fresh=True)
    assert result.stdout.count("registered from the checkout") == 1


def test_a_worker_that_imported_the_package_first_still_registers_it(tmp_path):
    code = """
import argparse, fairseq_wlm, fairseq
fairseq.utils.import_user_module(argparse.Namespace(user_dir="fairseq_wlm"))
print("warped_lm" in fairseq.tasks.TASK_REGISTRY)
"""
    assert python(code, tmp_path).endswith("True\n")


def test_the_wheel_runs_the_demo_from_another_directory(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "runs", "checkpoints", "*.egg-info", "*.pt")
    source = tmp_path / "source"
    for name in ("fairseq_wlm", "preprocess", "hydra_configs"):
        shutil.copytree(ROOT / name, source / name, ignore=ignored)
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    run(f"pyproject-build --no-isolation --skip-dependency-check -o {tmp_path}", source, fresh=True)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    top = {
        name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    }
    assert top == {"fairseq_wlm", "fairseq_wlm.pth"}

    # An environment with this one's libraries, but without its editable install or its hook.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = tmp_path.glob("env/lib/python*/site-packages")
    (libraries,) = BIN.parent.glob("lib/python*/site-packages")
    zipfile.ZipFile(wheel).extractall(site)
    (site / "libraries.pth").write_text(f"{libraries}\n")
    demo = [tmp_path / "env" / "bin" / "python", "-m", "fairseq_wlm", "demo", "--out", "demo"]
    done = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "time: half past nine" in done.stdout
    assert (tmp_path / "demo/text/test.bin").is_file()  # The README goes on from that folder.
    evaluate = "wlm evaluate finetuned/checkpoint_best.pt corpus/labelled/test --json"
    scores = run(evaluate, tmp_path / "demo").json()
    assert scores["slot_f1"] > 80
    assert f"{scores['slot_f1']:.2f}" in done.stdout
    _, plain, robust = map(float, re.findall(r"^joint accuracy +(\S+)", done.stdout, re.M))
    assert robust > plain


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("PYTHON=false", "Install Python 3.10, 3.11 or 3.12"),
        ("CXX=absent", "Install a C++ compiler"),
    ],
)
def test_make_says_what_to_install(tmp_path, setting, message):
    command = ["make", "demo", f"VENV={tmp_path}/venv", f"PYTHON={sys.executable}", setting]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0
    assert done.stderr.startswith(message)
    assert not (tmp_path / "venv").exists()
