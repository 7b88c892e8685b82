"""`wlm prepare-text` after a kill."""

import os
import re
import shutil
import signal

import pytest

from fairseq_wlm.workflows.demo.corpus import write_corpus
from support import contents, refusal, run

PREPARE = "wlm prepare-text in.txt --vocab-size 200 --shards 3 --phrases 10 --out out"
STAGES = ["stripped text", "vocabulary", "phrases", "division into splits"]
STAGES += ["shard 0", "shard 1", "shard 2", "valid split", "test split"]

pytestmark = pytest.mark.slow


def interrupted_in(stage, signal_number=signal.SIGKILL):
    """Python that sends the signal when the stage has written its files, and adds half a line."""
    return f"""
import os, signal
from fairseq_wlm.preprocess.stages import Stages
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
real = Stages.run
def run(self, name, work, outputs=()):
    def die():
        work()
        for path in outputs:
            path.write_bytes(path.read_bytes() + b"half")
        os.kill(os.getpid(), {int(signal_number)})
    return real(self, name, die if name == {stage!r} else work, outputs)
Stages.run = run
"""


def kept(result):
    return re.findall(r"Resuming: keeping the (.+)\.", result.stderr)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_corpus(folder / "corpus", text_lines=400)
    shutil.copy(folder / "corpus" / "text.txt", folder / "in.txt")
    run(PREPARE, folder)
    return folder


@pytest.fixture
def folder(undisturbed, tmp_path):
    shutil.copy(undisturbed / "in.txt", tmp_path)
    return tmp_path


@pytest.mark.parametrize("is_in_place", [False, True])
def test_each_kill_keeps_the_finished_stages_and_the_bytes(undisturbed, folder, is_in_place):
    if is_in_place:
        (folder / "out").mkdir()
    finished = []
    for stage in ("stripped text", "vocabulary", "division into splits", "shard 1", "test split"):
        number = signal.SIGINT if stage == "shard 1" else signal.SIGKILL
        result = run(PREPARE, folder, check=False, setup=interrupted_in(stage, number))
        assert result.code != 0
        assert kept(result) == finished
        finished = STAGES[: STAGES.index(stage)]
    (unfinished,) = folder.glob("**/.out.partial-*/new")
    for source in ("out", unfinished):
        message = refusal(f"wlm prepare-text in.txt --tokenizer {source} --out no", folder)
        assert re.search("is unfinished|does not exist|is not prepared", message)
    assert kept(run(PREPARE, folder)) == finished
    assert contents(folder / "out") == contents(undisturbed / "out")
    assert not list(folder.glob("**/.*"))


@pytest.mark.parametrize("change", ["inputs", "--shards 2", "--vocab-size 150", "--cased"])
def test_the_work_of_another_command_is_never_mixed_in(folder, change):
    run(PREPARE, folder, check=False, setup=interrupted_in("shard 2"))
    command = f"{PREPARE} {change.removeprefix('inputs')}"
    if change == "inputs":  # Of the same size and date.
        text, before = folder / "in.txt", (folder / "in.txt").stat()
        text.write_text(text.read_text().replace("a", "o"))
        os.utime(text, ns=(before.st_atime_ns, before.st_mtime_ns))
    result = run(command, folder)
    assert f"the unfinished run differs in {change.split()[0]}" in result.stderr
    assert not kept(result)
    run(f"{command} --out fresh", folder)
    assert contents(folder / "out") == contents(folder / "fresh")
