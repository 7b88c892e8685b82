"""`load` leaves the calling program's global state alone. Each test needs a fresh Python."""

import os
import subprocess
import sys
import tarfile

import pytest

from support import ROOT

pytestmark = pytest.mark.slow

FIXTURES = ROOT / "tests/fixtures/format-1"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(FIXTURES / "everything.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    (folder / "nlu.pt").write_bytes((FIXTURES / "nlu.pt").read_bytes())
    return folder


def check(code, folder, **environment):
    # The test run's own import of fairseq sets this.
    inherited = {key: value for key, value in os.environ.items() if key != "CRC32C_SW_MODE"}
    done = subprocess.run(
        [sys.executable, "-c", f"from fairseq_wlm import WlmError, load\n{code}"],
        cwd=folder,
        env=inherited | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_logging_is_left_for_the_caller_to_configure(stored):
    code = """
import logging
configure = logging.basicConfig
load("nlu.pt")
assert (logging.root.level, logging.root.handlers) == (logging.WARNING, [])
assert logging.basicConfig is configure
"""
    check(code, stored)


def test_the_environment_is_unchanged(stored):
    code = """
import os
before = dict(os.environ)
load("nlu.pt")
assert dict(os.environ) == before
"""
    check(code, stored)


def test_no_kind_of_checkpoint_moves_a_random_generator(stored):
    code = """
import glob, pickle, random, numpy, torch
def states():
    return random.getstate(), pickle.dumps(numpy.random.get_state()), torch.get_rng_state().tolist()
before = states()
for path in glob.glob("*.pt"):
    load(path)
    assert states() == before, path
"""
    check(code, stored)


def test_what_another_thread_does_meanwhile_is_kept(stored):
    code = """
import logging, os, random, sys, threading, time, numpy, torch

def seed():
    random.seed(1), numpy.random.seed(1), torch.manual_seed(1)

def draw():
    return random.getrandbits(32), numpy.random.random(), torch.rand(1).item()

seed()
loading = threading.Thread(target=lambda: [load("nlu.pt") for _ in range(5)])
loading.start()
while "fairseq" not in sys.modules:
    time.sleep(0.001)
handler, drawn = logging.NullHandler(), []
logging.basicConfig(level=logging.ERROR, handlers=[handler])
while loading.is_alive():
    os.environ[f"GUEST_{len(drawn) % 500}"] = str(len(drawn))
    drawn.append(draw())
    time.sleep(0.001)
    assert os.environ[f"GUEST_{(len(drawn) - 1) % 500}"] == str(len(drawn) - 1)
seed()
assert drawn == [draw() for _ in drawn]
assert (logging.root.level, logging.root.handlers) == (logging.ERROR, [handler])
"""
    check(code, stored)


def test_threads_may_load_at_once(stored):
    code = """
import sys
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(4) as pool:
    models = list(pool.map(load, ["nlu.pt", "lstm.pt"] * 8))
assert len({str(model.predict("play some jazz")) for model in models[::2]}) == 1
from omegaconf import _utils
assert not _utils.is_primitive_type(object)  # `load_checkpoint_to_cpu` replaces it for a moment.
"""
    check(code, stored)


def test_safe_loading_stays_on_and_the_variable_against_it_stays_set(stored, tmp_path):
    code = f"""
import fractions, os, sys, torch
torch.save({{"extra": fractions.Fraction(1, 2)}}, "odd.pt")
changes = []
sys.addaudithook(lambda event, args: event == "os.putenv" and changes.append(args[0]))
load({str(stored / "nlu.pt")!r})
try:
    load("odd.pt")
except WlmError as error:
    assert "unsafe to load" in str(error)
else:
    raise AssertionError("loaded")
assert b"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD" not in changes
"""
    check(code, tmp_path, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1")


@pytest.mark.parametrize(
    "use", ["load('table.json').correct('play')", "load('model.arpa').score(['play'])"]
)
def test_a_phrase_table_or_an_arpa_file_needs_no_torch(stored, use):
    code = f"""
import random, sys
before = random.getstate()
{use}
assert not {{"torch", "fairseq"}} & set(sys.modules)
assert random.getstate() == before
"""
    check(code, stored)


@pytest.mark.parametrize("path", ["None", "3", "b'nlu.pt'", "['nlu.pt']"])
def test_a_path_of_the_wrong_type_is_refused(stored, path):
    code = f"""
import pytest
with pytest.raises(WlmError, match="Give a str or a pathlib.Path"):
    load({path})
"""
    check(code, stored)
