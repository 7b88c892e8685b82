"""Prepare raw corpora as a data folder for the `warped_lm` task.

The stages are: strip markup into a spool on disk; learn pieces from a sample of the training split;
deal the documents out to the shards; binarize each shard. Each streams, so memory does not grow
with the corpus. After a kill, the same command keeps the stages that were finished.
"""

import base64
import hashlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import corpus_files
from fairseq_wlm.formats.output import resumable_folder
from fairseq_wlm.formats.stored.prepared import PREPARED_FILES, write_manifest, write_vocabulary
from fairseq_wlm.progress import Advance, progress_bar
from fairseq_wlm.runtime.cores import chunks
from fairseq_wlm.text.tokenizers import SentencePieceTokenizer
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.version import __version__

from .binarize import SplitSize, split_files, write_packed_split
from .coverage import require_coverage, summarize
from .encoding import LineEncoder
from .pieces import learn_sentencepiece, read_vocabulary
from .spool import Spool, write_spool
from .stages import Stages

PhraseLearner = Callable[[Spool, Vocabulary, int], list[tuple[int, ...]]]

DEFAULT_VOCAB_SIZE = 30_000
_CHUNK_CHARACTERS = 1 << 20
_TELLING_PIECES = 1_000_000


@dataclass(frozen=True)
class _Part:
    """One `.bin` file to be: the training split of a shard, or a held-out split."""

    name: str
    split: str
    folder: Path
    text: Path  # Its lines, until they are binarized.


