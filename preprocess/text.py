"""Prepare raw corpora as a data folder for the `warped_lm` task.

Each step streams, so memory does not grow with the corpus: strip markup into a spool on disk; learn
pieces from a sample of the training split; encode, dealing documents out to shards; binarize.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.corpus import corpus_files
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored.prepared import PREPARED_FILES, write_manifest, write_vocabulary
from fairseq_wlm.progress import progress_bar
from fairseq_wlm.text.vocabulary import Vocabulary

from .binarize import PieceFile, summarize
from .cores import chunks
from .pieces import learn_vocabulary, read_vocabulary
from .spool import Spool

PhraseLearner = Callable[[Spool, Vocabulary], list[tuple[int, ...]]]

DEFAULT_VOCAB_SIZE = 30_000
_CHUNK_CHARACTERS = 1 << 21


def prepare_text(
    inputs: Sequence[Path],
    out: Path,
    vocab_size: int | None = None,
    tokenizer: Path | None = None,
    shards: int = 1,
    cased: bool = False,
    overwrite: bool = False,
    learn_phrases: PhraseLearner | None = None,
    read_as: ReadAs = AS_DETECTED,
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records.

    `learn_phrases` gives the runs of ids that the vocabulary stores as its phrases.
    """
    if tokenizer is not None and (vocab_size is not None or cased):
        raise WlmError("--tokenizer fixes the vocabulary. Leave out --vocab-size and --cased.")
    files = corpus_files(inputs)
    given = None if tokenizer is None else read_vocabulary(tokenizer)
    with staged_folder(out, overwrite, PREPARED_FILES, inputs) as root:
        spool_path = root / "spool"
        spool = Spool(spool_path, files, read_as)
        size = DEFAULT_VOCAB_SIZE if vocab_size is None else vocab_size
        vocabulary = given or learn_vocabulary(spool, size, cased)
        if learn_phrases:
            vocabulary.phrases = learn_phrases(spool, vocabulary)

        names = [f"shard{number}" for number in range(shards)] if shards > 1 else []
        for name in names:
            (root / name).mkdir()
            write_vocabulary(root / name, vocabulary)
            write_manifest(root / name, vocabulary)
        write_vocabulary(root, vocabulary)
        folders = [root / name for name in names] or [root]
        piece_files, documents = _encode(spool, vocabulary, folders)
        spool_path.unlink()
        if documents["train"] < shards:
            raise WlmError(
                f"{documents['train']} training documents cannot fill {shards} shards. "
                "Lower --shards."
            )

        with progress_bar("Binarizing", sum(file.pieces for file in piece_files)) as advance:
            for file in piece_files:
                file.binarize()
                advance(file.pieces)
        splits = summarize(piece_files)
        figures = {
            "symbols": len(vocabulary),
            "splits": {name: {"documents": documents[name], **splits[name]} for name in splits},
            "left_out": dict(spool.left_out),
        }
        write_manifest(root, vocabulary, shards=names, **figures)
    return figures


def _encode(
    spool: Spool, vocabulary: Vocabulary, folders: Sequence[Path]
) -> tuple[list[PieceFile], Counter[str]]:
    """Return the files and each split's document count. Valid and test go in the first shard."""
    files = [PieceFile(folder, "train", vocabulary) for folder in folders]
    files += [PieceFile(folders[0], split, vocabulary) for split in ("valid", "test")]
    held_out = {"valid": len(folders), "test": len(folders) + 1}
    documents: Counter[str] = Counter()
    with progress_bar("Encoding", spool.size) as advance:
        for chunk in chunks(spool.read(advance), _characters, _CHUNK_CHARACTERS):
            encoded = iter(vocabulary.encode_lines([line for _, lines in chunk for line in lines]))
            dealt: list[list[list[int]]] = [[] for _ in files]
            for split, lines in chunk:
                place = held_out.get(split, documents["train"] % len(folders))
                dealt[place] += itertools.islice(encoded, len(lines))
                documents[split] += 1
            for file, ids in zip(files, dealt, strict=True):
                file.append(ids)
    return files, documents


def _characters(document: tuple[str, list[str]]) -> int:
    return sum(map(len, document[1]))
