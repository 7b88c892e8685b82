import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.version import __version__
from fairseq_wlm.workflows.shell import Shell


@pytest.mark.slow
def test_commands_run_in_the_folder_and_a_failure_leaves_the_next_unharmed(tmp_path, capfd):
    (tmp_path / "naïve text.txt").write_text("hello\n")
    with Shell(tmp_path) as wlm:
        with pytest.raises(WlmError, match="`wlm warp` failed"):
            wlm.run("warp missing.txt")
        wlm.run(["warp", "naïve text.txt", "--warp-rate", "0.01", "--json"], str.upper)
        wlm.run("--version")
    shown = capfd.readouterr()
    assert "error: cannot read missing.txt" in shown.err
    assert "HELLO" in shown.out and "hello" not in shown.out
    assert shown.out.endswith(f"$ wlm --version\nwlm {__version__}\n")
