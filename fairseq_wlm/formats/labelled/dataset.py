"""All the splits of a labelled data set, with their tags in one scheme."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import (
    RASA_FORMATS,
    LabelledFormat,
    questions,
    read_labelled,
    rows_of_split,
    seq_folder,
)
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, Collector, Row
from fairseq_wlm.formats.labelled.rasa import project
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.formats.labelled.split_paths import find_splits
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.text.iob import OUTSIDE, spans, tags_of
from fairseq_wlm.text.utterance import Utterance

logger = logging.getLogger(__name__)

WHOLE = "all"  # The one part of a source that has no splits.
_FOLDER_NAMES = {"train": "train", "valid": "dev", "test": "test", WHOLE: ""}


@dataclass(frozen=True)
class Part:
    split: str
    path: Path
    form: LabelledFormat | None
    utterances: list[Utterance]
    repairs: Counter[str]
    metric: str | None = None
    values: SlotValues = field(default_factory=SlotValues)


def read_dataset(
    source: Path | Mapping[str, Sequence[Path]], form: LabelledFormat | None = None
) -> list[Part]:
    """`source` is a file, a split, a Rasa project, a folder of splits, or each split's paths."""
    if isinstance(source, Path) and is_prepared(source):
        folder = PreparedFolder(source)
        source = {split: [source] for split in SPLIT_NAMES if folder.has_split(split)}
    elif isinstance(source, Path) and _may_hold_splits(source):
        found = find_splits(source, (), project.is_other_yaml)
        project.warn_of_unread(source, list(found.values()))
        source = {split: [path] for split, path in found.items()} or source
    parts = []
    if isinstance(source, Path):
        read_as, collector = read_labelled(source, form=form)
        present = [split for split in SPLIT_NAMES if any(r.split == split for r in collector.rows)]
        for split in present if len(present) > 1 else [WHOLE]:
            parts.append(_part(split, source, read_as, collector))
            collector.repairs = Counter()  # They are the file's, and count once.
    else:
        for split, paths in source.items():
            parts += [_part(split, path, *read_labelled(path, split, form)) for path in paths]
    if any(part.utterances[0].tags is not None for part in parts):
        return [_with_tags(part) if part.form in RASA_FORMATS else part for part in parts]
    return parts


def write_dataset(parts: Sequence[Part], out: Path, overwrite: bool = False) -> None:
    """As a `seq.in` folder, or one for each split."""
    if any(each.second is not None or each.score is not None for each in parts[0].utterances):
        raise WlmError(
            f"{parts[0].path} has pairs or scores, which seq.in cannot hold. Give it to "
            "prepare-labels as it is."
        )
    own = [
        Path(part, name).as_posix() for part in _FOLDER_NAMES.values() for name in seq_folder.FILES
    ]
    with staged_folder(out, overwrite, own, [part.path for part in parts]) as folder:
        for part in parts:
            seq_folder.write_split(folder / _FOLDER_NAMES[part.split], part.utterances)


def _may_hold_splits(source: Path) -> bool:
    if not source.is_dir() or seq_folder.is_split(source):
        return False
    return not project.nlu_files(source) and not questions.race_files(source)


def _part(split: str, path: Path, form: LabelledFormat | None, collector: Collector) -> Part:
    rows = rows_of_split(collector.rows, split, path)
    utterances = list(map(_in_iob2, rows))
    repairs = collector.repairs.copy()
    if lines := [r.line for r, each in zip(rows, utterances, strict=True) if r.utterance != each]:
        what = "utterances with a slot that begins with I-, read as IOB1"
        repairs[what] = len(lines)
        logger.warning("%s: %s (%d, the first at line %d).", path, what, len(lines), lines[0])
    if blank := [row for row in rows if row.utterance.intent == ""]:
        raise WlmError(f"{path}, line {blank[0].line}: no intent. Give each utterance one.")
    return Part(split, path, form, utterances, repairs, collector.metric, collector.values)


def _in_iob2(row: Row) -> Utterance:
    tags = row.utterance.tags
    return replace(row.utterance, tags=tags and tags_of(spans(tags), len(tags)))


def _with_tags(part: Part) -> Part:
    tagged = [replace(e, tags=e.tags or (OUTSIDE,) * len(e.words)) for e in part.utterances]
    return replace(part, utterances=tagged)
