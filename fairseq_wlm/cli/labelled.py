"""`wlm inspect` and `wlm convert`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from fairseq_wlm.cli.options import AsJson, Format, OutFolder, Overwrite
from fairseq_wlm.cli.report import print_json, print_table
from fairseq_wlm.formats.labelled.source import read_source, write_source
from fairseq_wlm.metrics.inspection import describe_utterances, overlap
from fairseq_wlm.text.utterance import kinds_of_label

_Source = Annotated[Path, Argument(help="A labelled file or split, or a folder of splits.")]


def convert(
    source: _Source, out: OutFolder, form: Format = None, overwrite: Overwrite = False
) -> None:
    """Write labelled data of any format as seq.in, seq.out and label."""
    parts = read_source(source, form)
    write_source(parts, out, overwrite)
    utterances = [each for part in parts for each in part.utterances]
    kinds = " and ".join(sorted(kinds_of_label(utterances)))
    print(f"Wrote {out}: {len(utterances):,} utterances, with {kinds}.")


def inspect(source: _Source, form: Format = None, as_json: AsJson = False) -> None:
    """Count the utterances and labels of labelled data, its repairs, and what its splits share."""
    parts = read_source(source, form)
    splits = {
        part.split: {
            "path": str(part.path),
            "format": part.form.value if part.form else "prepared",
            **describe_utterances(part.utterances),
        }
        for part in parts
    }
    report = {
        **describe_utterances([each for part in parts for each in part.utterances]),
        "repairs": dict(sum((part.repairs for part in parts), Counter())),
        "overlap": overlap({part.split: part.utterances for part in parts}),
        "splits": splits,
    }
    if as_json:
        print_json(report)
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    splits = report["splits"].values()
    rows = [["", *report["splits"]]]
    for name in ("format", "utterances", "distinct", "words"):
        rows.append([name, *(each[name] for each in splits)])
    for name in report["lengths"]:
        rows.append([f"{name} length", *(each["lengths"][name] for each in splits)])
    for kind in filter(report.get, ("intents", "slots")):
        rows += [[""] * len(rows[0]), [kind, *(len(each[kind]) for each in splits)]]
        rows += [[f"  {name}", *(each[kind].get(name) for each in splits)] for name in report[kind]]
    print_table(rows)
    for kind in ("repairs", "overlap"):
        if report[kind]:
            print(f"\n{kind}")
            print_table([[f"  {name}", count] for name, count in report[kind].items()])
