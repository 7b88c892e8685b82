"""The manual's links lead somewhere, and its commands and flags exist."""

import re
from pathlib import Path

import pytest
import typer

from fairseq_wlm.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    str(page.relative_to(ROOT)) for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
)

CODE_BLOCK = re.compile(r"^ *```\w*\n(.*?)^ *```", re.S | re.M)
CODE_SPAN = re.compile(r"`[^`\n]*`")
# A command ends at a pipe, a separator, a comment or the end of a substitution. A bar between
# square brackets, as in [--json | --diff], is part of a synopsis.
COMMAND = re.compile(r"(?:^|[\s(/])wlm +((?:\[[^\]\n]*\]|[^|;&#)\n])+)", re.M)


def anchors(markdown):
    """GitHub's anchors for the headings of a page, where a repeated heading is numbered."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", markdown), re.M):
        anchor = stem = re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page):
    """The relative links of a page whose file or heading does not exist."""
    prose = CODE_SPAN.sub("", CODE_BLOCK.sub("", page.read_text(encoding="utf-8")))
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            broken.append(link)
    return broken


def flags_of(command):
    return {"--help", *(flag for each in command.params for flag in each.opts)}


def unknown_usages(markdown):
    """The `wlm` commands and flags in a page's code blocks that the program does not have."""
    program = typer.main.get_command(app)
    code = "".join(CODE_BLOCK.findall(markdown)).replace("\\\n", " ")
    code = re.sub(r"""'[^'\s][^'\n]*'(?!\w)|"[^"$\n]*\"""", "QUOTED", code)
    unknown = []
    for usage in COMMAND.findall(code):
        name = usage.split()[0]
        if name in program.commands:
            command = program.commands[name]
            # `wlm train` hands the rest of its line to hydra.
            passed_on = {"--cfg", "--multirun"} if name == "train" else set()
            flags = re.findall(r"(?<![\w-])--[\w-]+", usage)
            known = flags_of(command) | passed_on
            unknown += [f"wlm {name} {flag}" for flag in flags if flag not in known]
        elif name not in flags_of(program):
            unknown.append(f"wlm {name}")
    return unknown


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    assert broken_links(ROOT / page) == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_flags_exist(page):
    assert unknown_usages((ROOT / page).read_text(encoding="utf-8")) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## What `fit --heard` does\n```sh\n# Comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n# Top\n[a](#top-1) [`b`](other.md#what-fit---heard-does) [c](https://example.org)\n"
        "`[Oslo](city)` [d](gone.md) [e](other.md#comment) [f](#bottom)\n"
    )
    assert broken_links(page) == ["gone.md", "other.md#comment", "#bottom"]


@pytest.mark.parametrize(
    ("code", "unknown"),
    [
        ("wlm fit DATA --out DIR \\\n    --gone", ["wlm fit --gone"]),
        ("wlm correct CKPT [--json | --gone]", ["wlm correct --gone"]),
        ("echo hi | wlm gone", ["wlm gone"]),
        ("wlm --gone", ["wlm --gone"]),
        ("wlm hear DATA --recogniser-command 'asr --model small {}'  # Not --this.", []),
        ('fairseq-hydra-train --config-dir "$(wlm path config)" --config-name pretrain', []),
        ("wlm predict CKPT | sort --unique", []),
    ],
)
def test_an_unknown_command_or_flag_is_found(code, unknown):
    assert unknown_usages(f"```sh\n{code}\n```\n") == unknown
