"""`wlm download`, `inspect` and `convert`."""

from collections import Counter
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fairseq_wlm.cli.options import AsJson, Format, OutFolder, Overwrite
from fairseq_wlm.cli.printing import print_json, print_table
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import read_dataset, write_dataset
from fairseq_wlm.metrics.inspection import describe_utterances, overlap
from fairseq_wlm.text.utterance import kinds_of_label

_Source = Annotated[Path, Argument(help="A labelled file or split, or a folder of splits.")]


def convert(
    source: _Source, out: OutFolder, form: Format = None, overwrite: Overwrite = False
) -> None:
    """Write labelled data of any format as seq.in, seq.out and label."""
    parts = read_dataset(source, form)
    write_dataset(parts, out, overwrite)
    utterances = [each for part in parts for each in part.utterances]
    kinds = " and ".join(sorted(kinds_of_label(utterances)))
    print(f"Wrote {out}: {len(utterances):,} utterances, with {kinds}.")


def inspect(source: _Source, form: Format = None, as_json: AsJson = False) -> None:
    """Count the utterances and labels of labelled data, its repairs, and what its splits share."""
    parts = read_dataset(source, form)
    splits = {
        part.split: {
            "path": str(part.path),
            "format": part.format_name,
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
    counts = (name for name, value in report.items() if isinstance(value, int) and value)
    for name in dict.fromkeys(["format", "utterances", "distinct", "words", *counts]):
        rows.append([name, *(each.get(name) for each in splits)])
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
    CLINC150 = "clinc150"
    MASSIVE = "massive"
    SLURP = "slurp"
    WIKIPEDIA = "wikipedia"


def download(
    name: Annotated[Corpus, Argument(metavar="NAME", help=f"One of {', '.join(Corpus)}.")],
    out: OutFolder,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="MASSIVE's (de, zh-CN, ...) or Wikipedia's (en, simple, ...)."),
    ] = None,
    date: Annotated[str | None, Option(metavar="YYYYMMDD", help="Not the latest dump.")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Another address to use.")] = None,
) -> None:
    """Fetch a public corpus, and verify its checksums."""
    from fairseq_wlm.preprocess.corpora import atis, atis_asr, clinc150, massive, slurp, wikipedia

    if date and name is not Corpus.WIKIPEDIA:
        raise WlmError("--date chooses a Wikipedia dump. Leave it out.")
    if name is Corpus.WIKIPEDIA:
        if language is None:
            raise WlmError("which Wikipedia? Add --language en (over 20 GB), simple, de, ...")
        print(wikipedia.download(out, language, date=date or "latest", mirror=mirror))
    elif name is Corpus.MASSIVE:
        if language is None:
            raise WlmError("which of MASSIVE's languages? Add --language en, de, zh-CN, ...")
        print(massive.download(out, language, mirror=mirror))
    elif language:
        raise WlmError(f"{name.value} is in English only. Leave out --language.")
    else:
        in_english = {
            Corpus.ATIS: atis.download,
            Corpus.ATIS_ASR: atis_asr.download,
            Corpus.CLINC150: clinc150.download,
            Corpus.SLURP: slurp.download,
        }
        print(in_english[name](out, mirror))
