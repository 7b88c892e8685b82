"""A Rasa project, or a folder of its NLU files, as one data set."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, Collector
from fairseq_wlm.formats.labelled.rasa import config, json_data, label_alike, yaml_data
from fairseq_wlm.formats.labelled.split_paths import named_as_splits
from fairseq_wlm.formats.output import require_whole
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.model_folder import RECORD

logger = logging.getLogger(__name__)

_YAML = (".yml", ".yaml")
_NLU_KEY = re.compile(r"""\s*["']?nlu["']?\s*:""")
_JSON_KEY = re.compile(r'"(rasa_nlu_data|common_examples)"')
_SETTINGS = ("config", "domain", "endpoints", "credentials")  # `endpoints` has an `nlu` too.
_TEST_FOLDERS = ("tests", "train_test_split")
_MAY_HOLD_EXAMPLES = (".json", ".jsonl", ".md", ".csv", ".tsv", ".xlsx", ".conll", ".iob")
_BESIDE_NLU = (*_YAML, ".md", ".py", ".txt")  # Stories, notes, actions and lookup tables.


def nlu_files(source: Source) -> list[Path]:
    """The NLU files to read as one data set. Empty if the folder holds splits, or is not Rasa's."""
    folder = source.path
    if _is_project(folder) and (files := _nlu_files_in(source.related(folder / "data"))):
        return files
    named = named_as_splits(folder)
    if any(
        _is_other_data(source.related(path), split)
        for split, paths in named.items()
        for path in paths
    ):
        return []
    files = _nlu_files_in(source)
    splits = {
        path: split
        for split, paths in named.items()
        for path in paths
        if any(file.is_relative_to(path) for file in files)
    }
    # A name alone is not enough: `book_train.yml` may be one topic among others.
    is_divided = {*splits.values()} > {"train"}
    is_one_split = len(splits) == 1 and all(file.is_relative_to(*splits) for file in files)
    return [] if is_divided or is_one_split else files


def collect(source: Source) -> Collector:
    """The examples of all the NLU files of a folder."""
    folder, files = source.path, nlu_files(source)
    require_whole(folder)
    _report_choice(source, files)
    collectors = [Collector(file) for file in files]
    for each in collectors:
        reader = yaml_data if is_yaml(each.path) else json_data
        reader.read(source.related(each.path).lines, each)
    label_alike(collectors)
    joined = Collector(folder)
    for each in collectors:
        each.finish()
        joined.rows += each.rows
        joined.repairs += each.repairs
        joined.values.update(each.values)
    config.add_dimensions(source, joined)
    label_alike([joined])
    joined.finish()
    return joined


def warn_of_unread(source: Source, splits: Sequence[Path]) -> None:
    """Name the NLU files that lie in none of a folder's splits."""
    inner = map(source.related, splits)
    if any(_nlu_files_in(each) if each.path.is_dir() else _is_nlu(each) for each in inner):
        kinds = {split.suffix for split in splits if split.is_file()}
        for file in _nlu_files_in(source):
            is_reported = file.parent == source.path and file.suffix in kinds  # By `find_splits`.
            if not (is_reported or any(map(file.is_relative_to, splits))):
                logger.warning("%s is not read as a split. To use it, name it.", file)


def is_other_yaml(source: Source) -> bool:
    """Whether it is YAML with no examples: stories, settings, or a split's `nlg_test_data.yml`."""
    return source.path.is_file() and is_yaml(source.path) and not _is_nlu(source)


def is_yaml(path: Path) -> bool:
    return _suffix(path) in _YAML


def _is_project(folder: Path) -> bool:
    settings = (path for path in folder.iterdir() if path.stem in _SETTINGS)
    return any(is_yaml(path) or (path.name == "domain" and path.is_dir()) for path in settings)


def _is_other_data(source: Source, split: str) -> bool:
    path = source.path
    if path.is_dir():
        return seq_folder.is_split(path)
    is_named_exactly = path.name.lower().partition(".")[0] in SPLIT_NAMES[split]
    may_be_data = _suffix(path) not in _BESIDE_NLU or (is_named_exactly and not is_yaml(path))
    return may_be_data and not _is_nlu(source)


def _report_choice(source: Source, files: Sequence[Path]) -> None:
    folder = source.path
    data = folder / "data"
    root = data if _is_project(folder) and files[0].is_relative_to(data) else folder
    unread = [file for file in walk(root) if file not in files]
    if stories := [str(file.relative_to(folder)) for file in unread if is_yaml(file)]:
        logger.info("%s: no NLU examples in %s.", folder, ", ".join(stories))
    for file in unread:
        if _suffix(file) in _MAY_HOLD_EXAMPLES and file.stem.lower() != "readme":
            logger.warning("%s is not Rasa's YAML or JSON, and is left out.", file)
    if root != folder:
        beside = [file for name in _TEST_FOLDERS for file in walk(folder / name)]
        outside = [*sorted(filter(Path.is_file, folder.iterdir())), *beside]
        for each in filter(_is_nlu, map(source.related, outside)):
            logger.warning("%s is outside data/, and is left out. To use it, name it.", each.path)
    named = named_as_splits(root)
    for path in (*named["valid"], *named["test"]):
        if any(file.is_relative_to(path) for file in files):
            logger.warning("%s is read with the other files, as in Rasa, and not as a split.", path)


def _nlu_files_in(source: Source) -> list[Path]:
    return [file for file in walk(source.path) if _is_nlu(source.related(file))]


def _is_nlu(source: Source) -> bool:
    file = source.path
    if not is_yaml(file) and _suffix(file) != ".json":
        return False
    lines = source.lines
    if not is_yaml(file):
        return any(map(_JSON_KEY.search, lines))
    is_settings = file.stem in _SETTINGS and not any("examples:" in line for line in lines)
    return not is_settings and any(map(_NLU_KEY.match, lines))


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files in order, but not hidden ones or `fit`'s. Each link is followed once."""
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())
        visible = (name for name in sorted(folders) if not name.startswith("."))
        visible = (name for name in visible if not Path(parent, name, RECORD).exists())
        folders[:] = [name for name in visible if _is_new(Path(parent, name), seen)]
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.is_file() and _is_new(file, seen))


def _is_new(path: Path, seen: set[Path]) -> bool:
    is_new = path.resolve() not in seen
    seen.add(path.resolve())
    return is_new


def _suffix(path: Path) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix
