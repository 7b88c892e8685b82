"""All the splits of a labelled data set, with their tags in one scheme."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.format_registry import RegisteredFormat
from fairseq_wlm.formats.labelled import (
    RASA_FORMATS,
    LabelledData,
    LabelledFormat,
    read_labelled,
    registered_folder_format,
    rows_of_split,
    seq_folder,
    splits_in,
)
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, Row
from fairseq_wlm.formats.labelled.platforms import Platform, platform_of
from fairseq_wlm.formats.labelled.rasa import project
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.text.iob import OUTSIDE, spans, tags_of
from fairseq_wlm.text.numbers.language import language_code
from fairseq_wlm.text.utterance import SentenceExample, Utterance

logger = logging.getLogger(__name__)

WHOLE = "all"  # The one part of a data set that has no splits.
_FOLDER_NAMES = {"train": "train", "valid": "dev", "test": "test", WHOLE: ""}


@dataclass(frozen=True)
class Part:
    """The utterances that one file or folder gives to one split."""

    split: str
    path: Path
    form: LabelledFormat | RegisteredFormat | Platform | None
    utterances: list[Utterance]
    repairs: Counter[str]
    metric: str | None = None
    values: SlotValues = field(default_factory=SlotValues)

    @property
    def is_sentence_task(self) -> bool:
        return self.metric is not None

    @property
    def format_name(self) -> str:
        if isinstance(self.form, RegisteredFormat | Platform):
            return self.form.name
        return self.form.value if self.form else "prepared"


def read_dataset(
    given: Path | Source | Mapping[str, Sequence[Path]], form: LabelledFormat | None = None
) -> list[Part]:
    """Read a file, a split, a Rasa project, a folder of splits, or the paths of each split."""
    if isinstance(given, Mapping):
        source, splits = Source(Path()), given  # Only so that the splits' sources are related.
    else:
        source = Source.of(given)
        splits = _paths_by_split(source)
    parts = [
        _part(split, path, read_labelled(source.related(path), split, form))
        for split, paths in splits.items()
        for path in paths
    ] or _parts_within(source, form)
    if any(part.utterances[0].tags is not None for part in parts):
        return [_with_tags(part) if part.form in RASA_FORMATS else part for part in parts]
    return parts


def declared_language(parts: Sequence[Part]) -> str | None:
    """The language that the data says it is in, as another tool's files do."""
    named = next(filter(None, (part.values.language for part in parts)), None)
    return named and language_code(named)


def write_dataset(parts: Sequence[Part], out: Path, overwrite: bool = False) -> None:
    """Write the parts as a `seq.in` folder, or as one for each split."""
    if any(isinstance(each, SentenceExample) for each in parts[0].utterances):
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


def _paths_by_split(source: Source) -> Mapping[str, Sequence[Path]]:
    """The splits of a prepared folder or of a folder of splits. Any other source has none."""
    path = source.path
    if is_prepared(path):
        folder = PreparedFolder(path)
        return {split: [path] for split in SPLIT_NAMES if folder.has_split(split)}
    if not path.is_dir() or seq_folder.is_split(path):
        return {}
    if platform_of(source) or project.nlu_files(source) or registered_folder_format(source):
        return {}
    found = source.parsed(splits_in)
    project.warn_of_unread(source, list(found.values()))
    return {split: [inner] for split, inner in found.items()}


def _parts_within(source: Source, form: LabelledFormat | None) -> list[Part]:
    """A part for each split that the rows name, or else one for them all."""
    data = read_labelled(source, form=form)
    present = [split for split in SPLIT_NAMES if any(row.split == split for row in data.rows)]
    splits = present if len(present) > 1 else [WHOLE]
    # The repairs are the whole file's, and count once.
    unrepaired = data._replace(collector=replace(data.collector, repairs=Counter()))
    return [
        _part(split, source.path, data if split == splits[0] else unrepaired) for split in splits
    ]


def _part(split: str, path: Path, data: LabelledData) -> Part:
    collector = data.collector
    rows = rows_of_split(collector.rows, split, path)
    utterances = list(map(_in_iob2, rows))
    repairs = collector.repairs.copy()
    if lines := [r.line for r, each in zip(rows, utterances, strict=True) if r.utterance != each]:
        what = "utterances with a slot that begins with I-, read as IOB1"
        repairs[what] = len(lines)
        logger.warning("%s: %s (%d, the first at line %d).", path, what, len(lines), lines[0])
    if blank := [row for row in rows if row.utterance.intent == ""]:
        raise WlmError(f"{path}, line {blank[0].line}: no intent. Give each utterance one.")
    return Part(
        split=split,
        path=path,
        form=data.form,
        utterances=utterances,
        repairs=repairs,
        metric=collector.metric,
        values=collector.values,
    )


def _in_iob2(row: Row) -> Utterance:
    tags = row.utterance.tags
    return replace(row.utterance, tags=tags and tags_of(spans(tags), len(tags)))


def _with_tags(part: Part) -> Part:
    tagged = [replace(e, tags=e.tags or (OUTSIDE,) * len(e.words)) for e in part.utterances]
    return replace(part, utterances=tagged)
