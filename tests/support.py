"""Run the project's and fairseq's commands, and look into what they write."""

import gc
import json
import logging
import multiprocessing
import os
import pkgutil
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real corpora are not here")

PRETRAIN = "--user-dir fairseq_wlm --task warped_lm --criterion label_shift --optimizer adam"
FINETUNE = (
    "--user-dir fairseq_wlm --task sentence_labeling --criterion sentence_labeling --optimizer adam"
)

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "fairseq_wlm.cli.main",  # Before fairseq, so that a command must still register the plugin.
        "fairseq_wlm.inference.loading",
        "fairseq_wlm.runtime.schema.request",
        "fairseq",
        "babel.dates",
        "chardet",
        "pytest",  # Each fork imports this module.
        "onnxscript.function_libs.torch_lib.ops",
        "onnxscript.optimizer",
        "scipy.optimize",
        "tensorboardX",
        "torch._dynamo",
        "torch.export._trace",
        "torch.onnx._internal.exporter._compat",
        "unicode_rbnf",
        "transformers.models.auto.tokenization_auto",
        "transformers.models.bert.modeling_bert",
        "rich.progress",
        "typer._adapters",
    ]
)


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    def json(self):
        return json.loads(self.stdout)

    def json_lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    def logged(self, tag):
        """What fairseq logged for a subset under `--log-format json`."""
        lines = (line for line in self.stdout.splitlines() if f'"{tag}_loss"' in line)
        records = (json.loads(line[line.index("{") :]) for line in lines)
        return [
            {key.removeprefix(f"{tag}_"): float(value) for key, value in record.items()}
            for record in records
        ]


def run(command, cwd, stdin="", fresh=False, check=True, setup=""):
    """Run a console script in a process of its own.

    That is a fork with torch loaded, which saves seconds, unless `fresh` asks for a new Python.
    The fork first runs the Python in `setup`, to cause a fault.
    """
    name, *arguments = command.split() if isinstance(command, str) else map(str, command)
    if fresh:
        done = subprocess.run(
            [BIN / name, *arguments], cwd=cwd, input=stdin, capture_output=True, text=True
        )
        result = Result(done.returncode, done.stdout, done.stderr)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            streams = [Path(scratch, stream) for stream in ("in", "out", "err")]
            for stream, text in zip(streams, (stdin, "", ""), strict=True):
                stream.write_text(text)
            given = name, _script(name), arguments, cwd, streams, setup
            process = _FORKS.Process(target=_call, args=given)
            process.start()
            process.join()
            result = Result(process.exitcode, streams[1].read_text(), streams[2].read_text())
    assert not check or result.code == 0, f"{command}\n{result.stdout[-2000:]}\n{result.stderr}"
    return result


@cache
def _script(name):
    return entry_points(group="console_scripts")[name].value


def _call(name, script, arguments, cwd, streams, setup):
    gc.freeze()  # Or each collection walks, and so copies, all that was loaded ahead.
    for descriptor, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), descriptor)
    sys.stdin = os.fdopen(0)
    os.chdir(cwd)
    logging.root.handlers.clear()  # Left by loading fairseq ahead of the command.
    multiprocessing.set_start_method(None, force=True)
    sys.argv = [name, *arguments]
    if name != "wlm":  # fairseq's own commands must find the plugin by themselves.
        for module in [each for each in sys.modules if each.partition(".")[0] == "fairseq_wlm"]:
            del sys.modules[module]
    exec(setup, {})
    pkgutil.resolve_name(script)()


def refusal(command, cwd, stdin="", setup=""):
    """The one message of a command that must fail."""
    result = run(command, cwd, stdin, check=False, setup=setup)
    assert result.code != 0, result.stdout[-2000:]
    assert "Traceback" not in result.stderr, result.stderr
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    return message


def commands_in(page):
    """The shell commands of a page of the manual, each on one line and without its comment."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line.partition("  #")[0].strip() for line in lines if line.strip()]


def read_checkpoint(path):
    from fairseq.checkpoint_utils import load_checkpoint_to_cpu

    return load_checkpoint_to_cpu(str(path))


def assert_same_weights(first, second, tolerance=0):
    import torch

    # fairseq's RoBERTa overwrites its unused copies, such as fc1_bias, whenever it loads.
    one, other = (
        {key: value for key, value in weights.items() if not key.endswith(("_weight", "_bias"))}
        for weights in (read_checkpoint(path)["model"] for path in (first, second))
    )
    torch.testing.assert_close(one, other, atol=tolerance, rtol=0)


def assert_same_answers(found, expected, tolerance=2e-4):
    """But for the rounding of their confidences."""

    def approximately(number):
        return pytest.approx(float(number), abs=tolerance)

    # Intents that are all but impossible may rank either way.
    for answers in (found, expected):
        for each in answers if isinstance(answers, list) else [answers]:
            if "intent_ranking" in each:
                each["intent_ranking"] = each["intent_ranking"][:1]
    assert found == json.loads(json.dumps(expected), parse_float=approximately)


def binarized_lines(folder, split):
    """A split's lines of pieces, as fairseq's own classes read them."""
    from fairseq.data import Dictionary
    from fairseq.data.data_utils import load_indexed_dataset

    dictionary = Dictionary.load(str(folder / "dict.txt"))
    dataset = load_indexed_dataset(str(folder / split), dictionary)
    return [dictionary.string(dataset[index]) for index in range(len(dataset))]


def binarized_text(folder, split):
    return [
        line.replace(" ", "").replace("▁", " ").strip() for line in binarized_lines(folder, split)
    ]


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write_files(folder, **files):
    """`seq_in="..."` writes seq.in."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder
