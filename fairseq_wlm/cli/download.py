"""`wlm download`."""

from enum import Enum
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.cli.options import OutFolder
from fairseq_wlm.errors import WlmError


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
