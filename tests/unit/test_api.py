import re
import subprocess
import sys

import pytest
from api_snapshot import flags, snapshot

import fairseq_wlm
from fairseq_wlm.metrics.word_errors import score_transcripts
from support import ROOT, run

WITHOUT_TORCH = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    package = importlib.import_module(f"fairseq_wlm.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_public_names_arguments_flags_and_keys_are_as_recorded():
    assert snapshot() == (ROOT / "tests/api.txt").read_text().splitlines()


@pytest.mark.parametrize("place", [1, 2])
def test_the_manuals_listings_run(place):
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)[place], {})


@pytest.mark.parametrize(
    ("packages", "absent"),
    [
        ("runtime text", "torch fairseq scipy fairseq_wlm.formats"),
        ("metrics formats warping recogniser", "torch fairseq"),
    ],
)
def test_the_lower_layers_load_neither_torch_nor_fairseq(packages, absent):
    command = [sys.executable, "-c", WITHOUT_TORCH, *packages.split()]
    loaded = subprocess.check_output(command, text=True).split()
    assert "fairseq_wlm.runtime.heads" in loaded
    assert not {*absent.split()} & {*loaded}


@pytest.mark.parametrize(
    "wrong", [None, 3, {"a": 1}, b"play", ["play", None], [["play", 3]], ["play caf\udce9"]]
)
def test_what_is_not_text_is_refused(wrong):
    model = fairseq_wlm.load(ROOT / "tests/fixtures/format-1/nlu.pt")
    for use in (model.predict, lambda texts: list(model.stream(texts))):
        with pytest.raises(fairseq_wlm.WlmError, match="is not text"):
            use(wrong)


@pytest.mark.parametrize("hypotheses", ["ab", ["a"], None])
def test_lists_that_do_not_match_are_not_scored(hypotheses):
    with pytest.raises(fairseq_wlm.WlmError):
        score_transcripts(["a", "b"], hypotheses)


def test_help_lists_each_command_once_under_a_job(tmp_path):
    groups = run("wlm --help", tmp_path).stdout.partition("Get started:")[2]
    commands = {line.split()[1] for line in flags()}
    assert sorted(re.findall(r"^  (\S+)", groups, re.M)) == sorted(commands)
    assert "\nMeasure:\n  evaluate " in groups
