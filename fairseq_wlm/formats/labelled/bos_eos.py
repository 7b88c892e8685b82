"""`BOS to oslo EOS`, a tab, then `O O B-city go`: the tag of EOS is the intent."""

from collections.abc import Sequence

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.text.iob import OUTSIDE


def read(lines: Sequence[str], collector: Collector) -> None:
    for number, line in enumerate(lines, 1):
        if not (fields := line.split()):
            continue
        with collector.at(number):
            if fields[0] != "BOS" or "EOS" not in fields[:-2]:
                raise BadRecordError(
                    "not an utterance. Write BOS, the words and EOS, then a tag for each of those."
                )
            end = len(fields) - 3 - fields[-3::-1].index("EOS")
            intent = None if fields[-1] == OUTSIDE else fields[-1]
            collector.add(fields[1:end], fields[end + 2 : -1], intent)