def prepare_text(
    inputs: Sequence[Path],
    out: Path,
    vocab_size: int | None = None,
    tokenizer: Path | None = None,
    spm: Path | None = None,
    shards: int = 1,
    cased: bool = False,
    overwrite: bool = False,
    phrases: int = 0,
    learn_phrases: PhraseLearner | None = None,
    read_as: ReadAs = AS_DETECTED,
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records.

    `learn_phrases` gives up to `phrases` runs of ids, which the vocabulary stores.
    """
    if tokenizer is not None and (vocab_size is not None or cased):
        raise WlmError("--tokenizer fixes the vocabulary. Leave out --vocab-size and --cased.")
    if spm is not None and tokenizer is None:
        raise WlmError("--spm needs a dictionary. Name its folder or checkpoint as --tokenizer.")
    files = corpus_files(inputs)
    given = None if tokenizer is None else read_vocabulary(tokenizer, spm)
    size = DEFAULT_VOCAB_SIZE if vocab_size is None else vocab_size
    job = {
        "release": __version__,
        "inputs": list(map(_identity, files)),
        "--plain or --columns": repr(read_as),
        "--tokenizer": given and hashlib.sha256(repr(given.state()).encode()).hexdigest(),
        "--vocab-size": size,
        "--cased": cased,
        "--phrases": phrases,
        "--shards": shards,
    }
    with resumable_folder(out, job, overwrite, PREPARED_FILES, inputs) as (root, work):
        stages = Stages(work)
        spool_path = work / "spool"
        strip = partial(write_spool, spool_path, files, read_as)
        spool = Spool(spool_path, **stages.run("stripped text", strip, [spool_path]))

        vocabulary = given or _learned_vocabulary(stages, spool, size, cased)
        if phrases and learn_phrases:
            mined = stages.run("phrases", partial(learn_phrases, spool, vocabulary, phrases))
            vocabulary.phrases = list(map(tuple, mined))

        names = [f"shard{number}" for number in range(shards)] if shards > 1 else []
        parts = _parts([root / name for name in names] or [root], work)
        texts = [part.text for part in parts]
        documents = stages.run("division into splits", partial(_deal, spool, parts), texts)
        spool_path.unlink(missing_ok=True)

        for name in names:
            (root / name).mkdir(exist_ok=True)
            write_vocabulary(root / name, vocabulary)
            write_manifest(root / name, vocabulary)
        write_vocabulary(root, vocabulary)
        splits = summarize(_binarize_all(stages, parts, vocabulary), vocabulary)
        figures = {
            "symbols": len(vocabulary),
            "splits": {name: {"documents": documents[name], **splits[name]} for name in splits},
            "left_out": spool.left_out,
        }
        write_manifest(root, vocabulary, shards=names, **figures)
    return figures


def _identity(file: Path) -> object:
    """A value that changes whenever the file does. A pipe is never the same input twice."""
    if not file.is_file():
        return uuid.uuid4().hex
    status = file.stat()
    # Unlike the time of modification, the time of change cannot be set back by a copy.
    return [file.name, str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _learned_vocabulary(stages: Stages, spool: Spool, size: int, cased: bool) -> Vocabulary:
    def learn() -> str:
        return base64.b64encode(learn_sentencepiece(spool, size, cased)).decode()

    model = base64.b64decode(stages.run("vocabulary", learn))
    return Vocabulary.of_tokenizer(SentencePieceTokenizer(model))


def _parts(folders: Sequence[Path], work: Path) -> list[_Part]:
    """The training split of each shard; then valid and test, which go in the first."""
    parts = [
        _Part(name=f"shard {number}", split="train", folder=folder, text=work / f"{number}.txt")
        for number, folder in enumerate(folders)
    ]
    return parts + [
        _Part(name=f"{split} split", split=split, folder=folders[0], text=work / f"{split}.txt")
        for split in ("valid", "test")
    ]


def _deal(spool: Spool, parts: Sequence[_Part]) -> Counter[str]:
    """Write each part's text, with the shards taking turns. Return each split's document count."""
    shards = [part for part in parts if part.split == "train"]
    held_out = {part.split: part for part in parts if part.split != "train"}
    documents: Counter[str] = Counter()
    for part in parts:
        part.text.write_bytes(b"")
    with progress_bar("Dividing", spool.size) as advance:
        # By chunks, since there may be more shards than a process can keep open.
        for chunk in chunks(spool.read(advance), _characters, _CHUNK_CHARACTERS):
            dealt: dict[Path, list[str]] = {}
            for split, lines in chunk:
                part = held_out.get(split) or shards[documents["train"] % len(shards)]
                dealt.setdefault(part.text, []).extend(lines)
                documents[split] += 1
            for path, lines in dealt.items():
                with path.open("ab") as file:
                    file.write("\n".join(lines).encode() + b"\n")
    if documents["train"] < len(shards):
        raise WlmError(
            f"{documents['train']} training documents cannot fill {len(shards)} shards. "
            "Lower --shards."
        )
    return documents


def _characters(document: tuple[str, list[str]]) -> int:
    return sum(map(len, document[1]))


def _binarize_all(
    stages: Stages, parts: Sequence[_Part], vocabulary: Vocabulary
) -> dict[str, SplitSize]:
    """Binarize each part as a stage of its own. Return each split's size, over all shards."""
    encoder = LineEncoder(vocabulary)
    sizes = {part.split: SplitSize() for part in parts}
    remaining = sum(part.text.stat().st_size for part in parts if part.text.exists())
    with progress_bar("Binarizing", remaining) as advance:
        for part in parts:
            binarize = partial(_binarize, part, encoder, advance)
            counts = stages.run(part.name, binarize, split_files(part.folder, part.split))
            part.text.unlink(missing_ok=True)
            sizes[part.split] += SplitSize(**counts)
            if sizes["train"].pieces > _TELLING_PIECES:  # A refusal need not wait for every shard.
                require_coverage(sizes["train"], vocabulary)
    return sizes


def _binarize(part: _Part, encoder: LineEncoder, advance: Advance) -> dict[str, int]:
    def packed_lines() -> Iterator[bytes]:
        with part.text.open("rb") as file:
            while block := b"".join(file.readlines(_CHUNK_CHARACTERS)):
                yield from encoder(block[:-1].decode().split("\n"))
                advance(len(block))

    return asdict(write_packed_split(part.folder, part.split, packed_lines(), encoder.dtype))
