from fairseq_wlm.version import __version__
from support import run


def test_the_version_is_printed(tmp_path):
    assert run("wlm --version", tmp_path, fresh=True).stdout == f"wlm {__version__}\n"
    assert "--version" in run("wlm --help", tmp_path).stdout
