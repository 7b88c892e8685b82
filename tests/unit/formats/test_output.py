import errno
import fcntl
import os
import signal
import subprocess
import sys
from unittest.mock import patch

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import claimed_folder, staged_file, staged_folder

# It dies while a forked child lives on, as a data loader's worker may.
KILLED = """
import os, pathlib, sys
from fairseq_wlm.formats.output import claimed_folder
with claimed_folder(pathlib.Path(sys.argv[1])):
    if os.fork():
        os.kill(os.getpid(), 9)
    print(flush=True)
    sys.stdin.read()
    os._exit(0)
"""


@pytest.mark.parametrize("claim", [staged_folder, staged_file, claimed_folder])
def test_a_second_writer_is_refused_under_any_name(tmp_path, claim):
    (tmp_path / "alias").symlink_to("out")
    with claim(tmp_path / "out") as staged:
        for name in ("out", "alias"):
            with pytest.raises(WlmError, match=f"{name} is in use"), claim(tmp_path / name):
                pass
        if staged:
            staged.touch()
    assert (tmp_path / "out").exists()
    assert not list(tmp_path.rglob(".*"))


def test_a_lock_ends_with_its_process(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", KILLED, tmp_path], **pipes) as process:
        process.stdout.readline()
        assert process.wait() == -signal.SIGKILL
        with claimed_folder(tmp_path):
            pass
    assert not list(tmp_path.iterdir())


def test_a_file_system_without_locks_gets_a_warning(tmp_path, caplog):
    no_locks = OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))
    with patch.object(fcntl, "flock", side_effect=no_locks), staged_file(tmp_path / "out") as file:
        file.touch()
    assert "cannot be locked" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
