"""`wlm download`, `inspect` and `convert`."""

from collections import Counter
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fairseq_wlm.cli.options import AsJson, Format, OutFolder, Overwrite
from fairseq_wlm.cli.printing import print_json, print_table
from fairseq_wlm.errors import WlmError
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


class Corpus(str, Enum):
    ATIS = "atis"
    ATIS_ASR = "atis-asr"
    WIKIPEDIA = "wikipedia"


def download(
    name: Annotated[Corpus, Argument(metavar="NAME", help="atis, atis-asr or wikipedia.")],
    out: OutFolder,
    language: Annotated[str | None, Option(help="Wikipedia's code: en, simple, de, ...")] = None,
    date: Annotated[str | None, Option(metavar="YYYYMMDD", help="Not the latest dump.")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Another address to use.")] = None,
) -> None:
    """Fetch a public corpus, and verify its checksums."""
    from fairseq_wlm.preprocess.download import download_atis, download_atis_asr, download_wikipedia

    if name is not Corpus.WIKIPEDIA:
        if language or date:
            raise WlmError("--language and --date choose a Wikipedia dump. Leave them out.")
        print((download_atis if name is Corpus.ATIS else download_atis_asr)(out, mirror))
    elif language is None:
        raise WlmError("which Wikipedia? Add --language en (over 20 GB), simple, de, ...")
    else:
        print(download_wikipedia(out, language, date or "latest", mirror))
