"""The commands of the README and of the page on extending, as they are printed there.

tests/integration/test_requests.py has the README's `wlm fit`, and `.ci/run` its `make` and `pip`.
"""

import re
import shlex
import subprocess

import pytest

from support import ROOT, commands_in, run


@pytest.fixture
def clone(project, tmp_path):
    """A folder like a clone after `make demo`."""
    (tmp_path / "runs/demo").mkdir(parents=True)
    (tmp_path / "runs/demo/text").symlink_to(project / "text")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def run_briefly(command, folder):
    """With few updates. Text that the command echoes goes to its standard input."""
    echoed, _, command = re.sub(r"(max.update[ =])\d+", r"\g<1>4", command).rpartition(" | ")
    return run(shlex.split(command), folder, stdin=" ".join(shlex.split(echoed)[1:]))


def test_the_readme_is_short_and_each_of_its_commands_is_tested():
    assert len((ROOT / "README.md").read_text().splitlines()) < 120
    programs = [" ".join(each.split()[:2]) for each in commands_in("README.md")]
    assert programs == [
        *("make demo", "make test", "fairseq-train runs/demo/text", "wlm evaluate", "wlm fit"),
        *("pip install", "wlm-serve runs/cafe/model", "curl localhost:5005/predict", "python -m"),
    ]
    planned = subprocess.check_output(["make", "--dry-run", "demo", "test"], cwd=ROOT, text=True)
    assert "wlm demo --out runs/demo" in planned and "pytest" in planned


def test_the_readme_pretrains_with_stock_fairseq(clone):
    train, evaluate = (each for each in commands_in("README.md") if "runs/demo/text" in each)
    run_briefly(train, clone)
    assert re.search(r"INSERT +\d", run_briefly(evaluate, clone).stdout)


def test_a_new_operation_goes_from_its_plugin_to_a_table_beside_the_papers(clone):
    look, sweep, compare, stock = commands_in("docs/extending.md")
    assert "SWAP" in run_briefly(look, clone).stdout

    run_briefly(sweep, clone)
    table = run_briefly(compare, clone).stdout
    assert "SWAP" in table
    assert len(re.findall(r"swap:0(\.2)? .*\d", table)) == 2

    trained = run_briefly(f"{stock} --log-format json", clone)
    assert trained.logged("valid")[-1]["swap_ppl"] > 1
    # The model is an ordinary one, which needs the plugin only to warp.
    assert "mask 1" in run("wlm fill runs/stock/checkpoint_last.pt play<mask>", clone).stdout


def test_the_page_shows_the_example_that_is_shipped():
    (listing,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)
    shipped = re.sub(r": Ints| -> Ints", "", (ROOT / "examples/swap/__init__.py").read_text())
    assert set(listing.splitlines()) <= set(shipped.splitlines())
